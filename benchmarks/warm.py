"""Time the commands on cached vectors, through the CLI, with peak memory.

python -m benchmarks.warm

Encoding so many uses would take hours, so the cache is filled with made-up vectors of the default
model's size, five senses a word.
"""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F

from benchmarks.scale import measure
from lightning_app import Model, read_corpus


def cached_uses(path: Path, words: int, uses: int) -> Path:
    lemma, number = np.divmod(np.arange(words * uses), uses)
    table = pd.DataFrame({"lemma": lemma, "date": 1900 + number % 100}).astype(str)
    table["lemma"] = path.stem + table.lemma
    table["context"] = "In " + number.astype(str) + " the <t>" + table.lemma + "</t> was there."
    table.to_csv(path, index=False)
    model = Model.load()
    senses = torch.randn(5, *model.embedder.shape)

    def made_up(own: list, advance: object = None) -> torch.Tensor:
        vectors = senses[torch.randint(5, [len(own)])]
        return F.normalize(vectors + 0.5 * torch.randn_like(vectors)).half()

    model.embedder.encode = made_up
    model.embed(read_corpus(path).uses)
    return path


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["WICKIT_CACHE"] = str(folder / "cache")
        usual = cached_uses(folder / "usual.csv", 100, 142)
        print("a million pairs:", measure("judge", usual, "--out", folder / "judged.tsv"))
        print(
            "a million pairs:", measure("suggest", usual, "--count=1000", "--out", folder / "next")
        )
        print("100 words, 142 uses each:", measure("senses", usual, "--out", folder / "a"))
        huge = cached_uses(folder / "huge.csv", 1, 100_000)
        print("a word with 100,000 uses:", measure("senses", huge, "--out", folder / "b"))
