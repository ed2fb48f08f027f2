"""CoMeDi's two labels, which follow from a pair's judgments."""

import numpy as np
import pandas as pd

SCALE = np.arange(1, 5)


def derive_labels(judgments: pd.DataFrame, pairs: int) -> pd.DataFrame:
    """Return each pair's ``rating`` and ``disagreement``, NaN where it has none.

    Disagreement is the mean absolute difference between any two non-zero judgments. The rating
    is their median, for pairs with no zero, no gap above 1 and a whole median.
    """
    cells = judgments.pair.to_numpy(int) * 5 + judgments.judgment.to_numpy(int)
    counts = np.bincount(cells, minlength=5 * pairs).reshape(pairs, 5)
    zeros, votes = counts[:, 0], counts[:, 1:]
    n = votes.sum(axis=1)
    gaps = np.abs(SCALE[:, None] - SCALE)
    summed = ((votes @ gaps) * votes).sum(axis=1)
    disagreement = np.where(n > 1, summed / np.maximum(n * (n - 1), 1), np.nan)
    far_apart = ((votes @ (gaps > 1)) * votes).any(axis=1)
    # Among two neighbouring values, the median is whole just when one has the majority.
    agreed = (n > 1) & (zeros == 0) & ~far_apart & (2 * votes.max(axis=1) > n)
    rating = np.where(agreed, votes.argmax(axis=1) + 1, np.nan)
    return pd.DataFrame({"rating": rating, "disagreement": disagreement})
