"""The word-in-context sets with yes-or-no labels, as released: WiC, XL-WiC, MCL-WiC and AM2iCo."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lightning_app.corpus.languages import UNKNOWN, language_name
from lightning_app.corpus.problems import Problem, raise_errors, reject
from lightning_app.corpus.spans import check_spans, parse_span
from lightning_app.corpus.tables import Corpus
from lightning_app.corpus.tabular.cells import to_name, to_same_sense
from lightning_app.corpus.tabular.files import File
from lightning_app.errors import WickitError

SPLITS = {"train": "train", "training": "train", "dev": "dev", "valid": "dev", "test": "test"}
# As in dev.en-zh.data, de_valid.txt, train_en.txt, and the folders german_de and de.
CODE_IN_FILE = re.compile(r"(?:^|[._])([a-z]{2})(?:-([a-z]{2}))?[._]")
CODE_IN_FOLDER = re.compile(r"(?:[a-z]+_)?([a-z]{2})")
MARKED = re.compile(r"(.*?) ?<word>(.*?)</word>(.*)")


class Side(NamedTuple):
    lemma: str
    context: str
    span: str


class Row(NamedTuple):
    line: int
    first: Side
    second: Side
    label: str = ""
    identifier: str = ""


@dataclass
class Release:
    """A file of pairs, and the file of their labels if those are kept apart."""

    file: File
    gold: File | None
    rows: Callable[[Release, list[Problem]], Iterator[Row]]

    @property
    def split(self) -> str:
        words = [*re.split(r"[._ -]", self.file.name), self.file.parts[-2].lower()]
        return next((SPLITS[word] for word in words if word in SPLITS), "")

    @property
    def languages(self) -> tuple[str, str]:
        """Of the first use and of the second. Only the names of files and folders tell them."""
        if self.rows is _wic_rows:
            return "english", "english"
        if named := CODE_IN_FILE.search(self.file.name):
            codes = named[1], named[2] or named[1]
        else:
            folder = CODE_IN_FOLDER.fullmatch(self.file.parts[-2].lower())
            codes = (folder[1] if folder else "",) * 2
        first, second = map(language_name, codes)
        return first, "english" if self.rows is _am2ico_rows else second


# What each set's files start with.
OPENINGS = {
    "wic": r"[^\t\n]+\t\w+\t\d+-\d+\t",
    "xl_wic": r"[^\t\n]+\t\w+(\t\d+){4}\t",
    "mcl_wic": r'\[\s*\{[^}]*"sentence1"',
    "am2ico": r"context1\tcontext2\tlabel\s+[^\t]*<word>",
}


def find_releases(files: list[File]) -> list[Release]:
    readers = {
        "wic": _wic_rows,
        "xl_wic": _xl_wic_rows,
        "mcl_wic": _mcl_wic_rows,
        "am2ico": _am2ico_rows,
    }
    releases = []
    for file in files:
        if file.name.endswith((".txt", ".data", ".tsv")):
            opening = file.opening().lstrip()
            for name, pattern in OPENINGS.items():
                if re.match(pattern, opening):
                    releases.append(Release(file, _gold_beside(file), readers[name]))
    return releases


def _gold_beside(file: File) -> File | None:
    name = re.sub(r"(?<=[._])data(?=(\.txt)?$)", "gold", file.member or file.path.name)
    gold = replace(file, member=name) if file.member else File(file.path.with_name(name))
    return gold if gold != file and gold.exists() else None


def read(release: Release) -> Corpus:
    problems: list[Problem] = []
    rows = list(release.rows(release, problems))
    if not rows:
        raise_errors(problems)
        raise WickitError(f"{release.file}: there are no pairs")
    common = {"split": release.split, "file": str(release.file), "part": 0, "usable": True}
    first, second = release.languages
    # A pair across languages goes by the one that is not English, as its scores are reported.
    language = second if first == "english" and second != UNKNOWN else first
    stem = f"{language}.{release.file.name.partition('.')[0]}"
    names = [row.identifier or f"{stem}.{row.line}" for row in rows]
    sides = [
        (f"{name}.{number}", row.line, side_language, *side)
        for name, row in zip(names, rows, strict=True)
        for number, side, side_language in ((1, row.first, first), (2, row.second, second))
    ]
    uses = pd.DataFrame(sides, columns=["identifier", "line", "language", *Side._fields])
    uses = uses.astype(dict.fromkeys(["identifier", "language", *Side._fields], "str"))
    uses = check_spans(uses.assign(lemma=to_name(uses.lemma), **common), problems)

    use1 = 2 * np.arange(len(rows))
    english = use1 + (second == "english" != first)
    pairs = pd.DataFrame({"use1": use1, "use2": use1 + 1, "line": uses.line.array[use1]})
    pairs = pairs.assign(lemma=uses.lemma.array[english], language=language, **common)
    for side in "12":
        pairs[f"identifier{side}"] = uses.identifier.array[pairs[f"use{side}"]]
    pairs["label"] = pd.array([row.label for row in rows], dtype="str")
    pairs["same_sense"], valid = to_same_sense(pairs.label)
    reject(pairs, ~valid, "label {label!r} is not T, F, 1 or 0", problems)
    pairs["usable"] &= uses.usable.to_numpy().reshape(-1, 2).all(axis=1)
    files = [release.file, *([release.gold] if release.gold else [])]
    return Corpus(uses, pairs, Corpus.empty().judgments, problems, files, yes_or_no=True)


def _cells(
    release: Release, widths: tuple[int, ...], problems: list[Problem]
) -> Iterator[tuple[int, list[str], str]]:
    """Each line's number and cells, with its line of the gold file."""
    texts = enumerate(re.split(r"\r\n?|\n", release.file.text()), start=1)
    lines = [(line, text.rstrip("\t").split("\t")) for line, text in texts if text.strip()]
    labels = release.gold.text().split() if release.gold else [""] * len(lines)
    if len(labels) != len(lines):
        raise WickitError(f"{release.gold}: has {len(labels):,} labels for {len(lines):,} pairs")
    for (line, cells), label in zip(lines, labels, strict=True):
        if len(cells) in widths:
            yield line, cells, label
        else:
            message = f"the row has {len(cells)} cells, and this set has {widths[-1]}"
            problems.append(Problem(str(release.file), line, message))


