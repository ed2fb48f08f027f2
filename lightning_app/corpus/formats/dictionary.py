"""A user's dictionary: named senses, each given by a definition, by examples or by both."""

import logging
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import pandas as pd

from lightning_app.corpus.formats.plain import table as plain
from lightning_app.corpus.formats.plain.titles import OTHER, column_names
from lightning_app.corpus.languages import UNKNOWN, is_language, language_name
from lightning_app.corpus.problems import Problem, problems_at, raise_errors, reject, summary
from lightning_app.corpus.tabular.cells import is_blank, to_name
from lightning_app.corpus.tabular.files import File
from lightning_app.corpus.tabular.formulas import is_our_output
from lightning_app.corpus.tabular.sheets import Layout, Sheet, read_sheets, to_frame
from lightning_app.corpus.words.lemmas import spellings
from lightning_app.errors import WickitError
from lightning_app.wording import listed

type DictionaryTable = str | Path | pd.DataFrame
LAYOUT = Layout([["lemma", "sense"]], None, "if consistent", column_names)
SENSE = ["language", "lemma", "sense"]
USE = ["identifier", "context", "start", "end"]
log = logging.getLogger(__name__)


@dataclass
class Dictionary:
    """Both tables name a sense by `SENSE`.

    Attributes:
        senses: With ``definition``, which may be empty, in the order in which they first come.
        examples: With `USE`.
    """

    senses: pd.DataFrame
    examples: pd.DataFrame

    def headword(self, language: str, lemma: str) -> tuple[str, str] | None:
        """The entry for a word: under its very name or else, as ``Bank`` or ``bank-n``, alike."""
        entries = self.senses[["language", "lemma"]].drop_duplicates()
        if language != UNKNOWN:
            entries = entries[entries.language.isin([language, UNKNOWN])]
        found = entries[entries.lemma == lemma]
        if found.empty:
            found = entries[[_alike(lemma, other) for other in entries.lemma.tolist()]]
        if len(found) > 1 and (found.language == language).any():
            found = found[found.language == language]
        if len(found) > 1:
            names = listed([f"{row.lemma} ({row.language})" for row in found.itertuples()])
            raise WickitError(f"{lemma!r} may be any of the dictionary's {names}; name it alike")
        return (found.language.iloc[0], found.lemma.iloc[0]) if len(found) else None


def _alike(one: str, other: str) -> bool:
    """One may have a label that the other lacks. With two labels, they are different words."""
    one, other = one.lower(), other.lower()
    return one == other or one == spellings(other)[0] or other == spellings(one)[0]


def read_dictionary(table: DictionaryTable, language: str = "") -> Dictionary:
    """Read a table with ``lemma sense``. The language is that of rows which name none."""
    problems: list[Problem] = []
    source = table if isinstance(table, pd.DataFrame) else File(Path(table).expanduser())
    if isinstance(source, File) and not source.exists():
        raise WickitError(f"{source}: no such file; a dictionary is one table")
    sheets = read_sheets(source, LAYOUT, problems)
    rows = pd.concat([_rows(sheet, language, problems) for sheet in sheets], ignore_index=True)
    raise_errors(problems)
    rows = rows[rows.usable]
    given = (rows.definition != "") | (rows.start >= 0)
    empty = rows[~given.groupby([rows[name] for name in SENSE]).transform("any")]
    message = "sense {sense!r} of {lemma!r} has neither a definition nor an example with the word"
    raise_errors(problems_at(empty.drop_duplicates(SENSE), message))
    if rows.empty:
        raise WickitError(f"{sheets[0].name}: the dictionary has no senses")
    if problems:
        log.warning("Warning: %s", summary(problems))
    # A sense may have several definitions, as when two were merged.
    definitions = rows.groupby(SENSE, sort=False).definition.agg(
        lambda texts: "; ".join(dict.fromkeys(filter(None, texts)))
    )
    return Dictionary(definitions.reset_index(), rows.loc[rows.start >= 0, [*SENSE, *USE]])


def _rows(sheet: Sheet, language: str, problems: list[Problem]) -> pd.DataFrame:
    """A row without a usable example has a ``start`` of -1."""
    tagged = is_our_output(sheet.header.titles)
    if not {"definition", "context", "keyword"} & set(sheet.columns):
        place = f"{sheet.name}:{sheet.header.line}"
        raise LAYOUT.refusal(place, ["definition or context"], sheet.header.titles)
    unused = [title for name, title in sheet.titles.items() if name.startswith(OTHER) and title]
    if unused and not tagged:
        log.warning("Warning: %s: these columns are not used: %s", sheet.name, listed(unused))
    rows = to_frame([sheet], [*SENSE, "definition"])
    for name in (*SENSE, "definition"):
        rows[name] = to_name(rows[name]).str.replace(r"\s+", " ", regex=True)
    rows["definition"] = rows.definition.mask(is_blank(rows.definition), "")
    known = rows.language.map(is_language).astype(bool)
    reject(rows, ~known, "language {language!r} is not known; give a name or a code", problems)
    rows["language"] = rows.language.map(language_name).replace(UNKNOWN, language or UNKNOWN)
    named = rows.language.mask(rows.language == UNKNOWN).groupby(rows.lemma).transform("first")
    rows["language"] = rows.language.mask(rows.language == UNKNOWN, named).fillna(UNKNOWN)
    reject(rows, rows.lemma == "", "the lemma is empty; repeat it on each row", problems)
    if tagged:
        rows["usable"] &= rows.sense != ""  # a cleared cell leaves the use to the model
    reject(rows, rows.sense == "", "the sense is empty; repeat its name on each row", problems)
    return rows.join(_examples(sheet, rows, problems)).fillna({"start": -1, "end": -1})


def _examples(sheet: Sheet, rows: pd.DataFrame, problems: list[Problem]) -> pd.DataFrame:
    """Their targets are found as in any plain table."""
    texts = sheet.columns.get("context", sheet.columns.get("keyword", [""] * len(rows)))
    kept = rows.usable & ~is_blank(pd.Series(texts, dtype="str"))
    if not kept.any():
        return pd.DataFrame({"identifier": "", "context": "", "start": -1, "end": -1}, rows.index)
    # With a column of definitions, an example that lacks the word is a warning and no error.
    columns = sheet.columns | {name: rows[name].tolist() for name in ("language", "definition")}
    columns = {name: list(compress(cells, kept)) for name, cells in columns.items()}
    titles = {name: title for name, title in sheet.titles.items() if name != "identifier"}
    part = replace(sheet, columns=columns, titles=titles, lines=list(compress(sheet.lines, kept)))
    uses = plain.read_sheet(part, plain.Options(), problems).uses.set_axis(rows.index[kept])
    # A dictionary's identifiers may be those of its senses, so they need not differ.
    uses["identifier"] = columns.get("identifier", "")
    return uses.loc[uses.usable, USE]
