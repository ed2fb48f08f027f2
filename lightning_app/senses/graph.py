"""Senses that follow people's judgments: the word usage graphs' correlation clustering."""

import numpy as np
import pandas as pd
from scipy import sparse

from lightning_app.corpus.labels import by_people
from lightning_app.corpus.tables import Corpus

NEUTRAL = 2.5
# All that the model says of one use weighs less than the least that people can say of a pair.
MODEL_WEIGHT = 0.02
RESTARTS, MOST_WORK = 60, 12_000


def edge_weights(corpus: Corpus) -> pd.DataFrame:
    """``use1 use2 weight``: the median of each annotator's median, without zeros, less 2.5."""
    rows = _judged(corpus)
    rows = rows[(rows.judgment > 0) & (rows.use1 != rows.use2)]
    # A plain table does not name annotators, and each of its judgments is another person's.
    person = rows.annotator.where(rows.annotator != "", rows.index.astype(str))
    medians = rows.groupby(["use1", "use2", person]).judgment.median()
    return (medians.groupby(["use1", "use2"]).median() - NEUTRAL).reset_index(name="weight")


def excluded(corpus: Corpus) -> np.ndarray:
    """Whether at least half of each use's judgments are "cannot decide"."""
    rows = _judged(corpus)
    uses, zero = rows[["use1", "use2"]].to_numpy().ravel(), np.repeat(rows.judgment == 0, 2)
    total, zeros = (np.bincount(own, minlength=len(corpus.uses)) for own in (uses, uses[zero]))
    return (total > 0) & (2 * zeros >= total)


def _judged(corpus: Corpus) -> pd.DataFrame:
    rows = corpus.judgments[by_people(corpus.judgments)]
    alone = corpus.pairs.rating.drop(rows.pair).dropna()  # a rating without its judgments
    given = pd.DataFrame({"pair": alone.index, "annotator": "", "judgment": alone.to_numpy()})
    rows = pd.concat([rows, given], ignore_index=True)
    use1, use2 = np.sort(corpus.pairs[["use1", "use2"]].to_numpy()[rows.pair], axis=1).T
    return rows.assign(use1=use1, use2=use2)


def loss(weights: sparse.csr_array, senses: np.ndarray) -> float:
    """The positive weight that is cut, and the negative weight that is kept inside senses."""
    edges = sparse.triu(weights, format="coo")
    inside = senses[edges.row] == senses[edges.col]
    return float(np.abs(edges.data[inside == (edges.data < 0)]).sum())


def follow_judgments(
    weights: sparse.csr_array, affinity: np.ndarray, start: np.ndarray, seed: int = 0
) -> np.ndarray:
    """Search for the senses with the least `loss`, and among those the model's favourite.

    Args:
        weights: People's edge weights, symmetric.
        affinity: The model's.
        start: The model's own senses.
        seed: For the restarts, each of which breaks one sense up.
    """
    both = (MODEL_WEIGHT / len(start)) * affinity.astype(float)
    judged = weights.tocoo()
    both[judged.row, judged.col] = judged.data
    np.fill_diagonal(both, 0)
    random = np.random.default_rng(seed)
    best, gain = _climb(both, start)
    for _ in range(min(RESTARTS, MOST_WORK // len(start) + 2)):
        trial = best.copy()
        broken = np.flatnonzero(best == best[random.integers(len(best))])
        trial[broken] = best.max() + 1 + random.integers(random.integers(2, 9), size=len(broken))
        trial, trial_gain = _climb(both, trial)
        if trial_gain > gain + 1e-12:
            best, gain = trial, trial_gain
    return best


def _climb(weights: np.ndarray, senses: np.ndarray) -> tuple[np.ndarray, float]:
    """Move one use or join two senses, whichever helps, until nothing does."""
    uses = np.arange(len(senses))
    while True:
        senses = np.unique(senses, return_inverse=True)[1]
        members = np.eye(senses.max() + 2)[senses]  # the spare column is a new sense
        pull = weights @ members
        moved = False
        while (gains := pull.max(axis=1) - pull[uses, senses]).max() > 1e-12:
            use = gains.argmax()
            old, senses[use], moved = senses[use], pull[use].argmax(), True
            pull[:, old] -= weights[use]
            pull[:, senses[use]] += weights[use]
        if moved:
            continue
        between = members.T @ pull
        if (joins := np.triu(between, 1)).max() <= 1e-12:
            return senses, float(between.trace())
        kept, gone = np.unravel_index(joins.argmax(), joins.shape)
        senses[senses == gone] = kept
