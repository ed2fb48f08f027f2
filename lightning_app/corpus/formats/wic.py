"""Word-in-context sets with yes-or-no labels, as extra training pairs."""

import json
import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from lightning_app.corpus.checks import check_spans
from lightning_app.corpus.files import File
from lightning_app.corpus.problems import Problem, summary
from lightning_app.corpus.tables import PAIR_COLUMNS, USE_COLUMNS, Corpus
from lightning_app.errors import WickitError

EXTRA = "extra"  # their split
RATINGS = {"T": 4.0, "1": 4.0, "F": 1.0, "0": 1.0}
# Few of these pairs share a lemma, so this many stand for one when batches are drawn.
GROUP = 24
WORD = re.compile(r"(.*?) ?<word>(.*?)</word>(.*)")
log = logging.getLogger(__name__)

Side = tuple[str, str, str]  # lemma, context and span
Row = tuple[int, Side, Side, str]  # with its line and its label


def with_extra(corpus: Corpus, paths: list[Path]) -> Corpus:
    """Add each file as a language of its own, so that its pairs are ranked among themselves."""
    for number, path in enumerate(paths, start=1):
        uses, pairs = _read(path, f"extra {number}")
        pairs[["use1", "use2"]] += len(corpus.uses)
        uses, pairs = (
            pd.concat([ours, theirs], ignore_index=True)
            for ours, theirs in ((corpus.uses, uses), (corpus.pairs, pairs))
        )
        corpus = replace(corpus, uses=uses, pairs=pairs)
    return corpus


def _read(path: Path, language: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows: list[Row] = []
    ratings = []
    try:
        for row in _rows(path):
            ratings.append(RATINGS[row[-1].strip()])
            rows.append(row)
    except (ValueError, KeyError, IndexError, TypeError) as error:
        sets = "WiC, XL-WiC, MCL-WiC or AM2iCo, as released"
        line = rows[-1][0] + 1 if rows else 1
        raise WickitError(f"{path}:{line}: not a labelled file of {sets} ({error!r})") from error
    if not rows:
        raise WickitError(f"{path}: there are no pairs")
    common = {"language": language, "split": EXTRA, "file": str(path)}
    sides = [(line, *side) for line, *both, _ in rows for side in both]
    uses = pd.DataFrame(sides, columns=["line", "lemma", "context", "span"]).assign(**common)
    problems: list[Problem] = []
    uses = check_spans(uses.assign(usable=True, part=0), problems)
    uses = uses.assign(identifier=f"{path.name}:" + uses.line.astype(str), grouping="", date="")
    first = 2 * np.arange(len(rows))
    pairs = uses.iloc[first].assign(use1=first, use2=first + 1, rating=ratings, disagreement=np.nan)
    pairs = pairs.assign(identifier1=pairs.identifier, identifier2=pairs.identifier)
    pairs["lemma"] = (first // (2 * GROUP)).astype(str)
    if problems:
        log.warning("Warning: left out of training: %s", summary(problems, ""))
    sound = ~pairs.line.isin([problem.line for problem in problems])
    return uses[list(USE_COLUMNS)], pairs.loc[sound, list(PAIR_COLUMNS)].astype(PAIR_COLUMNS)


def _rows(path: Path) -> Iterator[Row]:
    text = File(path).text()
    if path.suffix == ".data":  # MCL-WiC
        gold = {row["id"]: row["tag"] for row in json.loads(File(path.with_suffix(".gold")).text())}
        for line, row in enumerate(json.loads(text), start=1):
            one, two = (
                (row["lemma"], row[f"sentence{n}"], f"{row[f'start{n}']}:{row[f'end{n}']}")
                for n in "12"
            )
            yield line, one, two, gold[row["id"]]
        return
    lines = [(n, line.split("\t")) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    if path.name.endswith(".data.txt"):  # WiC
        labels = File(path.with_name(path.name.replace(".data.", ".gold."))).text().split()
        for (line, (lemma, _, places, *texts)), label in zip(lines, labels, strict=True):
            one, two = (
                (lemma, own, "{}:{}".format(*list(re.finditer(r"\S+", own))[int(place)].span()))
                for own, place in zip(texts, places.split("-"), strict=True)
            )
            yield line, one, two, label
    elif lines and lines[0][1][0] == "context1":  # AM2iCo
        for line, (first, second, label) in lines[1:]:
            yield line, _unmarked(first), _unmarked(second), label
    else:  # XL-WiC
        for line, (lemma, _, a, b, c, d, first, second, label) in lines:
            yield line, (lemma, first, f"{a}:{b}"), (lemma, second, f"{c}:{d}"), label


def _unmarked(context: str) -> Side:
    left, word, right = WORD.findall(context)[0]
    return word, left + word + right, f"{len(left)}:{len(left + word)}"
