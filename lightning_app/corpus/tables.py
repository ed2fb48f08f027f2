"""The tables that every reader gives."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from lightning_app.corpus.problems import Problem

Task = Literal["ogwic", "diswic"]
Split = Literal["train", "dev", "test"]
LABEL: dict[Task, str] = {"ogwic": "rating", "diswic": "disagreement"}


@dataclass
class Corpus:
    """A data set. Each table is indexed from 0.

    Attributes:
        uses: ``identifier lemma language split context start end file line``.
        pairs: ``identifier1 identifier2 lemma language split use1 use2 rating disagreement file
            line``. ``use1`` and ``use2`` are rows of `uses`. A missing label is NaN, and an
            unknown language or split is empty.
        judgments: ``pair annotator judgment``. ``pair`` is a row of `pairs`; 0 is "cannot decide".
        problems: What is wrong with the files. Rows with errors are not in the tables.
        files: What was read, so that no output takes its place.
    """

    uses: pd.DataFrame
    pairs: pd.DataFrame
    judgments: pd.DataFrame
    problems: list[Problem] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)

    def select(self, keep: pd.Series | np.ndarray) -> "Corpus":
        """Keep the pairs where the mask is true, in order, with their judgments."""
        keep = np.asarray(keep, dtype=bool)
        judgments = self.judgments[keep[self.judgments.pair]].reset_index(drop=True)
        judgments["pair"] = (np.cumsum(keep) - 1)[judgments.pair]
        return replace(self, pairs=self.pairs[keep].reset_index(drop=True), judgments=judgments)

    def labelled(self, tasks: list[Task]) -> "Corpus":
        """Keep the pairs that have a label for any of the tasks."""
        return self.select(self.pairs[[LABEL[task] for task in tasks]].notna().any(axis=1))

    def paired_uses(self) -> tuple[pd.DataFrame, np.ndarray]:
        """The uses that occur in a pair, each once, and each pair's two positions among them."""
        rows, sides = np.unique(self.pairs[["use1", "use2"]].to_numpy(), return_inverse=True)
        return self.uses.iloc[rows], sides.reshape(-1, 2)

    def describe(self) -> dict[str, object]:
        """What a saved model says of its training data. It holds none of the text."""
        uses, sides = self.paired_uses()
        digest = hashlib.sha256(sides.tobytes())
        digest.update(uses[["context", "start", "end"]].to_csv(index=False).encode())
        digest.update(self.pairs[["language", *LABEL.values()]].to_csv(index=False).encode())
        return {
            "pairs": len(self.pairs),
            "lemmas": len(self.pairs[["language", "lemma"]].drop_duplicates()),
            "languages": sorted(set(self.pairs.language)),
            "fingerprint": digest.hexdigest(),
        }
