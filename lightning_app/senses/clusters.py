"""From a word's vectors to its senses, and from senses to each use's weights."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from scipy.special import softmax

# Clustering is quadratic, so it sees at most this many of a word's uses. Tagging is linear.
MOST_CLUSTERED = 2000
# These two were chosen with benchmarks/sense_settings.py's data.
NEIGHBOURHOOD = 0.05  # the softmax temperature among a use's neighbours
TEMPERATURE = 0.05  # among its senses


def affinities(vectors: np.ndarray, cut: float) -> np.ndarray:
    """How far above the cut each two uses are, once each is averaged with its nearest neighbours.

    That takes out what is peculiar to one sentence. A use with no neighbour above the cut stays as
    it is. Averaging raises similarities, so the cut rises too, to its root.
    """
    similarity = vectors @ vectors.T
    np.fill_diagonal(closeness := similarity.copy(), cut)
    shares = softmax(closeness / NEIGHBOURHOOD, axis=1)
    shares[shares < 1e-12] = 0  # products of denormal numbers are slow
    np.fill_diagonal(shares, 1)
    products = shares @ similarity @ shares.T
    lengths = np.sqrt(products.diagonal())
    return np.asarray(products / lengths / lengths[:, None] - max(cut, 0) ** 0.5)


def smallest_sense(uses: int) -> int:
    """Among many uses, a lone one or a group of under 1% is noise. Among few, each was chosen."""
    return max(1 if uses < 50 else 2, round(uses / 100))


def average_linkage(affinity: np.ndarray, smallest: int | None = None) -> np.ndarray:
    """Join groups while their mean affinity is positive. Those under the smallest size get -1."""
    if len(affinity) == 1:
        return np.zeros(1, dtype=int)
    distances = squareform(2 - affinity.astype(float), checks=False)
    groups = fcluster(linkage(distances, "average"), 2, "distance") - 1
    sizes = np.bincount(groups)
    kept = sizes >= min(smallest or smallest_sense(len(groups)), int(sizes.max()))
    return np.where(kept[groups], groups, -1)


def centres_of(vectors: np.ndarray, senses: np.ndarray) -> np.ndarray:
    """The direction of each sense's mean."""
    sums = np.stack([vectors[senses == k].sum(axis=0) for k in np.unique(senses[senses >= 0])])
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def sense_weights(similarity: np.ndarray, temperature: float = TEMPERATURE) -> np.ndarray:
    """From the similarities to each sense, [uses, senses], to weights that sum to 1."""
    return np.asarray(softmax(similarity.astype(float) / temperature, axis=1))
