"""Encoders small enough to train with in a second. Their weights are random."""

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoConfig, AutoModel

from lightning_app.corpus.read import read_corpus
from lightning_app.resources import SAMPLE

WIDTH = 16
DEPTH = 3
SIZES = {
    "xlm-roberta": {"intermediate_size": 32, "max_position_embeddings": 514},
    "bert": {"intermediate_size": 32, "max_position_embeddings": 512},
    "distilbert": {"hidden_dim": 32, "max_position_embeddings": 512},
    "xlm-roberta-xl": {"intermediate_size": 32, "max_position_embeddings": 514},
}


def make_encoder(folder, family="xlm-roberta", seed=0):
    """Save an encoder whose pieces are the sample's characters."""
    characters = sorted(set("".join(read_corpus(SAMPLE).uses.context)) - {" "})
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *characters]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    config = AutoConfig.for_model(
        family,
        vocab_size=len(pieces),
        hidden_size=WIDTH,
        num_hidden_layers=DEPTH,
        num_attention_heads=2,
        pad_token_id=1,
        initializer_range=0.3,  # large enough for the context to matter
        **SIZES[family],
    )
    torch.manual_seed(seed)
    AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder
