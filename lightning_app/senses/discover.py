"""Ranking a whole vocabulary by how much its words' meanings differ between two corpora."""

import logging
import zlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from lightning_app.corpus.formats.plain.titles import Columns, parse_columns
from lightning_app.corpus.read import read_corpus
from lightning_app.corpus.texts.concordance import as_table, find_lines, language_of, sample_lines
from lightning_app.corpus.texts.neighbours import Neighbours
from lightning_app.corpus.texts.sources import Paragraph, Sources, Texts
from lightning_app.corpus.texts.vocabulary import FEWEST_USES, Vocabulary
from lightning_app.errors import WickitError
from lightning_app.inference.model import Model
from lightning_app.metrics.change import (
    LEVEL,
    q_values,
    separation,
    separation_p_value,
    sure_association,
)
from lightning_app.senses import repeats
from lightning_app.senses.induce import induce_senses
from lightning_app.senses.result import Senses
from lightning_app.senses.scale import Scale
from lightning_app.senses.vectors import WordVectors
from lightning_app.wording import counted

VOCABULARY, TOP = 1000, 30
# Each round: the uses taken from each corpus, and the part of the words that is still running.
ROUNDS = [(10, 1.0), (24, 0.3), (60, 0.08)]
# Neighbours also change with style and topic, so they mostly order the words that the model cannot.
COLLOCATION_WEIGHT = 0.25
GROUPINGS = ["texts 1", "texts 2"]
log = logging.getLogger(__name__)


@dataclass
class Discovery:
    """Every word in `ranking`, the most changed first, and the top words' `senses`."""

    ranking: pd.DataFrame
    senses: Senses


def discover(
    texts1: Texts,
    texts2: Texts,
    model: Model | str | Path | None = None,
    language: str | None = None,
    vocabulary: int = VOCABULARY,
    top: int = TOP,
    seed: int = 0,
    devices: int = 1,
    columns: Columns | None = None,
) -> Discovery:
    """Rank the words that both corpora have by their change in meaning.

    Args:
        texts1: The earlier texts, as `concordance` takes them.
        texts2: The later ones.
        model: A model, its folder or a shipped model's name.
        language: Of the texts. It is guessed if it is not given.
        vocabulary: How many of the commonest content words to rank.
        top: For how many of them to find senses.
        seed: For samples and permutations.
        devices: How many GPUs or processes share the encoding.
        columns: A table's title for ``context``, the text.
    """
    if min(vocabulary, top) < 1:
        raise WickitError("vocabulary and top must be 1 or more")
    corpora = [Sources(texts, parse_columns(columns)) for texts in (texts1, texts2)]
    if both := set(corpora[0].files) & set(corpora[1].files):
        raise WickitError(f"{min(map(str, both))} is in both corpora")
    language = language_of(corpora[0], language)
    scale = Scale(model := Model.given(model, language))
    words = Vocabulary(corpora, language, vocabulary)
    uses, collocation = _sample(corpora, words, language, seed)
    log.info("Ranking %s", counted(uses.lemma.nunique(), "word"))
    ranking = _Race(uses, model, scale, seed, devices).run(top, collocation)
    ranking[["count1", "count2"]] = [words.counts[lemma] for lemma in ranking.lemma]
    shown = pd.concat(uses[uses.lemma == lemma] for lemma in ranking.lemma[:top])
    corpus = read_corpus(shown.drop(columns=["start", "end", "place", "date"]))
    senses = induce_senses(corpus, model, seed=seed, devices=devices)
    senses.picked_from = len(ranking)
    return Discovery(ranking, senses)


