"""Time the shipped models beside other ways to encode the same uses, with a cold cache.

python -m benchmarks.rivals data/raw/comedi

Loading weights is not timed, on any side.
"""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer, logging

from benchmarks.encoding import matrix_rate
from benchmarks.organisers import Organisers
from benchmarks.timing import seconds
from lightning_app import Model, read_corpus
from lightning_app.encoding.encoder import Encoder
from lightning_app.encoding.hardware import resolve_precision
from lightning_app.encoding.pieces import Use
from lightning_app.encoding.settings import EncoderSettings

CPU = torch.device("cpu")


class Padded:
    """The whole encoder as sentence-transformers runs it: sorted, padded batches of 32."""

    def __init__(self, folder: Path, pieces: int, precision: str) -> None:
        self.tokenizer, self.pieces = AutoTokenizer.from_pretrained(folder), pieces
        self.model = AutoModel.from_pretrained(folder, dtype=getattr(torch, precision)).eval()

    @torch.no_grad()
    def encode(self, uses: list[Use]) -> None:
        texts = sorted((use.context for use in uses), key=len)
        cut = {"padding": True, "truncation": True, "max_length": self.pieces}
        for start in range(0, len(texts), 32):
            self.model(**self.tokenizer(texts[start : start + 32], return_tensors="pt", **cut))


def share_of_matrix_rate(encoder: Encoder, uses: list[Use]) -> str:
    """The encoder's linear layers, all else included, against the best rate of one bare product."""
    width, blocks = encoder.source.width, max(encoder.layers)
    pieces = sum(len(window.ids) for window in encoder.windower(uses))
    rate = 24 * width**2 * blocks * pieces / seconds(partial(encoder.encode, uses))
    best = matrix_rate(encoder)
    return f"{rate / 1e9:.0f} of {best / 1e9:.0f} billion operations a second ({rate / best:.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pairs", type=int, default=200)
    args = parser.parse_args()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    dev = read_corpus(args.data, "dev")
    drawn = np.random.default_rng(1).choice(len(dev.pairs), args.pairs, replace=False)
    corpus = dev.select(dev.pairs.index.isin(drawn))
    uses = Encoder(EncoderSettings()).uses(corpus.paired_uses()[0])
    best = resolve_precision("auto", CPU)  # emulated bfloat16 would only slow the rival down
    print(f"{len(uses)} uses, {torch.get_num_threads()} threads")
    for name in ("fast", "accurate"):
        with tempfile.TemporaryDirectory() as os.environ["WICKIT_CACHE"]:
            model = Model.load(name)
            model.judge_pair("bank", "a <t>bank</t>", "the <t>bank</t>")
            ours = seconds(partial(model.judge, corpus))
        print(f"{name}, {model.encoder.precision}: {len(uses) / ours:.1f} uses/s")
        print("  its encoder:", share_of_matrix_rate(model.encoder, uses))
        folder = model.encoder.source.folder
        rivals = {
            f"padded, {best}, our window": partial(Padded, folder, model.encoder.window, best)
        }
        if name == "fast":
            rivals["the organisers' way"] = partial(Organisers, str(folder))
        else:
            rivals["padded, float32, 128 pieces"] = partial(Padded, folder, 128, "float32")
        for title, build in rivals.items():
            (rival := build()).encode(uses[:2])
            theirs = seconds(partial(rival.encode, uses))
            print(f"  {title}: {len(uses) / theirs:.1f} uses/s; a ratio of {theirs / ours:.1f}")


if __name__ == "__main__":
    main()
