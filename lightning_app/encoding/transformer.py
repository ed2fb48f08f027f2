"""A Hugging Face encoder, run on packed windows up to the last layer read."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
import transformers
from torch import Tensor, nn

from lightning_app.encoding.batches import Packed
from lightning_app.encoding.source import Source
from lightning_app.errors import WickitError

# These share BERT's block, which is run here directly. Others go through their own forward.
BERT_FAMILY = ("bert", "roberta", "xlm-roberta", "camembert")


class Transformer(nn.Module):
    """The frozen encoder."""

    def __init__(self, source: Source, layers: Sequence[int], dtype: torch.dtype) -> None:
        super().__init__()
        self.layers = list(layers)
        self.dtype = dtype
        self.model = _load(source, max(layers))
        self.direct = self.model.config.model_type in BERT_FAMILY
        if self.direct:
            for block in self.model.encoder.layer:
                _streamline(block, self.model.config)
        # Only the products are reduced. Sums and layer norms stay in float32, as XLM-R's few
        # huge dimensions would otherwise drown the small differences between its vectors.
        for module in self.model.modules():
            if isinstance(module, nn.Linear):
                module.to(dtype)

    def forward(self, batch: Packed) -> Tensor:
        """The mean over each target's pieces in the chosen layers: [uses, layers, width]."""
        pieces = self.pieces(batch)
        sums = pieces.new_zeros(len(batch.sizes), *pieces.shape[1:])
        sums.index_add_(0, torch.repeat_interleave(batch.sizes), pieces)
        return sums / batch.sizes[:, None, None]

    def pieces(self, batch: Packed) -> Tensor:
        """The state of each target piece: [pieces, layers, width]."""
        reduced = self.dtype != torch.float32
        with torch.autocast(batch.targets.device.type, self.dtype, enabled=reduced):
            states = self._bert_states(batch) if self.direct else self._any_states(batch)
        return torch.stack([states[layer].float() for layer in self.layers], dim=1)

    def _bert_states(self, batch: Packed) -> dict[int, Tensor]:
        hidden = torch.cat([self.model.embeddings(ids).flatten(0, 1) for ids in batch.runs])
        states = {0: hidden[batch.targets]} if 0 in self.layers else {}
        blocks = self.model.encoder.layer
        for layer, block in enumerate(blocks, start=1):
            attended = self._attend(block.attention.self, hidden, batch)
            top = block is blocks[-1]
            if top:  # nothing reads the other pieces any more
                hidden, attended = hidden[batch.targets], attended[batch.targets]
            hidden = block.attention.output(attended, hidden)
            hidden = block.output(block.intermediate(hidden), hidden)
            if layer in self.layers:
                states[layer] = hidden if top else hidden[batch.targets]
        return states

    def _attend(self, joined: nn.Module, hidden: Tensor, batch: Packed) -> Tensor:
        heads = self.model.config.num_attention_heads
        runs = joined(hidden).split([ids.numel() for ids in batch.runs])
        attended = []
        for ids, run in zip(batch.runs, runs, strict=True):
            query, key, value = run.view(*ids.shape, 3, heads, -1).permute(2, 0, 3, 1, 4)
            mixed = F.scaled_dot_product_attention(query, key, value)
            attended.append(mixed.transpose(1, 2).reshape(ids.numel(), -1))
        return torch.cat(attended)

    def _any_states(self, batch: Packed) -> dict[int, Tensor]:
        runs = [self.model(ids, output_hidden_states=True).hidden_states for ids in batch.runs]
        return {
            layer: torch.cat([states[layer].flatten(0, 1) for states in runs])[batch.targets]
            for layer in self.layers
        }


def _streamline(block: Any, config: Any) -> None:
    """Put one product in the place of query, key and value, and spare the activation its copy."""
    own = block.attention.self
    joined = own.query
    for name in ("weight", "bias"):
        parts = [getattr(layer, name) for layer in (own.query, own.key, own.value)]
        setattr(joined, name, nn.Parameter(torch.cat(parts), requires_grad=False))
    block.attention.self = joined
    if config.hidden_act == "gelu":
        del block.intermediate.intermediate_act_fn
        block.intermediate.intermediate_act_fn = torch.ops.aten.gelu_


def load_blocks(source: Source, layers: Sequence[int]) -> list[nn.Module]:
    """The blocks above these layers."""
    model = _load(source, max(layers) + 1)
    if model.config.model_type not in BERT_FAMILY:
        raise WickitError(f"{source.name}: only {', '.join(BERT_FAMILY)} can be tuned")
    return [model.encoder.layer[layer] for layer in layers]


def _load(source: Source, top: int) -> Any:
    # Its load report lists the layers and heads that are left out on purpose.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    config = transformers.AutoConfig.from_pretrained(source.folder, trust_remote_code=False)
    # Some other families end in a norm, which must not be applied to a middle layer.
    spare = 0 if config.model_type in BERT_FAMILY else 1
    config.num_hidden_layers = min(top + spare, source.depth)
    model, report = transformers.AutoModel.from_pretrained(
        source.folder,
        config=config,
        dtype=torch.float32,
        trust_remote_code=False,
        output_loading_info=True,
    )
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise WickitError(f"encoder {source.name}: its weights lack {missing[0]}")
    return model.eval().requires_grad_(False)
