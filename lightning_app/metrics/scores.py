"""The official scoring: each language alone, then their plain average."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lightning_app.metrics.agreement import ordinal_alpha, spearman_rho

Measure = Callable[[ArrayLike, ArrayLike], float]
Scores = dict[str, dict[str, float]]
MEASURES: dict[str, tuple[str, Measure]] = {
    "alpha": ("rating", ordinal_alpha),
    "rho": ("disagreement", spearman_rho),
}


def by_language(
    measure: Measure, gold: np.ndarray, predicted: np.ndarray, languages: np.ndarray
) -> dict[Any, float]:
    """Score the pairs that have gold. A language without any is left out.

    An undefined score makes the average undefined, so that a model gains nothing by predicting
    a constant in a hard language. It is passed over only if the gold itself is constant.
    """
    known = ~np.isnan(gold)
    scores, counted = {}, []
    for language in np.unique(languages[known]).tolist():
        rows = known & (languages == language)
        scores[language] = score = measure(gold[rows], predicted[rows])
        if not np.isnan(score) or np.ptp(gold[rows]) > 0:
            counted.append(score)
    return {"average": float(np.mean(counted)) if counted else float("nan"), **scores}


def official_scores(pairs: pd.DataFrame, predicted: pd.DataFrame) -> Scores:
    """α and ρ of row-aligned tables, each where there is both gold and a prediction."""
    languages = pairs.language.to_numpy(str)
    return {
        name: by_language(
            measure, pairs[label].to_numpy(float), predicted[label].to_numpy(float), languages
        )
        for name, (label, measure) in MEASURES.items()
        if label in predicted and pairs[label].notna().any()
    }
