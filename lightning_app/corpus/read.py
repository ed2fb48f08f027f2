"""From a path to a corpus."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from lightning_app.corpus import comedi
from lightning_app.corpus.files import list_files
from lightning_app.corpus.problems import raise_errors
from lightning_app.corpus.tables import Corpus, Split, Task
from lightning_app.errors import WickitError

Paths = str | Path | Sequence[str | Path]


def read_corpus(paths: Paths, split: Split | None = None, task: Task | None = None) -> Corpus:
    """Read folders or zip archives, and stop if anything in them is in error.

    Args:
        paths: One or several; the organisers ship an archive for each split.
        split: Read only this split.
        task: Where the data has a folder for each subtask, read only this one's.
    """
    corpus = inspect_corpus(paths, split, task)
    raise_errors(corpus.problems, "; `wickit check` lists them")
    if corpus.pairs.empty:
        raise WickitError(f"{corpus.files[0].parent}: there are no pairs")
    return corpus


def inspect_corpus(paths: Paths, split: Split | None = None, task: Task | None = None) -> Corpus:
    """Like `read_corpus`, but faults are only listed in ``problems``."""
    roots = [
        Path(path).expanduser() for path in ([paths] if isinstance(paths, str | Path) else paths)
    ]
    folders = []
    for root in roots:
        if not (found := comedi.find_folders(list_files(root), task)):
            raise WickitError(f"{root}: not a folder or zip with uses.tsv and instances.tsv")
        folders += [folder for folder in found if split in (None, folder.split)]
    if not folders:
        raise WickitError(f"{', '.join(map(str, roots))}: there is no {split} split")
    # Of a pair that comes twice the first is kept, so the labelled one must be first.
    folders.sort(key=lambda folder: "labels" not in folder.files)
    corpus = _merge([comedi.read_folder(folder) for folder in folders])
    return replace(corpus, files=[file.path for f in folders for file in f.files.values()])


def _merge(parts: list[Corpus]) -> Corpus:
    """Join the parts without their unusable rows. What several parts share is kept once."""
    all_pairs, all_judgments = [], []
    uses_before = pairs_before = 0
    for number, part in enumerate(parts):
        shifted = part.pairs[["use1", "use2"]] + uses_before
        all_pairs.append(part.pairs.assign(use1=shifted.use1, use2=shifted.use2, part=number))
        all_judgments.append(part.judgments.assign(pair=part.judgments.pair + pairs_before))
        uses_before += len(part.uses)
        pairs_before += len(part.pairs)
    uses, pairs, judgments = (
        pd.concat(tables, ignore_index=True)
        for tables in ([part.uses for part in parts], all_pairs, all_judgments)
    )
    problems = [problem for part in parts for problem in part.problems]
    corpus = Corpus(uses, pairs, judgments, problems).select(pairs.usable)

    same_use = ["language", "split", "identifier", "context", "start", "end"]
    uses = uses[uses.usable]
    new_row = np.full(uses_before, -1)
    new_row[uses.index] = uses.groupby(same_use, sort=False).ngroup()
    corpus.uses = uses.drop_duplicates(same_use).drop(columns="usable").reset_index(drop=True)
    pairs = corpus.pairs
    pairs[["use1", "use2"]] = new_row[pairs[["use1", "use2"]].to_numpy()]
    first = pairs.part == pairs.groupby(["use1", "use2"]).part.transform("min")
    corpus.pairs = pairs.drop(columns=["usable", "part"])
    return corpus.select(first)
