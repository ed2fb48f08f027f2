"""The two vectors of each pair of a corpus."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from lightning_app.corpus.tables import Corpus
from lightning_app.encoding.cache import VectorCache
from lightning_app.encoding.encoder import Encoder
from lightning_app.encoding.pieces import Use


def as_uses(table: pd.DataFrame) -> list[Use]:
    return list(map(Use, *(table[name].tolist() for name in Use._fields)))


class PairVectors:
    """Gives pairs' vectors from the cache, or encodes them on the fly.

    Args:
        corpus: Only the uses that occur in its pairs are encoded.
        encoder: The encoder.
        cached: Whether to fill the cache now and read from it.
        share: This process's rank and the number of processes, which divide the encoding.
    """

    def __init__(
        self, corpus: Corpus, encoder: Encoder, cached: bool = True, share: tuple[int, int] = (0, 1)
    ) -> None:
        table, self.sides = corpus.paired_uses()
        self.uses = as_uses(table)
        self.encoder = encoder
        self.stored: np.ndarray | None = None
        if cached:
            cache = VectorCache(encoder)
            rank, ranks = share
            if ranks > 1:
                # No barrier follows, so none can time out: a rank that is done helps the others.
                cache.fill(self.uses[rank::ranks])
            self.sides = cache.fill(self.uses)[self.sides]
            self.stored = cache.vectors

    def __len__(self) -> int:
        return len(self.sides)

    def __getitem__(self, pairs: np.ndarray | slice) -> tuple[Tensor, Tensor]:
        """Return e1 and e2, each [pairs, layers, width]."""
        sides = self.sides[pairs].T
        if self.stored is not None:
            both = torch.from_numpy(self.stored[sides])
        else:
            rows, places = np.unique(sides, return_inverse=True)
            vectors = self.encoder.encode([self.uses[row] for row in rows])
            both = vectors[torch.from_numpy(places.reshape(sides.shape))]
        return both[0], both[1]

    def batches(self, size: int = 1024) -> Iterator[tuple[slice, Tensor, Tensor]]:
        """Yield every pair in order: which rows, e1 and e2."""
        for start in range(0, len(self), size):
            rows = slice(start, start + size)
            yield rows, *self[rows]
