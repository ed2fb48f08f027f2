"""Tables on disk, in which users' text stays text."""

import io
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lightning_app import atomic, outputs
from lightning_app.corpus.tabular.files import File
from lightning_app.corpus.tabular.formulas import escape
from lightning_app.errors import WickitError

SUFFIXES = (".tsv", ".csv", ".xlsx", ".jsonl")
XLSX_ROWS, XLSX_CHARACTERS = 1_048_575, 32_767
# Windows keeps these for devices, whatever follows the dot. "aux" and "con" are words too.
DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)


def check_table_name(
    path: Path, inputs: Iterable[File] = (), *other_suffixes: str, force: bool = False
) -> None:
    """Refuse a wrong output name before the work, not after it."""
    _check_suffix(path, (*SUFFIXES, *other_suffixes))
    outputs.check_file(path, [file.path for file in inputs], force)


def _check_suffix(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes:
        raise WickitError(f"{path}: the output's name must end in one of {', '.join(suffixes)}")


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write in the format that the name ends in."""
    write_in_parts([table], path)


def write_in_parts(parts: Iterable[pd.DataFrame], path: Path) -> int:
    """Write the tables' rows as one table, and count them. Only a workbook is held whole."""
    _check_suffix(path, SUFFIXES)
    suffix, count = path.suffix.lower(), 0
    with atomic.new_file(path) as draft:
        if suffix == ".xlsx":
            _write_workbook(table := pd.concat(parts), draft)
            return len(table)
        for number, table in enumerate(parts):
            count += len(table)
            if suffix == ".jsonl":
                table.to_json(draft, orient="records", lines=True, force_ascii=False, mode="a")
            else:
                _append_text(table, draft, "\t" if suffix == ".tsv" else ",", titled=not number)
    return count


def _append_text(table: pd.DataFrame, path: Path, separator: str, titled: bool) -> None:
    """As `to_csv` would write it, which takes five times as long over sentences."""
    table = table.assign(**{name: escape(x) for name, x in table.select_dtypes("str").items()})
    columns = [pa.array(_quoted(cells, separator)) for _, cells in table.items()]
    lines = pc.binary_join_element_wise(*columns, pa.scalar(separator, pa.large_string()))
    with path.open("ab") as file:
        if titled:
            titles = _quoted(escape(pd.Series(table.columns, dtype="str")), separator)
            file.write(f"{separator.join(titles)}\n".encode())
        # An empty line would be no row.
        file.writelines((line or b'""') + b"\n" for line in lines.cast("large_binary").to_pylist())


def _quoted(cells: pd.Series, separator: str) -> pd.Series:
    text = cells.astype("str").fillna("").reset_index(drop=True)
    special = text.str.contains(f'[{separator}"\r\n]')
    return text.mask(special, '"' + text[special].str.replace('"', '""') + '"')


def _write_workbook(table: pd.DataFrame, path: Path) -> None:
    longest = max(
        (cells.str.len().max() for _, cells in table.select_dtypes("str").items()), default=0
    )
    if len(table) > XLSX_ROWS or longest > XLSX_CHARACTERS:
        raise WickitError("the table has more rows or longer cells than .xlsx takes; write .tsv")
    table = table.astype(object).where(table.notna(), None)
    with new_workbook(path, constant_memory=True) as book:
        sheet = book.add_worksheet()
        # Left to itself the library would take text such as =A1 or {=A1} for a formula.
        sheet.add_write_handler(str, lambda same, *cell: same.write_string(*cell))
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, list(table.columns), book.add_format({"bold": True}))
        for number, row in enumerate(table.itertuples(index=False, name=None), start=1):
            sheet.write_row(number, 0, row)


@contextmanager
def new_workbook(path: Path, constant_memory: bool = False) -> Iterator[Any]:
    """Yield an XlsxWriter workbook, which is saved if the block succeeds."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    options = {"constant_memory": constant_memory, "nan_inf_to_errors": True}
    try:
        with Workbook(content := io.BytesIO(), options) as book:
            yield book
    except FileCreateError as error:  # how it reports that its temporary files filled the disk
        raise OSError(str(error)) from error
    path.write_bytes(content.getbuffer())


def write_unquoted(table: pd.DataFrame, path: Path) -> None:
    """Write a file of the word usage graphs' kind: tab-separated, with no quoting."""
    texts = table.select_dtypes(exclude="number").astype(str).apply(escape)
    table = table.astype(str).assign(**texts).fillna("nan")
    if any(cells.str.contains(r"[\t\r\n]").any() for _, cells in table.items()):
        raise WickitError(f"{path.name} has no quoting, so names cannot hold tabs or line breaks")
    lines = map(
        "\t".join, [escape(pd.Series(table.columns)), *table.itertuples(index=False, name=None)]
    )
    with atomic.new_file(path) as draft:
        draft.write_bytes(("\n".join(lines) + "\n").encode())


def file_name(text: str, taken: set[str]) -> str:
    """A name for users' text that is no path, and that no system takes for one in `taken`."""
    stem = re.sub(r"[^\w .-]|^[. -]", "_", text)[:60] or "_"
    name = stem = DEVICES.sub(r"\1_", stem) if DEVICES.match(stem) else stem
    for number in itertools.count(2):
        if name.casefold() not in taken:
            break
        name = f"{stem}-{number}"
    taken.add(name.casefold())
    return os.fsdecode(name.encode())  # in UTF-8, also where the locale cannot spell it
