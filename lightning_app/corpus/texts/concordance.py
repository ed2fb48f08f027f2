"""From texts to a plain table of uses."""

import heapq
import logging
import random
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import batched, islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from lightning_app import outputs
from lightning_app.corpus.dates import YEAR
from lightning_app.corpus.formats.plain.markup import without_marks
from lightning_app.corpus.formats.plain.titles import Columns, parse_columns
from lightning_app.corpus.languages import UNKNOWN, checked_language, language_code
from lightning_app.corpus.periods import periods
from lightning_app.corpus.tabular.files import File
from lightning_app.corpus.tabular.writing import check_table_name, write_in_parts
from lightning_app.corpus.texts.finder import Finder, Hit
from lightning_app.corpus.texts.sources import Paragraph, Sources, Texts
from lightning_app.corpus.texts.word_list import Words, read_words
from lightning_app.corpus.words.dictionary import UNSPACED, dictionary_code, guess_language
from lightning_app.errors import WickitError
from lightning_app.wording import listed

REACH = 400  # characters on each side of a target, for text whose sentences have no end
ROWS_AT_ONCE = 20_000
log = logging.getLogger(__name__)


class Line(NamedTuple):
    """A row of a concordance. `formulas.is_our_output` knows the table by these columns."""

    lemma: str
    context: str
    span: str
    language: str
    grouping: str
    date: str
    source: str


def concordance(
    texts: Texts,
    words: Words,
    language: str | None = None,
    uses: int | None = None,
    seed: int = 0,
    columns: Columns | None = None,
) -> pd.DataFrame:
    """Return a row for each use of the headwords: its sentence, span, grouping, date and source.

    Args:
        texts: Files, folders, zip or gzip archives, or a table with a column of text.
        words: The headwords, or a file of them.
        language: Of the texts. It is guessed if it is not given.
        uses: Take a sample of so many for each word and period.
        seed: For that sample.
        columns: A table's titles for ``context`` (the text), ``grouping`` and ``date``.
    """
    sources = Sources(texts, parse_columns(columns), _paths(words))
    return as_table(_lines(sources, read_words(words), language, uses, seed))


def write_concordance(
    texts: Texts,
    words: Words,
    out: str | Path,
    language: str | None = None,
    uses: int | None = None,
    seed: int = 0,
    columns: Columns | None = None,
    force: bool = False,
) -> int:
    """Write that table without holding it in memory. Return the number of its rows."""
    out, headwords = Path(out), read_words(words)
    sources = Sources(texts, parse_columns(columns), [*_paths(words), out])
    check_table_name(out, [*sources.files, *map(File, _paths(words))], force=force)
    lines = _lines(sources, headwords, language, uses, seed)
    count = write_in_parts(map(as_table, batched(lines, ROWS_AT_ONCE, strict=False)), out)
    outputs.remember(out)
    return count


def as_table(lines: Iterable[Line]) -> pd.DataFrame:
    return pd.DataFrame(list(lines), columns=Line._fields, dtype="str")


def language_of(sources: Sources, given: str | None) -> str:
    if given:
        language = checked_language(given)
    else:
        opening = [paragraph.text for paragraph in islice(sources, 50)]
        language = guess_language(opening) or UNKNOWN
        if language == UNKNOWN and not UNSPACED.search("".join(opening)):
            raise WickitError("the texts' language is not clear; name it with --language")
        if language != UNKNOWN:
            log.info("The texts are taken to be in %s; --language names another", language.title())
    if not dictionary_code(language):
        log.warning("Warning: the language's forms are not known, so words are found as written")
    return language


def find_lines(
    paragraphs: Iterable[Paragraph], find: Callable[[str], list[Hit]], language: str
) -> Iterator[Line]:
    """Each use in its sentence, with the line on which that starts."""
    from sentencex import segment

    code = language_code(language) or "en"
    for text, number, (name, grouping, date) in paragraphs:
        for raw in segment(code, without_marks(unicodedata.normalize("NFC", text))):
            sentence = " ".join(raw.replace("\xad", "").split())
            source = f"{name}:{number}"
            number += raw.count("\n")
            for lemma, start, end in find(sentence):
                left, right = 0, len(sentence)
                if start > REACH:
                    left = sentence.find(" ", start - REACH, start) + 1 or start - REACH
                if right - end > REACH:
                    space = sentence.rfind(" ", end, end + REACH)
                    right = space if space > 0 else end + REACH
                span = f"{start - left}:{end - left}"
                yield Line(lemma, sentence[left:right], span, language, grouping, date, source)


def sample_lines(lines: Iterable[Line], count: int, seed: int) -> list[Line]:
    """So many of each word and period, each word's in a random order.

    Each use draws a lot, and the highest win. Periods that come from dates are known only at the
    end, so until then each year keeps its own winners.
    """
    lots: dict[str, random.Random] = {}
    best: dict[tuple[str, str], list[tuple[float, Line]]] = defaultdict(list)
    for line in lines:
        if line.lemma not in lots:  # so that a word's sample does not depend on the other words
            lots[line.lemma] = random.Random(f"{seed} {line.lemma}")
        year = None if line.grouping else YEAR.search(line.date)
        kept = best[line.lemma, line.grouping or (year[0] if year else line.date)]
        entry = (lots[line.lemma].random(), line)
        (heapq.heappush if len(kept) < count else heapq.heappushpop)(kept, entry)
    drawn = sorted((line.lemma, -lot, line) for kept in best.values() for lot, line in kept)
    table = as_table(line for *_, line in drawn)
    if table.empty:
        return []
    place = table.groupby([table.lemma, periods(table).cat.codes]).cumcount()
    return [line for (*_, line), won in zip(drawn, place < count, strict=True) if won]


def _paths(words: Words) -> list[Path]:
    return [Path(words).expanduser()] if isinstance(words, str | Path) else []


def _lines(
    sources: Sources, headwords: list[str], language: str | None, uses: int | None, seed: int
) -> Iterator[Line]:
    if uses is not None and uses < 1:
        raise WickitError(f"uses must be 1 or more, and is {uses}")
    language = language_of(sources, language)
    lines = find_lines(sources, Finder(headwords, language), language)
    counts: Counter[str] = Counter()
    for line in sample_lines(lines, uses, seed) if uses else lines:
        counts[line.lemma] += 1
        yield line
    if not counts:
        raise WickitError(f"the texts have no use of {listed(headwords)}")
    if missing := [word for word in headwords if word not in counts]:
        log.warning("Warning: the texts have no use of %s", listed(missing))
