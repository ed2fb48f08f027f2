"""The tables that every reader gives."""

import hashlib
import os
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from lightning_app.corpus.problems import Problem
from lightning_app.corpus.tabular.files import File

Task = Literal["ogwic", "diswic"]
Split = Literal["train", "dev", "test"]
LABEL: dict[Task, str] = {"ogwic": "rating", "diswic": "disagreement"}
PAIR = ["identifier1", "identifier2"]
CARRIED = "own:"  # starts the name of each column of a user's that is carried to the output
USE_COLUMNS = {
    **dict.fromkeys(["identifier", "lemma", "language", "split", "grouping", "date"], "str"),
    **{"context": "str", "start": "int", "end": "int", "file": "object", "line": "int"},
}
PAIR_COLUMNS = {
    **dict.fromkeys([*PAIR, "lemma", "language", "split"], "str"),
    **{"use1": "int", "use2": "int", "rating": "float", "disagreement": "float"},
    **{"same_sense": "float", "file": "object", "line": "int"},
}
MODEL = "model:"  # starts the name of an annotator that is no person
JUDGMENT_COLUMNS = {"pair": "int", "annotator": "str", "judgment": "int", "comment": "str"}
HANDED_OUT_COLUMNS = {"pair": "int", "annotator": "str"}


def _empty(columns: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame(columns=list(columns)).astype(columns)


@dataclass
class Corpus:
    """A data set. Each table is indexed from 0.

    Attributes:
        uses: See `USE_COLUMNS`. The target is ``context[start:end]``.
        pairs: See `PAIR_COLUMNS`. ``use1`` and ``use2`` are rows of `uses`. ``same_sense`` is
            1 or 0 in a yes-or-no set. A missing label is NaN, and an unnamed split is empty.
        judgments: ``pair annotator judgment comment``. ``pair`` is a row of `pairs`, and a
            judgment of 0 is "cannot decide".
        problems: What is wrong with the files. Rows with errors are not in the tables.
        files: What was read, so that no output takes its place.
        paired: Whether the data gives pairs, or only uses.
        yes_or_no: Whether its pairs ask for ``same_sense``, even where they lack that label.
        unpaired: The tables that give only uses, where others give pairs.
        handed_out: ``pair annotator`` for each row of the annotators' workbooks, filled or not.
    """

    uses: pd.DataFrame
    pairs: pd.DataFrame
    judgments: pd.DataFrame
    problems: list[Problem] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    paired: bool = True
    yes_or_no: bool = False
    unpaired: list[str] = field(default_factory=list)
    handed_out: pd.DataFrame = field(default_factory=lambda: _empty(HANDED_OUT_COLUMNS))

    @classmethod
    def empty(cls) -> Corpus:
        return cls(_empty(USE_COLUMNS), _empty(PAIR_COLUMNS), _empty(JUDGMENT_COLUMNS))

    @property
    def name(self) -> str:
        """The path that the corpus was read from, for messages."""
        paths = [file.path.absolute() for file in self.files]
        return os.path.commonpath(paths) if paths else "the table"

    @property
    def language(self) -> str:
        """The language of all the uses, or "" if they have several."""
        languages = self.uses.language.unique()
        return str(languages[0]) if len(languages) == 1 else ""

    def select(self, keep: pd.Series | np.ndarray) -> Corpus:
        """Keep the pairs where the mask is true, in order, with their judgments."""
        keep = np.asarray(keep, dtype=bool)
        pairs, new_row = self.pairs[keep].reset_index(drop=True), np.cumsum(keep) - 1
        judgments, handed_out = (
            rows.assign(pair=new_row[rows.pair])[keep[rows.pair]].reset_index(drop=True)
            for rows in (self.judgments, self.handed_out)
        )
        return replace(self, pairs=pairs, judgments=judgments, handed_out=handed_out)

    def without_uses(self, drop: pd.Series) -> Corpus:
        """Leave out uses, which must not occur in any pair."""
        pairs, rows = self.pairs.copy(), np.cumsum(~drop.to_numpy()) - 1
        pairs[["use1", "use2"]] = rows[pairs[["use1", "use2"]].to_numpy()]
        return replace(self, uses=self.uses[~drop].reset_index(drop=True), pairs=pairs)

    def has_label(self, tasks: list[Task]) -> pd.Series:
        """Whether each pair has a label for any of the tasks."""
        return self.pairs[[LABEL[task] for task in tasks]].notna().any(axis=1)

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
