"""The page that shows induced senses."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lightning_app import atomic
from lightning_app.corpus.periods import periods
from lightning_app.report.page import snippet, write_page
from lightning_app.senses.result import Senses, WordSenses

MOST_SHOWN = 400  # uses on a word's map, so that a large corpus still gives a page that opens
EXAMPLES, BORDERLINE = 4, 3
MOST_PERIODS = 8


def save_senses(senses: Senses, folder: str | Path) -> None:
    """Write all that `wickit senses` does to a new folder."""
    with atomic.new_folder(Path(folder)) as draft:
        senses.write(draft)
        write_sense_report(senses, draft / "report.html")


def write_sense_report(senses: Senses, path: Path) -> None:
    uses = senses.corpus.uses
    # A bar should stand for about ten uses or more.
    period = periods(uses, int(np.clip(len(uses) // len(senses.words) // 10, 2, MOST_PERIODS)))
    # The overview compares the first period with the last.
    changes = {
        word: rows[rows.grouping1 == rows.grouping1.iloc[0]].iloc[-1].to_dict()
        for word, rows in senses.change.groupby(["language", "lemma"])
    }
    words = [
        _word(word, uses, period) | {"change": changes.get((word.language, word.lemma))}
        for word in senses.words
    ]
    write_page("senses", {"words": words, "periods": list(period.cat.categories)}, path)


def _word(word: WordSenses, uses: pd.DataFrame, period: pd.Series) -> dict[str, Any]:
    count = word.weights.shape[1]
    own = word.similarity[np.arange(len(word.best)), word.best]
    others = np.where(np.eye(count, dtype=bool)[word.best], -np.inf, word.similarity)
    margin = own - others.max(axis=1) if count > 1 else own
    examples = []
    for sense in range(count):
        members = np.flatnonzero(word.best == sense)
        typical = members[np.argsort(-own[members], kind="stable")[:EXAMPLES]]
        rest = np.setdiff1d(members, typical)
        examples.append((typical, rest[np.argsort(margin[rest], kind="stable")[:BORDERLINE]]))
    sample = np.random.default_rng(0).permutation(len(own))[:MOST_SHOWN]
    shown = np.unique(np.concatenate([sample, *(rows for pair in examples for rows in pair)]))
    when = period.cat.codes.to_numpy()[word.rows]
    counts = np.zeros((count, len(period.cat.categories) + 1), dtype=int)  # the last is undated
    np.add.at(counts, (word.best, when), 1)
    x, y = _plane(word.vectors[shown]).round(3).tolist()
    texts = uses.iloc[word.rows[shown]]
    return {
        "lemma": word.lemma,
        "language": word.language,
        "size": len(own),
        "senses": [
            {
                "size": int(counts[sense].sum()),
                "periods": counts[sense, :-1].tolist(),
                "typical": np.searchsorted(shown, typical).tolist(),
                "borderline": np.searchsorted(shown, borderline).tolist(),
            }
            for sense, (typical, borderline) in enumerate(examples)
        ],
        "x": x,
        "y": y,
        "sense": word.best[shown].tolist(),
        "when": texts.date.mask(texts.date == "", texts.grouping).tolist(),
        "text": list(map(snippet, *(texts[name].tolist() for name in ("context", "start", "end")))),
    }


def _plane(vectors: np.ndarray) -> np.ndarray:
    """The two principal components: [2, uses]."""
    centred = vectors - vectors.mean(axis=0)
    sizes, axes = np.linalg.eigh((centred @ centred.T).astype(float))
    plane = (axes[:, :-3:-1] * np.sqrt(np.abs(sizes[:-3:-1]))).T
    return np.pad(plane, ((0, 2 - len(plane)), (0, 0)))
