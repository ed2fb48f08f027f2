"""The headwords to look for."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

from lightning_app.corpus.formats.plain.table import SUFFIXES
from lightning_app.corpus.formats.plain.titles import column_names
from lightning_app.corpus.problems import Problem, raise_errors
from lightning_app.corpus.tabular.files import File
from lightning_app.corpus.tabular.sheets import WORKBOOKS, Layout, read_sheets
from lightning_app.errors import WickitError

type Words = str | Path | Sequence[str]
LAYOUT = Layout([["lemma"]], (), "if consistent", column_names)


def read_words(words: Words) -> list[str]:
    """From a list, a file with a headword on each line, or a table with a ``lemma`` column."""
    name = str(words) if isinstance(words, str | Path) else "the list of words"
    lines = _lines(Path(words).expanduser()) if isinstance(words, str | Path) else words
    tidy = (" ".join(unicodedata.normalize("NFC", line).split()) for line in lines)
    if not (found := list(dict.fromkeys(filter(None, tidy)))):
        raise WickitError(f"{name}: there are no headwords")
    return found


def _lines(path: Path) -> list[str]:
    if not path.is_file():
        raise WickitError(f"{path}: no such file; it should have a headword on each line")
    file = File(path)
    if not file.name.endswith(WORKBOOKS):
        lines = file.text().splitlines()
        table = file.name.endswith(SUFFIXES) and not file.name.endswith(".txt")
        cells = any(mark in line for line in lines for mark in ("\t,;" if table else "\t"))
        if not cells and not (table and column_names(lines[:1]) == ["lemma"]):
            return [line for line in lines if not line.startswith("#")]
    problems: list[Problem] = []
    sheets = read_sheets(file, LAYOUT, problems)
    raise_errors(problems)
    return [cell for sheet in sheets for cell in sheet.columns["lemma"]]
