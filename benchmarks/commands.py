"""Time the commands and their Python calls at two sizes, with peak memory.

python -m benchmarks.commands data/raw [--model accurate]

The uses are SemCor's. Their judgments are made up from its senses. Left out are `download`, which
depends on the network; `test`, which is `validate` on other rows; and `discover`, which has a
benchmark of its own.
"""

import argparse
import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.sense_data import semcor
from benchmarks.timing import call, command
from lightning_app.resources import MODELS

SIZES = {"small": (4, 10), "large": (100, 20)}  # words, and uses of each


def write_inputs(raw: Path, words: int, count: int) -> None:
    uses = semcor(raw, fewest=count, most=count)
    uses = uses[uses.lemma.isin(uses.lemma.unique()[:words])]
    uses = uses.assign(span=uses.start.astype(str) + ":" + uses.end.astype(str))
    uses = uses[["lemma", "language", "identifier", "context", "span", "gold"]]
    random = np.random.default_rng(0)
    uses.assign(date=random.integers(1900, 2000, len(uses))).to_csv("uses.csv", index=False)
    Path("words.txt").write_text("\n".join(uses.lemma.unique()))
    Path("texts.txt").write_text("\n".join(uses.context))
    lines = uses.lemma + " " + uses.identifier + " " + uses.gold
    Path("gold.key").write_text("\n".join(lines))
    pairs = uses.merge(uses, on=["lemma", "language"], suffixes=("1", "2"))
    pairs = pairs[pairs.identifier1 < pairs.identifier2]
    votes = np.where(pairs.gold1 == pairs.gold2, 3, 1)[:, None]
    votes = votes + random.integers(0, 2, (len(pairs), 3))
    pairs.assign(judgments=list(map(str, votes.tolist()))).to_csv("pairs.csv", index=False)


def timings(model: str) -> Iterator[tuple[str, str]]:
    def cli(line: str, note: str = "") -> tuple[str, str]:
        return f"`{line.split()[0]}`{note}", command(*line.split())

    def api(name: str, code: str, note: str = "") -> tuple[str, str]:
        """Imports and opening the model are not timed; loading its encoder is."""
        first = f"from lightning_app import {name}"
        if "model" in code:
            first += f", Model; model = Model.load({model!r})"
        return f"`{code.split('(')[0]}()`{note}", call(f"{first}\n{code}")

    yield cli("--help")
    yield cli("check pairs.csv")
    yield api("read_corpus", "read_corpus('pairs.csv')")
    os.environ["WICKIT_CACHE"] = "first"
    yield api("Model", "model.judge('pairs.csv')", ", cold")
    os.environ["WICKIT_CACHE"] = "second"
    judge = f"judge pairs.csv --model {model} --out judged.tsv"
    yield cli(judge, ", cold")
    yield cli(judge)
    yield api("Model", "model.judge('pairs.csv')")
    yield cli("score pairs.csv judged.tsv")
    yield api("score", "score('pairs.csv', 'judged.tsv')")
    yield cli(f"calibrate pairs.csv --model {model} --out calibrated")
    yield api("calibrate", "calibrate('pairs.csv', model)")
    yield cli(f"suggest uses.csv --model {model} --out suggested")
    yield api("suggest", "suggest('uses.csv', model)")
    study = f"suggest uses.csv --model {model} --goal senses --annotators a,b --out round"
    yield cli(study, " for senses, with workbooks")
    yield cli(f"senses uses.csv --model {model} --out senses")
    yield api("induce_senses, save_senses", "save_senses(induce_senses('uses.csv', model), 'api')")
    yield cli("senses uses.csv --inventory senses --out again", " with an inventory")
    tag = f"senses uses.csv --model {model} --dictionary senses/tagged.tsv --out tagged"
    yield cli(tag, " with a dictionary")
    yield cli("concordance texts.txt --words words.txt --language en --out found.tsv")
    yield api("concordance", "concordance('texts.txt', 'words.txt', 'en')")
    yield cli(f"embed uses.csv --model {model}")
    yield cli("score-senses gold.key senses/senses.key")
    yield cli(f"export pairs.csv --model {model} --out features")
    yield cli("boost features --ensemble.iterations 100 --out boosted", ", 100 rounds")
    yield cli(f"export-encoder {model} --out encoder")
    yield cli(f"fit --init {model} --data.path pairs.csv", " with `--init`")
    run = "runs/finetune/version_0"
    for stage in ("validate", "predict"):
        yield cli(f"{stage} --ckpt_path {run}/checkpoints/best.ckpt")
    yield cli(f"report {run}")
    yield cli("cache")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("raw", type=Path)
    parser.add_argument("--model", default="fast", choices=list(MODELS))
    parser.add_argument("--sizes", nargs="+", default=list(SIZES), choices=list(SIZES))
    args = parser.parse_args()
    raw = args.raw.resolve()
    for size in args.sizes:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            write_inputs(raw, *SIZES[size])
            for name, measured in timings(args.model):
                print(size, name, measured, flush=True)


if __name__ == "__main__":
    main()
