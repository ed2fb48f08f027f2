"""How far two groups of uses differ, and how sure that is."""

from collections.abc import Callable
from functools import reduce

import numpy as np
from scipy.special import rel_entr
from scipy.stats import binom, false_discovery_control, hypergeom

LEVEL = 0.05
# A deal is a random split of the uses into the two groups. A p-value up to SMALL gets more deals,
# as it must be exact enough to survive a correction for a thousand words.
DEALS, MORE_DEALS, SMALL = 999, 49_999, 0.01
RESAMPLES = 1000
MARGIN_DEVIATIONS = 4
Generator = np.random.Generator


def graded_change(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The Jensen-Shannon distance, base 2, between counts of uses by sense: [..., senses]."""
    p, q = (counts / counts.sum(axis=-1, keepdims=True) for counts in (first, second))
    divergence = (rel_entr(p, (p + q) / 2) + rel_entr(q, (p + q) / 2)).sum(axis=-1)
    return np.asarray(np.sqrt(np.clip(divergence / (2 * np.log(2)), 0, 1)))


def _p_value(observed: float, deal: Callable[[int], np.ndarray]) -> float:
    """How often a random deal scores as high. The observed one counts as a deal too."""
    for deals in (DEALS, MORE_DEALS):
        blocks = np.diff([*range(0, deals, 5000), deals])
        as_high = sum(int((deal(size) >= observed - 1e-6).sum()) for size in blocks)
        if (p := (1 + as_high) / (1 + deals)) > SMALL:
            break
    return p


def graded_p_value(first: np.ndarray, second: np.ndarray, random: Generator) -> float:
    """For `graded_change`, with the uses dealt out to the two groups at random."""

    def deal(times: int) -> np.ndarray:
        drawn = random.multivariate_hypergeometric(first + second, first.sum(), times)
        return graded_change(drawn, first + second - drawn)

    return _p_value(float(graded_change(first, second)), deal)


def graded_interval(first: np.ndarray, second: np.ndarray, random: Generator) -> list[float]:
    """A 95% interval for `graded_change`, from resamples of each group's shares of senses.

    Sampling noise adds to a distance, so the low end is also mirrored about the score. Half a
    use is spread over the senses, as a sense that a group was not seen to have may yet occur.
    """
    shares = (random.dirichlet(x + 0.5 / len(x), RESAMPLES) for x in (first, second))
    score = float(graded_change(first, second))
    low, high = np.quantile(graded_change(*shares), [LEVEL / 2, 1 - LEVEL / 2])
    return [max(min(low, 2 * score - high, score), 0.0), max(high, score)]


def separation(similarity: np.ndarray, in_first: np.ndarray) -> np.ndarray:
    """The mean similarity within the groups less that across them, which is 0 by chance.

    Args:
        similarity: Of each two uses.
        in_first: [..., uses]. Each group has two uses or more.
    """
    others = similarity - np.diag(similarity.diagonal())
    chosen = in_first.astype(others.dtype)
    first = chosen.sum(axis=-1)
    second = len(others) - first
    within_first = ((chosen @ others) * chosen).sum(axis=-1)
    across = chosen @ others.sum(axis=1) - within_first
    within_second = others.sum() - within_first - 2 * across
    within = within_first / (first * (first - 1)) + within_second / (second * (second - 1))
    return np.asarray(within / 2 - across / (first * second))


def separation_p_value(similarity: np.ndarray, in_first: np.ndarray, random: Generator) -> float:
    if min(in_first.sum(), (~in_first).sum()) < 2:
        return 1.0
    centred = (similarity - similarity.mean()).astype(np.float32)

    def deal(times: int) -> np.ndarray:
        return separation(centred, random.permuted(np.tile(in_first, (times, 1)), axis=1))

    return _p_value(float(separation(centred, in_first)), deal)


def sure_association(counts: np.ndarray) -> float:
    """Cramér's V² of [2, categories], from 0 to 1, less what chance could give.

    The margin is wide, as the uses in one document resemble each other.
    """
    totals = counts.sum(axis=0)
    expected = np.outer(counts.sum(axis=1), totals) / totals.sum()
    repeated = totals > 1  # a category that comes once adds as much to χ² wherever it falls
    squares = ((counts - expected) ** 2 / expected)[:, repeated].sum()
    by_chance = (1 - totals[repeated] / totals.sum()).sum()
    deviation = np.sqrt(2 * (1 - 1 / totals[repeated]).sum())
    return float(max(squares - by_chance - MARGIN_DEVIATIONS * deviation, 0) / totals.sum())


def q_values(p_values: np.ndarray, tests: int = 0) -> np.ndarray:
    """Benjamini and Hochberg's. Where these were picked from more tests, the rest count as 1."""
    padded = np.pad(p_values, (0, max(tests - len(p_values), 0)), constant_values=1)
    return false_discovery_control(padded)[: len(p_values)] if len(padded) else padded


def gained_and_lost(earlier: np.ndarray, later: np.ndarray) -> tuple[list[int], list[int]]:
    """The senses that appear and that vanish, by the word usage graphs' thresholds."""
    first, second = int(earlier.sum()), int(later.sum())
    gained, lost = _appears(earlier, later, first, second), _appears(later, earlier, second, first)
    return np.flatnonzero(gained).tolist(), np.flatnonzero(lost).tolist()


def beyond_chance(earlier: np.ndarray, later: np.ndarray) -> tuple[list[int], list[int]]:
    """Those of `gained_and_lost` that chance does not explain.

    Chance deals the word's uses out to the two periods at random. A sense counts if that would
    seldom give any sense a split as uneven, so a word with many senses gets no more false claims.
    """
    first, second = int(earlier.sum()), int(later.sum())
    gained, lost = gained_and_lost(earlier, later)
    if not gained and not lost:
        return [], []
    sizes = earlier + later
    splits = [_unevenness(size, first, second) for size in sizes]
    # Binomial weights give the chances of a deal with fixed totals, and cannot overflow.
    rate = first / (first + second)
    weights = [binom.pmf(np.arange(size + 1), size, rate) for size in sizes]

    def is_sure(sense: int) -> bool:
        observed = splits[sense][earlier[sense]]
        milder = [w * (p > observed * (1 + 1e-9)) for w, p in zip(weights, splits, strict=True)]
        chance = 1 - reduce(np.convolve, milder)[first] / binom.pmf(first, first + second, rate)
        return bool(max(observed, chance) <= LEVEL + 1e-9)

    return list(filter(is_sure, gained)), list(filter(is_sure, lost))


def thresholds(uses: int) -> tuple[int, int]:
    """Among so many uses, a sense is absent with at most k, and present with at least n."""
    return int(np.clip(round(0.01 * uses), 1, 3)), int(np.clip(round(0.1 * uses), 3, 5))


def _appears(rare: np.ndarray, common: np.ndarray, of_rare: int, of_common: int) -> np.ndarray:
    (most, _), (_, fewest) = thresholds(of_rare), thresholds(of_common)
    return np.asarray((rare <= most) & (common >= fewest))


def _unevenness(size: int, first: int, second: int) -> np.ndarray:
    """Fisher's one-sided p for each number of a sense's uses that the earlier period may have.

    It is infinite where the sense neither appears nor vanishes.
    """
    earlier = np.arange(size + 1)
    gain = _appears(earlier, size - earlier, first, second)
    loss = _appears(size - earlier, earlier, second, first)
    p = np.full(size + 1, np.inf)
    p[gain] = hypergeom.cdf(earlier[gain], first + second, size, first)
    p[loss] = np.minimum(p[loss], hypergeom.sf(earlier[loss] - 1, first + second, size, first))
    return p
