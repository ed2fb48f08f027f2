"""The workbooks that `suggest` makes for annotators, read back beside the uses that they are on.

Each row names its annotator and its two uses, so the order of rows and the file's name do not
matter. The uses go by codes, as identifiers may tell a use's date.
"""

import hashlib
import io
import logging
import re
import unicodedata
import zipfile
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pandas as pd

from lightning_app.corpus.formats.plain.table import SUFFIXES
from lightning_app.corpus.labels import derive_labels
from lightning_app.corpus.pairing import with_only
from lightning_app.corpus.problems import Problem, problems_at, reject
from lightning_app.corpus.spans import snippet
from lightning_app.corpus.tables import CARRIED, JUDGMENT_COLUMNS, Corpus
from lightning_app.corpus.tabular.cells import column_name, is_blank, to_name, to_number
from lightning_app.corpus.tabular.files import File
from lightning_app.corpus.tabular.sheets import (
    HEADER_WITHIN,
    WORKBOOKS,
    Layout,
    Sheet,
    read_sheets,
    to_frame,
)
from lightning_app.corpus.tabular.values import worksheets
from lightning_app.errors import WickitError
from lightning_app.wording import counted, listed

QUESTION = "How related are the meanings of the bold word in the two uses?"
TITLES = ["word", "use 1", "use 2", "judgment", "comment", "annotator", "wickit code"]
COLUMNS = [column_name(title) for title in TITLES]
LAYOUT = Layout([["use1", "use2", "judgment", "annotator", "wickit_code"]], None)
SIGNATURE = re.compile(rf"wickit[\s_-]+code|{re.escape(QUESTION)}", re.IGNORECASE)
# What `suggest` writes beside the workbooks. It repeats the uses, and is no input with them.
BESIDE = re.compile(r"(^|/)(suggested\.tsv|progress\.tsv|durel/[^/]*_(uses|instances)\.csv)$")
# Control characters, also as _x000D_, which is how some programs leave them in a workbook's text.
UNPRINTABLE = re.compile(r"([\s\x00-\x1f\ufffe\uffff]|_x[0-9A-Fa-f]{4}_)+")
REACH = 600  # characters on each side of the target; a row cannot show much more
LEAST_LIKENESS = 0.9  # of a sentence that somebody has typed in, to its use
log = logging.getLogger(__name__)


def use_codes(uses: pd.DataFrame) -> list[str]:
    """Each starts with a letter, so that no spreadsheet takes it for a number."""
    names = (uses.lemma + "\n" + uses.identifier).tolist()
    return ["u" + hashlib.sha256(name.encode()).hexdigest()[:12] for name in names]


def shown(context: str, start: int, end: int) -> list[str]:
    """What an annotator sees before the target, of it, and after it."""
    parts = snippet(context, start, end, REACH)
    return [UNPRINTABLE.sub(" ", part) for part in parts]


def set_apart(roots: dict[Path, list[File]]) -> tuple[list[File], dict[Path, list[File]]]:
    """The workbooks among the files at each path, and the other data."""
    workbooks: list[File] = []
    others = {}
    for root, files in roots.items():
        if not (found := [file for file in files if _is_workbook(file)]):
            others[root] = files
            continue
        workbooks += found
        rest = [file for file in files if file not in found]
        tables = [x for x in rest if x.name.endswith(SUFFIXES)]
        tables = [x for x in tables if not BESIDE.search("/".join(x.parts))]
        unread = (file.parts for file in rest if file not in tables)
        if names := sorted({"durel" if parts[-2] == "durel" else parts[-1] for parts in unread}):
            log.info("In %s, the workbooks are read, and not %s", root, listed(names))
        if tables:
            others[tables[0].path if len(tables) == 1 else root] = tables
    if workbooks and not others:
        raise WickitError(
            f"{workbooks[0]}: an annotator's workbook has only judgments; "
            "give it beside the uses that `suggest` was given"
        )
    return list(dict.fromkeys(workbooks)), others


