"""Whether p1 to p4 are the shares of people who give each rating."""

import numpy as np
import pandas as pd

from lightning_app.corpus.labels import SCALE, count_votes
from lightning_app.corpus.tables import Corpus

BINS = 10


def reliability(corpus: Corpus, probabilities: np.ndarray) -> pd.DataFrame:
    """``rating predicted observed pairs`` for each rating and each tenth of probability."""
    votes = count_votes(corpus.judgments, len(corpus.pairs))[:, 1:]
    judged = votes.sum(axis=1) > 0
    rows = pd.DataFrame(
        {
            "rating": np.tile(SCALE, judged.sum()),
            "predicted": probabilities[judged].ravel().astype(float),
            "observed": (votes[judged] / votes[judged].sum(axis=1, keepdims=True)).ravel(),
        }
    )
    bins = rows.groupby(
        ["rating", (rows.predicted * BINS).astype(int).clip(upper=BINS - 1).rename("bin")]
    )
    return bins.mean().assign(pairs=bins.size()).reset_index("rating")


def calibration_error(bins: pd.DataFrame) -> float:
    """The mean gap between predicted and observed shares."""
    return float(np.average((bins.predicted - bins.observed).abs(), weights=bins.pairs))
