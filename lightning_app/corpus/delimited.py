"""Delimited text as people save it, read into strings that remember their line."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice

import pandas as pd

from lightning_app.corpus.files import File
from lightning_app.corpus.problems import Problem
from lightning_app.errors import WickitError

SEPARATORS = "\t,;|"
HEADER_WITHIN = 30  # lines


def read_delimited(
    file: File, required: Sequence[str], problems: list[Problem], optional: Sequence[str] = ()
) -> pd.DataFrame:
    """Return the named columns that the file has, with ``file`` and ``line``.

    The header is the first line that has the required columns, and it decides the separator.
    Cells are never trimmed or retyped. Rows that cannot be parsed go to `problems`.
    """
    text = io.StringIO(_decode(file), newline="")
    header_line, separator, header = _find_header(file, text, required)
    names = [name for name in (*required, *optional) if name in header]
    if repeated := [name for name in names if header.count(name) > 1]:
        raise WickitError(f"{file}:{header_line}: two columns are named {repeated[0]}")
    positions = [header.index(name) for name in names]
    width = max(i for i, name in enumerate(header) if name) + 1
    rows = []
    for line, cells in _rows(file, text, header_line, separator, problems):
        if len(cells) <= max(positions[: len(required)]) or "".join(cells[len(header) :]).strip():
            message = f"the row has {len(cells)} cells, but the header has {width}"
            problems.append(Problem(str(file), line, message))
        else:
            cells += [""] * (width - len(cells))
            rows.append((*(cells[i] for i in positions), line))
    table = pd.DataFrame(rows, columns=[*names, "line"])
    return table.astype({**dict.fromkeys(names, str), "line": int}).assign(file=str(file))


def to_number(cells: pd.Series) -> pd.Series:
    """Parse numbers with a decimal point or comma. Anything else gives NaN."""
    cells = cells.str.strip().str.replace(",", ".")
    numeric = cells.str.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
    return cells.where(numeric).astype(float)


def to_name(cells: pd.Series) -> pd.Series:
    """Identifiers and lemmas are compared without outer spaces and with accents composed."""
    return cells.str.strip().str.normalize("NFC")


def _decode(file: File) -> str:
    data = file.read()
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise WickitError(
            f'{file}:{line}: not UTF-8 text; save the file as UTF-8 ("CSV UTF-8" in Excel)'
        ) from error


def _find_header(
    file: File, text: io.StringIO, required: Sequence[str]
) -> tuple[int, str, list[str]]:
    nearest = (1, list(required))
    for line, content in enumerate(islice(text, HEADER_WITHIN), start=1):
        for separator in SEPARATORS:
            cells = next(csv.reader([content[:10_000]], delimiter=separator), [])
            header = [_column_name(cell) for cell in cells]
            missing = [name for name in required if name not in header]
            if not missing:
                return line, separator, header
            if len(missing) < len(nearest[1]):
                nearest = (line, missing)
    raise WickitError(f"{file}:{nearest[0]}: missing column {', '.join(nearest[1])}")


def _column_name(cell: str) -> str:
    """Spell "Identifier 1" as identifier1, and "Median cleaned" as median_cleaned."""
    name = re.sub(r"[\s_-]+", "_", cell.strip().strip('"').lower())
    return re.sub(r"_(?=\d$)", "", name)


def _rows(
    file: File, text: io.StringIO, header_line: int, separator: str, problems: list[Problem]
) -> Iterator[tuple[int, list[str]]]:
    # Strict, because a lenient reader drops a stray quotation mark and so shifts the target.
    reader = csv.reader(text, delimiter=separator, strict=True)
    while True:
        line = header_line + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            message = (
                f"a cell has more than the limit of {csv.field_size_limit():,} characters"
                if "limit" in str(error)
                else 'unbalanced quotation mark; enclose the cell in " and double each " inside it'
            )
            problems.append(Problem(str(file), line, message))
        else:
            if "".join(cells).strip():
                yield line, cells
