"""A spreadsheet runs a text file's cell that starts like a formula. An apostrophe keeps it text."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from lightning_app.corpus.tabular.cells import column_name

FORMULA = re.compile(r"'*\s*[=+\-@]")
NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?")
CONCORDANCE = ["lemma", "context", "span", "language", "grouping", "date", "source"]
PAIR_NAMES = ["identifier1", "identifier2", "lemma", "language"]


def is_live(cell: str) -> bool:
    return bool(FORMULA.match(cell)) and not NUMBER.fullmatch(cell)


def escape(cells: pd.Series) -> pd.Series:
    suspects = cells[~cells.str[:1].str.isalnum()].dropna()  # which spares most cells the loop
    live = [cell for cell in suspects.unique() if is_live(cell)]
    return cells.mask(cells.isin(live), "'" + cells) if live else cells


def unescape(cells: Iterable[str]) -> list[str]:
    return [cell[1:] if cell[:1] == "'" and FORMULA.match(cell, 1) else cell for cell in cells]


def has_predictions(titles: Sequence[str]) -> bool:
    """Whether `judge`, `predict` or `suggest` wrote the table."""
    names = [column_name(title) for title in titles]
    only_disagreement = names[:5] == [*PAIR_NAMES, "disagreement"]
    return {"rating", "relatedness"} <= set(names) or only_disagreement


def is_our_output(titles: Sequence[str]) -> bool:
    """Whether we wrote the table, and so put those apostrophes there."""
    tagged = {"identifier", "lemma", "sense", "weight"} <= set(map(column_name, titles))
    return tagged or list(titles[:7]) == CONCORDANCE or has_predictions(titles)