def _is_workbook(file: File) -> bool:
    if file.name.endswith(WORKBOOKS):
        tops = (rows[:HEADER_WITHIN] for rows in worksheets(file, []).values())
        return any(SIGNATURE.search(str(top)) for top in tops)
    return file.name.endswith(SUFFIXES) and bool(SIGNATURE.search(file.opening()))


def add_judgments(corpus: Corpus, files: list[File]) -> Corpus:
    """Add the workbooks' pairs and judgments to the corpus that has their uses."""
    if not files:
        return corpus
    problems = list(corpus.problems)
    sheets = [sheet for file in files for sheet in _read_sheets(file, problems)]
    rows = to_frame(sheets, COLUMNS).rename(columns={"use1": "text1", "use2": "text2"})
    rows["annotator"], rows["comment"] = to_name(rows.annotator), rows.comment.str.strip()
    rows["value"] = to_number(rows.judgment.str.normalize("NFKC"))  # a CJK keyboard's wide digits
    off_scale = ~is_blank(rows.judgment) & ~rows.value.isin(range(5))
    reject(rows, off_scale, "judgment {judgment!r} is not 0, 1, 2, 3 or 4", problems)
    reject(rows, rows.annotator == "", "the annotator's name is missing", problems)
    _find_uses(rows, corpus.uses, problems)
    rows = _each_once(rows[rows.usable], problems)
    _report_empty(rows, problems)
    _report_other_names(rows, problems)
    joined = _joined(corpus, rows) if len(rows) else corpus
    return replace(joined, problems=sorted(set(problems)), files=[*corpus.files, *files])


def _read_sheets(file: File, problems: list[Problem]) -> list[Sheet]:
    sheets = read_sheets(file, LAYOUT, problems)
    for sheet in sheets:
        for name, cells in sheet.columns.items():
            if name not in COLUMNS and any(cells):
                message = f"column {sheet.titles[name]!r} is not read"
                problems.append(Problem(sheet.name, sheet.header.line, message, "warning"))
    if file.name.endswith(".xlsx") and zipfile.is_zipfile(content := io.BytesIO(file.read())):
        parts = zipfile.ZipFile(content).namelist()
        if any(part.startswith("xl/comments") for part in parts):
            message = "notes on cells are not read; only the comment column is"
            problems.append(Problem(str(file), 1, message, "warning"))
    return sheets


def _find_uses(rows: pd.DataFrame, uses: pd.DataFrame, problems: list[Problem]) -> None:
    """Set ``use1`` and ``use2`` by the codes, and see that the row shows just those uses."""
    codes = rows.wickit_code.str.strip().str.lower().str.extract(r"^(\w+)-(\w+)$").fillna("")
    known = pd.Series(use_codes(uses))
    asked = uses[known.isin(codes.to_numpy().ravel())]
    parts = map(shown, asked.context, asked.start, asked.end, strict=True)
    texts = dict(zip(asked.index, (_letters("".join(each)) for each in parts), strict=True))
    all_texts = set(texts.values())
    # Uses of two languages or splits may have one lemma and identifier.
    uses_of_code = asked.groupby(known).groups
    for side, column in (("1", 0), ("2", 1)):
        found, likeness = np.full(len(rows), -1), np.zeros(len(rows))
        for row, (code, cell) in enumerate(zip(codes[column], rows[f"text{side}"], strict=True)):
            for use in uses_of_code.get(code, []):
                if (fit := _likeness(_letters(cell), texts[use], all_texts)) >= likeness[row]:
                    found[row], likeness[row] = use, fit
        rows[f"use{side}"] = found
        message = (
            "code {wickit_code!r} is of no use in the data; give the uses that `suggest` was "
            "given, with their lemmas and identifiers unchanged"
        )
        reject(rows, found < 0, message, problems)
        message = f"use {side} is not the sentence that its code stands for"
        advice = "; were only some columns sorted, or have the uses changed?"
        reject(rows, likeness < LEAST_LIKENESS, message + advice, problems)
        message = f"use {side} differs a little from the data's, and is taken for it"
        problems += problems_at(rows[rows.usable & (likeness < 1)], message, "warning")
    rows[["low", "high"]] = np.sort(rows[["use1", "use2"]].to_numpy(), axis=1)