def _wic_rows(release: Release, problems: list[Problem]) -> Iterator[Row]:
    for line, (lemma, _, places, *contexts), label in _cells(release, (5,), problems):
        sides = [
            Side(lemma, context, _span_of_word(context, number))
            for context, number in zip(contexts, places.partition("-")[::2], strict=True)
        ]
        yield Row(line, sides[0], sides[1], label)


def _xl_wic_rows(release: Release, problems: list[Problem]) -> Iterator[Row]:
    by_word = release.languages[0] == "persian"  # its files give a word's number as the start
    for line, cells, label in _cells(release, (8, 9), problems):
        lemma, _, start1, end1, start2, end2, context1, context2, label = [*cells, label][:9]
        sides = [(context1, start1, end1), (context2, start2, end2)]
        spans = [_span_of_word(*side) if by_word else "{1}:{2}".format(*side) for side in sides]
        yield Row(line, Side(lemma, context1, spans[0]), Side(lemma, context2, spans[1]), label)


def _span_of_word(context: str, number: str, end: str = "") -> str:
    """Words count from 0. With an end, the target has as many characters as the two are apart."""
    words = {str(n): word.span() for n, word in enumerate(re.finditer(r"\S+", context))}
    if number not in words:
        return f"word {number}"
    start, stop = words[number]
    return f"{start}:{start + int(end) - int(number) if end.isdecimal() else stop}"


def _am2ico_rows(release: Release, problems: list[Problem]) -> Iterator[Row]:
    for line, (*contexts, label), _ in list(_cells(release, (3,), problems))[1:]:
        sides = [
            Side(word, left + word + right, f"{len(left)}:{len(left + word)}")
            for context in contexts
            for left, word, right in MARKED.findall(context)[:1]
        ]
        if len(sides) == 2:
            yield Row(line, sides[0], sides[1], label)
        else:
            problems.append(Problem(str(release.file), line, "a context has no <word>…</word>"))


def _mcl_wic_rows(release: Release, problems: list[Problem]) -> Iterator[Row]:
    labels = {
        record.get("id"): str(record.get("tag", ""))
        for _, record in (_records(release.gold) if release.gold else [])
    }
    across = len(set(release.languages)) > 1
    for line, record in _records(release.file):
        try:
            first, second = (_mcl_wic_side(record, number) for number in "12")
            name = str(record["id"])
        except KeyError as error:
            problems.append(Problem(str(release.file), line, f"the pair has no {error}"))
            continue
        if across and (span := re.fullmatch(r"(\d+):(\d+)", second.span)):
            # The lemma is the English one, and must not be put into the other sentence.
            second = second._replace(lemma=second.context[int(span[1]) : int(span[2])])
        if release.gold and name not in labels:
            message = f"{name} has no label in {release.gold.name}"
            problems.append(Problem(str(release.file), line, message, "warning"))
        yield Row(line, first, second, labels.get(name, ""), name)


def _mcl_wic_side(record: dict[str, object], number: str) -> Side:
    if ranges := record.get(f"ranges{number}"):
        span = "{}:{}".format(*parse_span(str(ranges), str(record[f"sentence{number}"])))
    else:
        span = f"{record[f'start{number}']}:{record[f'end{number}']}"
    return Side(str(record["lemma"]), str(record[f"sentence{number}"]), span)


def _records(file: File) -> list[tuple[int, dict[str, object]]]:
    """The objects of a JSON array, each with the line of its ``id``."""
    text = file.text()
    try:
        records = [{**record} for record in json.loads(text)]
    except (ValueError, TypeError) as error:
        line = getattr(error, "lineno", 1)
        raise WickitError(f"{file}:{line}: not a JSON array of objects") from error
    lines = [n for n, line in enumerate(text.split("\n"), start=1) if '"id"' in line]
    return list(zip(lines if len(lines) == len(records) else [1] * len(records), records))  # noqa: B905
