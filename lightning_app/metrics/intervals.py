"""95% intervals from resampling lemmas, as a lemma's pairs are far from independent."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from lightning_app.metrics.agreement import coincidence_alpha
from lightning_app.metrics.scores import MEASURES, Scores

Interval = tuple[float, float]
RESAMPLES = 1000
# For ρ a resample costs a pass over the pairs, so large sets get fewer, down to this many.
FEWEST_RESAMPLES, MOST_WORK = 200, 50_000_000


def resampled_alpha(
    gold: np.ndarray, predicted: np.ndarray, lemma: np.ndarray, draws: np.ndarray
) -> np.ndarray:
    """α for each row of `draws`, which says how often each lemma is taken."""
    cells = (lemma * 16 + (gold - 1) * 4 + predicted - 1).astype(int)
    counts = np.bincount(cells, minlength=16 * draws.shape[1]).reshape(-1, 16)
    counts = (draws @ counts).reshape(-1, 4, 4)
    return coincidence_alpha(counts + counts.swapaxes(1, 2))


def resampled_rho(
    gold: np.ndarray, predicted: np.ndarray, lemma: np.ndarray, draws: np.ndarray
) -> np.ndarray:
    """ρ for each row of `draws`. Values are sorted once, and a resample only weights them."""
    levels = [np.unique(values, return_inverse=True)[1] for values in (gold, predicted)]
    scores = []
    for draw in draws.astype(float):
        weights = draw[lemma]
        totals = [np.bincount(level, weights) for level in levels]
        x, y = (total.cumsum() - total / 2 - total.sum() / 2 for total in totals)  # centred ranks
        spread = np.sqrt((totals[0] * x**2).sum() * (totals[1] * y**2).sum())
        scores.append((weights * x[levels[0]] * y[levels[1]]).sum() / spread if spread else np.nan)
    return np.array(scores)


RESAMPLED: dict[str, Callable[..., np.ndarray]] = {"alpha": resampled_alpha, "rho": resampled_rho}


def intervals(
    pairs: pd.DataFrame, predicted: pd.DataFrame, scores: Scores, seed: int = 0
) -> dict[str, dict[str, Interval]]:
    """An interval for each of the scores. Lemmas are drawn within their language.

    A language with one lemma has nothing to draw, so it and the average have no interval.
    """
    random = np.random.default_rng(seed)
    count = int(np.clip(MOST_WORK // len(pairs), FEWEST_RESAMPLES, RESAMPLES))
    found = {}
    for name, own in scores.items():
        label = MEASURES[name][0]
        samples = {}
        for language, rows in pairs.loc[pairs[label].notna()].groupby("language"):
            if np.isnan(own[str(language)]):
                continue
            lemma, names = pd.factorize(rows.lemma)
            draws = random.multinomial(len(names), np.full(len(names), 1 / len(names)), count)
            values = rows[label].to_numpy(), predicted[label][rows.index].to_numpy()
            sample = RESAMPLED[name](*values, lemma, draws)
            samples[str(language)] = sample if len(names) > 1 else np.full(count, np.nan)
        if not np.isnan(own["average"]):
            samples["average"] = np.mean(list(samples.values()), axis=0)
        found[name] = {
            language: (float(low), float(high))
            for language, sample in samples.items()
            if np.isfinite(sample).any()
            for low, high in [np.nanquantile(sample, [0.025, 0.975])]
        }
    return found
