"""Rows from the formats whose cells have types: workbooks and JSON Lines."""

import datetime
import io
import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from lightning_app.corpus.problems import Problem, raise_errors
from lightning_app.corpus.tabular.files import File
from lightning_app.errors import WickitError

# Calamine leaves an ODS duration of a day or more as the file spells it.
ODS_DURATION = re.compile(r"PT(\d+)H(\d+)M00S")


def as_typed(value: Any) -> str:
    """What was typed, from what a spreadsheet or JSON made of it."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{', '.join(map(as_typed, value))}]"
    if pd.isna(value):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    # Spreadsheets take a span such as 4:12 for a time of day, and 31:35 for a duration.
    if isinstance(value, datetime.time):
        return value.isoformat("auto" if value.second or value.microsecond else "minutes")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return "{}:{:02}".format(*divmod(minutes, 60)) + (f":{seconds:02}" if seconds else "")
    return str(value)


def worksheets(file: File, problems: list[Problem]) -> dict[str, list[list[Any]]]:
    """The rows of each sheet that has any. Hidden sheets are named, and left out."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    file.check_unpacked_size()
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.read()))
        shown = [x.name for x in book.sheets_metadata if x.visible == SheetVisibleEnum.Visible]
        tabs = {
            tab: book.get_sheet_by_name(tab, load_merged_cells=False).to_python(False)
            for tab in shown
        }
    except CalamineError as error:
        raise WickitError(f"{file}: not a whole workbook ({error})") from error
    for tab in book.sheet_names:
        if tab not in shown:
            problems.append(
                Problem(f"{file}[{tab}]", 1, "this hidden sheet is left out", "warning")
            )
    tabs = {tab: rows for tab, rows in tabs.items() if rows}
    if file.name.endswith(".ods"):
        tabs = {tab: [list(map(_ods_value, row)) for row in rows] for tab, rows in tabs.items()}
    return {f"{file}[{tab}]" if len(tabs) > 1 else str(file): rows for tab, rows in tabs.items()}


def _ods_value(value: Any) -> Any:
    duration = isinstance(value, str) and ODS_DURATION.fullmatch(value)
    return f"{int(duration[1])}:{duration[2]}" if duration else value


def json_rows(file: File, problems: list[Problem]) -> Iterator[tuple[int, list[Any]]]:
    records, content = {}, file.text()
    if content.lstrip().startswith("["):
        raise WickitError(f"{file}:1: a JSON array; JSON Lines has one object on each line")
    for line, text in enumerate(io.StringIO(content, newline=""), start=1):
        try:
            if text.strip():
                record = _flat({**json.loads(text)})
                if "\\ud" in text.lower():
                    json.dumps(record, ensure_ascii=False).encode()
                records[line] = record
        except UnicodeEncodeError:
            problems.append(
                Problem(str(file), line, "the text has half of a character (a cut emoji?)")
            )
        except ValueError, TypeError:
            problems.append(Problem(str(file), line, "not a JSON object"))
    if problems and not records:
        raise_errors(problems)
    keys = list(dict.fromkeys(chain(*records.values())))
    yield 1, keys
    for line, record in records.items():
        yield line, [record.get(key) for key in keys]


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested objects become columns such as ``first.context``."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        flat |= (
            _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat
