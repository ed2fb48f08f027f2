"""The shared task's two measures. Each is NaN where it is undefined."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def confusion(gold: ArrayLike, predicted: ArrayLike) -> np.ndarray:
    """Count the pairs of ratings from 1 to 4: a row a gold rating, a column a predicted one."""
    cells = (np.asarray(gold, dtype=int) - 1) * 4 + np.asarray(predicted, dtype=int) - 1
    return np.bincount(cells, minlength=16).reshape(4, 4)


def ordinal_alpha(gold: ArrayLike, predicted: ArrayLike) -> float:
    """Krippendorff's ordinal α, with gold and prediction as the two coders."""
    counts = confusion(gold, predicted)
    return float(coincidence_alpha(counts + counts.T))


def coincidence_alpha(coincidences: np.ndarray) -> np.ndarray:
    """Ordinal α of a coincidence matrix, or of each in a stack: [..., 4, 4].

    α = 1 - observed / expected squared distance, where a rating's place on the scale is its
    mid-rank among all the ratings given.
    """
    totals = coincidences.sum(axis=-1, dtype=float)
    ranks = totals.cumsum(axis=-1) - totals / 2
    distances = (ranks[..., :, None] - ranks[..., None, :]) ** 2
    observed = (totals.sum(axis=-1) - 1) * (coincidences * distances).sum(axis=(-2, -1))
    expected = np.einsum("...i,...ij,...j", totals, distances, totals)
    return 1 - observed / np.where(expected > 0, expected, np.nan)


def spearman_rho(gold: ArrayLike, predicted: ArrayLike) -> float:
    """Spearman's ρ, with tied values at their mean rank."""
    if len(np.unique(gold)) < 2 or len(np.unique(predicted)) < 2:
        return float("nan")
    # Importing scipy.stats would double the time of `score`.
    return float(np.corrcoef([pd.Series(values).rank() for values in (gold, predicted)])[0, 1])
