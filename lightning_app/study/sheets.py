"""A blind workbook for each annotator. `corpus/formats/workbook.py` reads them back."""

import math
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lightning_app.corpus.formats.workbook import QUESTION, TITLES, shown, use_codes
from lightning_app.corpus.tabular.writing import file_name, new_workbook

SCALE = {
    4: "identical",
    3: "closely related",
    2: "distantly related",
    1: "unrelated",
    0: "cannot decide",
}
TEXT_WIDTH = 60  # in digits, as spreadsheets measure columns
WIDTHS = [14, TEXT_WIDTH, TEXT_WIDTH, 12, 26, 12, 16]
LINE_HEIGHT, TALLEST_ROW = 15, 409  # in points
# An empty row above the header keeps the scale out of the table when it is sorted.
HEADER_ROW, JUDGMENT_COLUMN = 3, TITLES.index("judgment")


def write_workbooks(
    uses: pd.DataFrame, given: dict[str, np.ndarray], folder: Path, random: np.random.Generator
) -> None:
    """Write ``<annotator>.xlsx`` for each one who is given any pairs of uses: [pairs, 2]."""
    folder.mkdir()
    taken: set[str] = set()
    words = uses.groupby(["language", "lemma"]).ngroup().to_numpy()
    for annotator, sides in given.items():
        if len(sides):
            # A word's pairs stay together, as people judge best with one word in mind.
            sides = random.permuted(random.permutation(sides), axis=1)
            turn = random.permutation(words.max() + 1)[words[sides[:, 0]]]
            sides = sides[np.argsort(turn, kind="stable")]
            with new_workbook(folder / f"{file_name(annotator, taken)}.xlsx") as book:
                _fill(book, annotator, uses.iloc[sides[:, 0]], uses.iloc[sides[:, 1]])


def _fill(book: Any, annotator: str, first: pd.DataFrame, second: pd.DataFrame) -> None:
    sheet = book.add_worksheet("judgments")
    cell = {"valign": "vcenter", "border": 1, "border_color": "#C8CDD6"}
    wrapped = book.add_format(cell | {"text_wrap": True, "indent": 1})
    faint = book.add_format(cell | {"font_color": "#8A919E", "font_size": 8, "text_wrap": True})
    answer = book.add_format(cell | {"bg_color": "#FFF6D8", "align": "center"})
    # As text, so that a comment such as "=same?" or "- odd" is not run as a formula.
    comment = book.add_format(cell | {"text_wrap": True, "num_format": "@"})
    bold = {"bold": True, "font_color": "#0B4F9E"}
    target, only_target = book.add_format(bold), book.add_format(cell | bold)
    _write_top(book, sheet, len(first))

    def write_text(row: int, column: int, text: str, style: Any) -> None:
        if text.startswith("<r>"):  # the library would take it for its own XML
            sheet.write_rich_string(row, column, text[:1], style, text[1:], style)
        else:
            sheet.write_string(row, column, text, style)

    texts = (
        map(shown, uses.context, uses.start, uses.end, strict=True) for uses in (first, second)
    )
    for row, both in enumerate(zip(*texts, strict=True), start=HEADER_ROW + 1):
        sheet.set_row(row, max(_height("".join(parts)) for parts in both))
        for column, (before, word, after) in enumerate(both, start=1):
            if before or after:
                parts = filter(None, [before, target, word, after])
                sheet.write_rich_string(row, column, *parts, wrapped)
            else:
                write_text(row, column, word, only_target)
    codes = map("-".join, zip(use_codes(first), use_codes(second), strict=True))
    for row, (lemma, code) in enumerate(zip(first.lemma, codes, strict=True), HEADER_ROW + 1):
        write_text(row, TITLES.index("word"), lemma, wrapped)
        sheet.write_blank(row, JUDGMENT_COLUMN, None, answer)
        sheet.write_blank(row, TITLES.index("comment"), None, comment)
        write_text(row, TITLES.index("annotator"), annotator, faint)
        write_text(row, TITLES.index("wickit code"), code, faint)


def _height(text: str) -> int:
    """Of a row that shows it all, with a line to spare. LibreOffice does not fit rows by itself."""
    width = sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
    return min((math.ceil(width / (0.9 * TEXT_WIDTH)) + 1) * LINE_HEIGHT, TALLEST_ROW)


def _write_top(book: Any, sheet: Any, pairs: int) -> None:
    """The question, the scale and the header, which stay in view, and the drop-down."""
    scale = "     ".join(f"{number} = {meaning}" for number, meaning in SCALE.items())
    sheet.write_string(0, 0, QUESTION, book.add_format({"bold": True, "font_size": 13}))
    sheet.write_string(1, 0, scale, book.add_format({"font_size": 12}))
    sheet.write_row(HEADER_ROW, 0, TITLES, book.add_format({"bold": True, "bg_color": "#DDE8F5"}))
    for column, width in enumerate(WIDTHS):
        sheet.set_column(column, column, width)
    first, last = HEADER_ROW + 1, HEADER_ROW + pairs
    sheet.freeze_panes(first, 0)
    sheet.autofilter(HEADER_ROW, 0, last, len(TITLES) - 1)
    choice = {"validate": "list", "source": list(SCALE), "error_message": scale}
    sheet.data_validation(first, JUDGMENT_COLUMN, last, JUDGMENT_COLUMN, choice)
    sheet.set_selection(first, JUDGMENT_COLUMN, first, JUDGMENT_COLUMN)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0, HEADER_ROW)