def _sample(
    corpora: list[Sources], words: Vocabulary, language: str, seed: int
) -> tuple[pd.DataFrame, dict[str, float]]:
    """The uses that any round may take, and how far each word's neighbours differ.

    The uses have no repeats, and ``place`` is the order to take them in.
    """

    def paragraphs(sources: Sources, grouping: str) -> Iterator[Paragraph]:
        """They lose their dates, by which the two corpora could be put in another order."""
        return (x._replace(origin=x.origin._replace(grouping=grouping, date="")) for x in sources)

    lines = find_lines(
        chain(*map(paragraphs, corpora, GROUPINGS, strict=True)), words.find, language
    )
    most, neighbours = ROUNDS[-1][0], Neighbours()
    uses = as_table(sample_lines(neighbours.noting(lines), 2 * most, seed))
    if not uses.empty:
        uses[["start", "end"]] = uses.span.str.split(":", expand=True).astype(int)
        around = pd.Series(repeats.words_around(uses))
        uses = uses[~uses[["lemma", "grouping"]].assign(around=around).duplicated()]
        sizes = pd.crosstab(uses.lemma, uses.grouping).reindex(columns=GROUPINGS, fill_value=0)
        uses = uses[uses.lemma.map(sizes.min(axis=1)) >= FEWEST_USES]
    if uses.empty:
        raise WickitError(f"no content word has {FEWEST_USES} different uses in each corpus")
    uses = uses.assign(place=uses.groupby(["lemma", "grouping"]).cumcount())
    collocation = {
        lemma: sum(map(sure_association, neighbours.counts(lemma, GROUPINGS))) / 2
        for lemma in uses.lemma.unique()
    }
    return uses[uses.place < most].reset_index(drop=True), collocation


class _Race:
    """A few uses of every word are encoded, and more only of those that may end at the top."""

    def __init__(
        self, uses: pd.DataFrame, model: Model, scale: Scale, seed: int, devices: int
    ) -> None:
        self.uses = uses.assign(identifier=uses.source)
        self.model, self.scale, self.seed, self.devices = model, scale, seed, devices
        self.separations: dict[str, float] = {}
        self.samples: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        self.rows: dict[str, dict[str, object]] = {}  # kept, as p-values take time

    def run(self, top: int, collocation: dict[str, float]) -> pd.DataFrame:
        running = ranked = sorted(set(self.uses.lemma))
        for count, part in ROUNDS:
            running = ranked[: max(round(part * len(ranked)), top)]
            self._measure(running, count)
            ranked = sorted(ranked, key=lambda lemma: -self.separations[lemma])
        # A word with a small sample may come to stand among the top: by its collocations, or as
        # leaders fall back.
        finished = set(running)
        while late := set((table := self._ranking(collocation)).lemma[:top]) - finished:
            self._measure(late, ROUNDS[-1][0])
            finished.update(late)
        return table

    def _measure(self, lemmas: Collection[str], count: int) -> None:
        """Score these by so many uses from each corpus."""
        uses = self.uses[self.uses.lemma.isin(lemmas) & (self.uses.place < count)]
        stored, rows = self.model.embed(uses, self.devices)
        in_first = (uses.grouping == GROUPINGS[0]).to_numpy()
        for lemma, places in uses.groupby("lemma").indices.items():
            vectors = WordVectors(stored, rows[places])[:]
            relatedness = self.scale.relatedness(vectors @ vectors.T)
            self.samples[lemma] = relatedness, in_first[places]
            self.separations[lemma] = float(separation(*self.samples[lemma]))
            self.rows.pop(lemma, None)

    def _row(self, lemma: str) -> dict[str, object]:
        relatedness, in_first = self.samples[lemma]
        random = np.random.default_rng([self.seed, zlib.crc32(lemma.encode())])
        p_value = separation_p_value(relatedness, in_first, random)
        return {
            "lemma": lemma,
            # Scores decide where a word stops, so each round is one more chance to look changed.
            "p_value": min(len(ROUNDS) * p_value, 1.0),
            "separation": self.separations[lemma],
            "uses1": int(in_first.sum()),
            "uses2": int((~in_first).sum()),
        }

    def _ranking(self, collocation: dict[str, float]) -> pd.DataFrame:
        self.rows |= {lemma: self._row(lemma) for lemma in self.samples.keys() - self.rows}
        table = pd.DataFrame(list(self.rows.values()))
        table.insert(2, "q_value", q_values(table.p_value.to_numpy()))
        table.insert(4, "collocation", table.lemma.map(collocation))
        beyond_chance = table.separation.where(table.q_value <= LEVEL, 0)
        table.insert(1, "score", beyond_chance + COLLOCATION_WEIGHT * table.collocation)
        order = ["score", "separation", "lemma"]
        return table.sort_values(order, ascending=[False, False, True], ignore_index=True)
