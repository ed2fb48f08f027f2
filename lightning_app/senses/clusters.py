"""From a word's vectors to its senses, and from senses to each use's weights."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from scipy.special import softmax

# Clustering is quadratic, so it sees at most this many of a word's uses. Tagging is linear.
MOST_CLUSTERED = 2000
# A smaller share of the uses is noise, not a sense.
SMALLEST_SHARE = 0.03
TEMPERATURE = 0.03


def average_linkage(
    similarity: np.ndarray, threshold: float, smallest: float = SMALLEST_SHARE
) -> np.ndarray:
    """Join groups while their mean similarity is above the threshold. Noise gets -1."""
    if len(similarity) == 1:
        return np.zeros(1, dtype=int)
    distances = np.maximum(squareform(1 - similarity.astype(float), checks=False), 0)
    groups = fcluster(linkage(distances, "average"), 1 - threshold, "distance") - 1
    sizes = np.bincount(groups)
    kept = sizes >= min(round(smallest * len(groups)), sizes.max())
    return np.where(kept[groups], groups, -1)


def centres_of(vectors: np.ndarray, senses: np.ndarray) -> np.ndarray:
    """Each sense's mean. Its product with a use is that use's mean similarity to the sense."""
    return np.stack([vectors[senses == k].mean(axis=0) for k in np.unique(senses[senses >= 0])])


def sense_weights(similarity: np.ndarray, temperature: float = TEMPERATURE) -> np.ndarray:
    """From the similarities to each sense, [uses, senses], to weights that sum to 1."""
    return np.asarray(softmax(similarity.astype(float) / temperature, axis=1))
