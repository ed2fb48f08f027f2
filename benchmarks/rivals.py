"""Time the shipped models beside other ways to do the same job. Each starts with an empty cache.

pip install -e ".[benchmarks]"
python -m benchmarks.rivals data/raw/comedi
"""

import argparse
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers import logging

from benchmarks.timing import run_python, seconds
from lightning_app import Model, read_corpus
from lightning_app.encoding.hardware import resolve_precision
from lightning_app.resources import MODELS

PAIR = (
    "lemma\tcontext1\tcontext2\nbank\tThe bank lent us money.\tWe sat on the bank of the river.\n"
)


def judge(data: Path, model: str, folder: str, *flags: str) -> tuple[float, float]:
    """The seconds and peak GB of `wickit judge`, with its cache and its output in the folder."""
    os.environ["WICKIT_CACHE"] = folder
    out = Path(folder, f"{data.stem}-judged.tsv")
    return run_python("-m", "lightning_app", "judge", data, "--model", model, "--out", out, *flags)[
        :2
    ]


def one_pair(model: str) -> None:
    """A first `judge`, and then one of another pair, which finds the weights prepared."""
    with tempfile.TemporaryDirectory() as folder:
        for title, text in (("first", PAIR), ("later", PAIR.replace("he bank", "hat bank"))):
            (path := Path(folder, f"{title}.tsv")).write_text(text)
            elapsed, peak = judge(path, model, folder, "--language=en")
            print(f"{model}, a {title} judge of one pair: {elapsed:.1f} s, {peak:.2f} GB")


def whole_process(model: str, data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        ours, peak = judge(data, model, folder)
        theirs, their_peak, _ = run_python("-m", "benchmarks.organisers", data, f"{folder}/out.tsv")
    print(f"{model}, the whole process on {data}: {ours:.1f} s, {peak:.2f} GB")
    print(f"  the organisers' way: {theirs:.1f} s, {their_peak:.2f} GB; ratio {theirs / ours:.1f}")


def beside_sentence_transformers(name: str, model: Model, args: argparse.Namespace) -> None:
    """On the uses of random dev pairs. Loading is not timed, on either side."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    dev = read_corpus(args.data, "dev")
    if name == "english":
        dev = dev.select(dev.pairs.language == "english")
    corpus = dev.select(np.random.default_rng(1).permutation(len(dev.pairs)) < args.pairs)
    encoder = model.encoder
    encoder.keep_weights = False  # which leaves the user's cache alone
    uses = encoder.uses(corpus.paired_uses()[0])
    texts = [use.context for use in uses]
    # Emulated bfloat16 would only slow the rival down.
    precision, window = resolve_precision("auto", encoder.device), encoder.window
    rival = SentenceTransformer(
        str(encoder.source.folder), device=str(encoder.device), model_kwargs={"dtype": precision}
    )
    rival.max_seq_length = window
    rival.encode(texts[:2])
    encoder.source.tokenizer.encode(texts[0])  # two uses alone would not load the whole of it
    model.embedder.encode(uses[:2])
    batch = 32 if encoder.device.type == "cpu" else 512  # its default would leave a GPU idle
    sides = [
        partial(model.judge, corpus, cache=False),
        partial(rival.encode, texts, batch_size=batch),
    ]
    ours, theirs = quickest(sides, args.rounds)
    print(
        f"{name}, {encoder.precision}, {encoder.window} pieces, on {len(uses)} uses with "
        f"{torch.get_num_threads()} threads: {len(uses) / ours:.1f} uses/s\n"
        f"  sentence-transformers, {precision}, {window} pieces: "
        f"{len(uses) / theirs:.1f} uses/s; ratio {theirs / ours:.2f}"
    )


def quickest(sides: list[Callable[[], object]], rounds: int) -> list[float]:
    """Each side's least seconds. They take turns, so that a slow spell falls on both."""
    times = [[seconds(side) for side in sides] for _ in range(rounds)]
    return [min(side) for side in zip(*times, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", nargs="+", default=list(MODELS))
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--whole", default="diswic/dev/german", help="a folder within the data")
    args = parser.parse_args()
    os.environ["WICKIT_DEVICE"] = "cpu"
    for model in args.models:
        one_pair(model)
    if "fast" in args.models:
        whole_process("fast", args.data / args.whole)
    for name in args.models:
        beside_sentence_transformers(name, Model.load(name), args)


if __name__ == "__main__":
    main()
