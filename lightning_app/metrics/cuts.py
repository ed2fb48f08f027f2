"""Three cuts that turn a similarity into a rating."""

import numpy as np

from lightning_app.metrics.agreement import ordinal_alpha

Cuts = dict[str, list[float]]
ANY_LANGUAGE = ""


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
