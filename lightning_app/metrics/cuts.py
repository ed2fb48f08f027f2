"""Three cuts that turn a similarity into a rating."""

from itertools import combinations_with_replacement

import numpy as np

from lightning_app.metrics.agreement import coincidence_alpha, ordinal_alpha

Cuts = dict[str, list[float]]
ANY_LANGUAGE = ""
GRID = 50


def apply_cuts(similarity: np.ndarray, cuts: np.ndarray | list[float]) -> np.ndarray:
    """Rate 1 up to and including the lowest cut, and 4 above the highest."""
    return np.searchsorted(np.sort(cuts), similarity) + 1


def fit_cuts(similarity: np.ndarray, gold: np.ndarray) -> list[float]:
    """The organisers' search: one run of Nelder-Mead on 1 - α, from the quarters of the range."""
    from scipy.optimize import minimize

    def loss(cuts: np.ndarray) -> float:
        # α is undefined only where both sides give one and the same rating: nothing to improve.
        return 1 - float(np.nan_to_num(ordinal_alpha(gold, apply_cuts(similarity, cuts)), nan=1))

    start = np.linspace(float(similarity.min()), float(similarity.max()), 5)[1:-1]
    return sorted(minimize(loss, start, method="Nelder-Mead").x.tolist())


def fit_language_cuts(similarity: np.ndarray, gold: np.ndarray, languages: np.ndarray) -> Cuts:
    """Cuts for each language, and cuts on all pairs together for any other language."""
    cuts = {
        language: fit_cuts(similarity[languages == language], gold[languages == language])
        for language in np.unique(languages).tolist()
    }
    return cuts | {ANY_LANGUAGE: fit_cuts(similarity, gold)}


def search_cuts(similarity: np.ndarray, gold: np.ndarray, weights: np.ndarray) -> list[float]:
    """Halfway between the cuts with the highest α and those that give the gold's shares.

    The highest α is found by trying all cuts on a grid. Alone, it follows the noise of its data.
    """
    grid = np.quantile(
        similarity, np.linspace(0, 1, GRID + 1), weights=weights, method="inverted_cdf"
    )
    grid[0] -= 1e-3  # so that a cut can leave the lowest rating unused
    below = np.zeros((GRID + 1, 4))  # the gold ratings at or below each point
    np.add.at(below, (np.searchsorted(grid, similarity), gold.astype(int) - 1), weights)
    below = below.cumsum(axis=0) * len(gold) / weights.sum()
    trials = np.array(list(combinations_with_replacement(range(GRID + 1), 3)))
    counts = np.diff(below[np.pad(trials, ((0, 0), (1, 1)), constant_values=(0, GRID))], axis=1)
    alphas = np.nan_to_num(coincidence_alpha(counts + counts.swapaxes(1, 2)), nan=1)
    shares = below[-1].cumsum()[:3] / len(gold)
    matching = np.interp(shares, np.linspace(0, 1, GRID + 1), grid)
    return list(((grid[trials[alphas.argmax()]] + matching) / 2).tolist())
