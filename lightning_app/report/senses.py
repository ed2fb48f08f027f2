"""The page that shows senses."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lightning_app import atomic
from lightning_app.corpus.periods import periods
from lightning_app.corpus.spans import snippet
from lightning_app.corpus.tabular.writing import write_table
from lightning_app.report.graphs import agreement, usage_graph
from lightning_app.report.page import write_page
from lightning_app.senses.describe import Description
from lightning_app.senses.discover import Discovery
from lightning_app.senses.result import Senses
from lightning_app.senses.word import WordSenses
from lightning_app.study.release import Release

MOST_SHOWN = 400  # uses on a word's map, so that a large corpus still gives a page that opens
BORDERLINE = 3
MOST_PERIODS = 8


def save_senses(senses: Senses | Discovery, folder: str | Path) -> None:
    """Write all that `wickit senses` or `wickit discover` does to a new folder."""
    with atomic.new_folder(Path(folder)) as draft:
        scores = {}
        if isinstance(senses, Discovery):
            write_table(senses.ranking, draft / "ranking.tsv")
            scores, senses = senses.ranking.set_index("lemma").score.to_dict(), senses.senses
        senses.write(draft)
        (release := Release(senses)).write(draft)
        write_sense_report(release, draft / "report.html", scores)


def write_sense_report(release: Release, path: Path, scores: dict[str, float]) -> None:
    senses, uses = release.senses, release.senses.corpus.uses
    # A bar should stand for about ten uses or more.
    period = periods(uses, int(np.clip(len(uses) // len(senses.words) // 10, 2, MOST_PERIODS)))
    changes = dict(list(senses.change.groupby(["language", "lemma"])))
    words = []
    for word, descriptions in zip(senses.words, senses.descriptions, strict=True):
        rows = changes.get((word.language, word.lemma), senses.change[:0]).to_dict("records")
        words.append(
            _word(word, descriptions, release, period)
            | {"changes": [_change(row, word, senses.period) for row in rows]}
            | {"score": scores.get(word.lemma)}
        )
    data: dict[str, Any] = {"words": words, "periods": list(period.cat.categories)}
    data["given"] = senses.given
    data["ordered"] = bool(period.cat.ordered)
    data["agreement"] = agreement(release) if release.words else None
    write_page("senses", data, path, "graphs")


def _change(row: dict[str, Any], word: WordSenses, period: pd.Series) -> dict[str, Any]:
    """Each claim comes with its counts, as a gained sense may have had a stray use before."""
    claims = []
    for kind in ("gained", "lost"):
        cell = row[kind]
        for number, name in enumerate(word.names if cell else []):
            if f"; {name}; " in f"; {cell}; " or (
                re.fullmatch(r"[\d ]+", cell) and name in cell.split()
            ):
                when = period.iloc[word.rows[word.best == number]]
                claims.append([kind, name, *(int(sum(when == row[f"grouping{n}"])) for n in "12")])
    return row | {"claims": claims}


def _word(
    word: WordSenses, descriptions: list[Description], release: Release, period: pd.Series
) -> dict[str, Any]:
    uses, given = release.senses.corpus.uses, release.senses.given
    typical = [np.array(description.examples, int) for description in descriptions]
    borderline = _borderline(word, typical)
    sample = np.random.default_rng(0).permutation(len(word.best))
    sample = sample[np.argsort(~word.judged[sample], kind="stable")][:MOST_SHOWN]  # judged first
    shown = np.unique(np.concatenate([sample, *typical, *borderline]))
    # The last column is for undated uses.
    counts = np.zeros((len(word.senses), len(period.cat.categories) + 1), dtype=int)
    np.add.at(counts, (word.best, period.cat.codes.to_numpy()[word.rows]), 1)
    plane = _plane(word.vectors[shown])
    x, y = plane.round(3).tolist()
    name = next((name for name, judged in release.words.items() if judged is word), None)
    texts = uses.iloc[word.rows[shown]]
    return {
        "lemma": word.lemma,
        "language": word.language,
        "size": len(word.best),
        "senses": [
            {
                "name": sense.name,
                "definition": sense.definition,
                "new": given and n >= word.given,
                "main": descriptions[n].main,
                "keywords": descriptions[n].keywords,
                "size": int(counts[n].sum()),
                "periods": counts[n, :-1].tolist(),
                "typical": np.searchsorted(shown, typical[n]).tolist(),
                "borderline": np.searchsorted(shown, borderline[n]).tolist(),
            }
            for n, sense in enumerate(word.senses)
        ],
        "x": x,
        "y": y,
        "sense": word.best[shown].tolist(),
        "period": period.cat.codes.to_numpy()[word.rows[shown]].tolist(),
        "graph": usage_graph(release, name, shown, plane.T) if name else None,
        "when": texts.date.mask(texts.date == "", texts.grouping).tolist(),
        "text": list(map(snippet, texts.context, texts.start, texts.end, strict=True)),
    }


def _borderline(word: WordSenses, typical: list[np.ndarray]) -> list[np.ndarray]:
    """For each sense, the uses that come nearest to having another."""
    is_best = np.eye(len(word.senses), dtype=bool)[word.best]
    margin = word.similarity[is_best] - np.where(is_best, -1, word.similarity).max(axis=1)
    distinct = word.original == np.arange(len(word.best))
    found = []
    for sense, examples in enumerate(typical):
        rest = np.setdiff1d(np.flatnonzero((word.best == sense) & distinct), examples)
        found.append(rest[np.argsort(margin[rest], kind="stable")[:BORDERLINE]])
    return found


def _plane(vectors: np.ndarray) -> np.ndarray:
    """The two principal components: [2, uses]."""
    centred = vectors - vectors.mean(axis=0)
    sizes, axes = np.linalg.eigh((centred @ centred.T).astype(float))
    plane = (axes[:, :-3:-1] * np.sqrt(np.abs(sizes[:-3:-1]))).T
    return np.pad(plane, ((0, 2 - len(plane)), (0, 0)))
