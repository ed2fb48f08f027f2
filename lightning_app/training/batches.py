"""Which pairs go together in a step. A plan follows from the seed and the epoch alone."""

import math
import os
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, cast

import numpy as np
import pandas as pd
from torch.utils.data import DistributedSampler

from lightning_app.corpus.linked import linked_order

Plan = list[np.ndarray]


def run_seed() -> int:
    """The seed that `seed_everything` was given, the same on all ranks."""
    return int(os.environ.get("PL_GLOBAL_SEED", 0))


class Batches(DistributedSampler):
    """Deals an epoch's batches to the ranks. All get equally many, so a few may come twice.

    Args:
        plan: Gives an epoch's batches, each as rows of the pairs.
        share: This process's rank and the number of processes.
        done: Says how many of this epoch's steps a resumed run has behind it.
    """

    def __init__(
        self, plan: Callable[[int], Plan], share: tuple[int, int], done: Callable[[], int] = int
    ) -> None:
        self.plan, self.done = lru_cache(maxsize=1)(plan), done
        super().__init__(cast(Any, self.plan(0)), num_replicas=share[1], rank=share[0])

    def __iter__(self) -> Iterator[np.ndarray]:
        batches = self.plan(self.epoch)
        for step in range(self.done(), len(self)):
            yield batches[(step * self.num_replicas + self.rank) % len(batches)]


def in_parts(rows: np.ndarray, size: int) -> Plan:
    return np.split(rows, range(size, len(rows), size))


def linked(pairs: pd.DataFrame, lemmas: int, uses: int, random: np.random.Generator) -> Plan:
    """Each batch has a few linked uses of each of a few lemmas, and every pair among them.

    A language is drawn by the root of its number of lemmas, so that small ones are heard.
    An epoch shows about as many uses as there are.
    """
    sides = pairs[["use1", "use2"]].to_numpy()
    groups = pairs.groupby(["language", "lemma"]).indices
    language = pd.Series([key[0] for key in groups])
    chances = language.map(language.value_counts()).to_numpy() ** -0.5
    members, lemmas = list(groups.values()), min(lemmas, len(groups))

    def draw(rows: np.ndarray) -> np.ndarray:
        return rows[np.isin(sides[rows], linked_order(sides[rows], uses, random)).all(axis=1)]

    def batch() -> np.ndarray:
        drawn = random.choice(len(members), lemmas, replace=False, p=chances / chances.sum())
        return np.concatenate([draw(members[lemma]) for lemma in drawn])

    return [batch() for _ in range(math.ceil(len(np.unique(sides)) / (lemmas * uses)))]


def by_uses(pairs: pd.DataFrame, most: int) -> Plan:
    """Every pair once, a lemma's together, in batches with at most so many distinct uses."""
    ordered = pairs.sort_values(["language", "lemma"], kind="stable")
    starts: list[int] = []
    seen: set[int] = set()
    for at, sides in enumerate(ordered[["use1", "use2"]].to_numpy().tolist()):
        seen.update(sides)
        if len(seen) > most:
            starts.append(at)
            seen = set(sides)
    return np.split(ordered.index.to_numpy(copy=True), starts)