def _letters(text: str) -> str:
    """Saving may change spaces, quotation marks and the form of accents, but not these."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFC", text))


def _likeness(text: str, expected: str, all_texts: set[str]) -> float:
    if text == expected or text in all_texts:
        return float(text == expected)
    return SequenceMatcher(None, text, expected, autojunk=False).ratio()


def _each_once(rows: pd.DataFrame, problems: list[Problem]) -> pd.DataFrame:
    """Nobody gets a pair twice, so a repeat comes from two copies of a workbook."""
    key = ["annotator", "low", "high"]
    rows = rows.iloc[np.lexsort([rows.comment == "", rows.value.isna()])]  # the fullest first
    first = rows.groupby(key)[["value", "file", "line"]].transform("first")
    again = rows.join(first.add_prefix("first_"))[rows.duplicated(key) & rows.value.notna()]
    differs = again.value != again.first_value
    message = (
        "{annotator!r} judged this pair {value:.0f} here and {first_value:.0f} at "
        "{first_file}:{first_line}; keep one version, or correct the annotator column"
    )
    problems += problems_at(again[differs], message)
    message = "repeats judgments of {first_file}, which count once"
    problems += problems_at(again[~differs].drop_duplicates("file"), message, "warning")
    return rows.drop_duplicates(key).sort_index()


def _report_empty(rows: pd.DataFrame, problems: list[Problem]) -> None:
    empty = rows[rows.value.isna()]
    for _, left in empty.groupby("file"):
        message = f"no judgment yet in {counted(len(left), 'row')}, from this one on"
        problems += problems_at(left[:1], message, "warning")
    message = "the row has a comment and no judgment: {comment!r}"
    problems += problems_at(empty[empty.comment != ""], message, "warning")


def _report_other_names(rows: pd.DataFrame, problems: list[Problem]) -> None:
    """A slip in a name would split one person in two without a word."""
    usual = rows.groupby("file").annotator.transform(lambda names: names.mode()[0])
    others = rows.assign(usual=usual)[rows.annotator != usual]
    message = "annotator {annotator!r} counts as another person than this sheet's {usual!r}"
    problems += problems_at(others.drop_duplicates(["file", "annotator"]), message, "warning")


def _joined(corpus: Corpus, rows: pd.DataFrame) -> Corpus:
    """A pair that the corpus has already gets the judgments, and the others are added."""
    rows = rows.sort_values(["low", "high", "annotator"])
    size = len(corpus.uses)
    old = pd.Series(np.sort(corpus.pairs[["use1", "use2"]].to_numpy(), axis=1) @ [size, 1])
    keys = rows.low * size + rows.high
    fresh = rows[~keys.isin(old) & ~keys.duplicated()]
    added = with_only(corpus, fresh[["low", "high"]].to_numpy()).pairs
    added = added.assign(file=fresh.file.to_numpy(), line=fresh.line.to_numpy())
    pairs = pd.concat([corpus.pairs, added], ignore_index=True) if corpus.paired else added
    pairs = pairs.fillna({name: "" for name in pairs if name.startswith(CARRIED)})
    every = pd.concat([old, keys[fresh.index]], ignore_index=True).drop_duplicates()
    rows = rows.assign(pair=every.index[pd.Index(every).get_indexer(keys)], judgment=rows.value)

    filled = rows[rows.value.notna()]
    # A rating that came without its judgments counts as one of them.
    stated = pairs.rating.drop(corpus.judgments.pair).dropna()
    stated = stated[stated.index.isin(filled.pair)]
    unnamed = {"pair": stated.index, "annotator": "", "judgment": stated.array, "comment": ""}
    parts = (corpus.judgments, pd.DataFrame(unnamed), filled[list(JUDGMENT_COLUMNS)])
    judgments = pd.concat([part.astype(JUDGMENT_COLUMNS) for part in parts], ignore_index=True)
    labels, judged = derive_labels(judgments, len(pairs)), filled.pair.unique()
    pairs.loc[judged, list(labels)] = labels.loc[judged]
    handed_out = rows[["pair", "annotator"]].reset_index(drop=True)
    return replace(corpus, pairs=pairs, judgments=judgments, handed_out=handed_out, paired=True)
