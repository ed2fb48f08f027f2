"""How a word's senses change between two periods, by the word usage graphs' definitions."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import jensenshannon

from lightning_app.senses.vectors import WordVectors

COLUMNS = [
    *("grouping1", "grouping2", "uses1", "uses2", "change_graded", "change_binary"),
    *("change_binary_gain", "change_binary_loss", "gained", "lost", "distance"),
]


def sense_change(earlier: np.ndarray, later: np.ndarray) -> dict[str, Any]:
    """Compare two periods' counts of uses by sense. Senses are numbered from 1."""
    gained, lost = _appearing(earlier, later), _appearing(later, earlier)
    return {
        "uses1": int(earlier.sum()),
        "uses2": int(later.sum()),
        "change_graded": float(np.nan_to_num(jensenshannon(earlier, later, base=2))),
        "change_binary": int(bool(gained or lost)),
        "change_binary_gain": int(bool(gained)),
        "change_binary_loss": int(bool(lost)),
        "gained": " ".join(map(str, gained)),
        "lost": " ".join(map(str, lost)),
    }


def _appearing(rare: np.ndarray, common: np.ndarray) -> list[int]:
    most = np.clip(round(0.01 * rare.sum()), 1, 3)
    fewest = np.clip(round(0.1 * common.sum()), 3, 5)
    return (np.flatnonzero((rare <= most) & (common >= fewest)) + 1).tolist()


def word_change(
    senses: np.ndarray, period: pd.Series, vectors: WordVectors
) -> list[dict[str, Any]]:
    """A row for each two periods in which the word has uses. A sense of -1 leaves a use out."""
    counts, means = {}, {}
    for name in period.cat.categories:
        if (own := (period == name).to_numpy() & (senses >= 0)).any():
            counts[name] = np.bincount(senses[own], minlength=senses.max() + 1)
            means[name] = vectors.mean(own)
    return [
        {
            "grouping1": first,
            "grouping2": second,
            **sense_change(counts[first], counts[second]),
            "distance": float(1 - means[first] @ means[second]),  # the mean over all their pairs
        }
        for first, second in combinations(counts, 2)
    ]
