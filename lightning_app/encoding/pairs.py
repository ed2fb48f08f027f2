"""The two vectors of each pair of a corpus."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from lightning_app.corpus.tables import Corpus
from lightning_app.encoding.cache import Encodes, VectorCache


class PairVectors:
    """Gives pairs' vectors from the cache, or encodes them on the fly.

    Args:
        corpus: Only the uses that occur in its pairs are encoded.
        encoder: The encoder.
        cached: Whether to fill the cache now and read from it.
        share: This process's rank and the number of processes, which divide the encoding.
    """

    def __init__(
        self, corpus: Corpus, encoder: Encodes, cached: bool = True, share: tuple[int, int] = (0, 1)
    ) -> None:
        table, self.sides = corpus.paired_uses()
        self.uses = encoder.uses(table)
        self.encoder = encoder
        self.stored: np.ndarray | None = None
        if cached:
            cache = VectorCache(encoder)
            self.rows = cache.fill(self.uses, share)
            self.stored = cache.vectors

    def __len__(self) -> int:
        return len(self.sides)

    def linked(self, pairs: np.ndarray | slice) -> tuple[Tensor, Tensor]:
        """Return the vectors of the pairs' uses, each once, and the pairs' places: [2, pairs]."""
        uses, places = np.unique(self.sides[pairs].T, return_inverse=True)
        if self.stored is not None:
            vectors = torch.from_numpy(self.stored[self.rows[uses]])
        else:
            vectors = self.encoder.encode([self.uses[use] for use in uses])
        return vectors, torch.from_numpy(places.reshape(2, -1))

    def __getitem__(self, pairs: np.ndarray | slice) -> tuple[Tensor, Tensor]:
        """Return e1 and e2, each with a row for each pair."""
        if self.stored is not None:
            both = torch.from_numpy(self.stored[self.rows[self.sides[pairs].T]])
            return both[0], both[1]
        vectors, places = self.linked(pairs)
        return vectors[places[0]], vectors[places[1]]

    def batches(self, size: int = 1024) -> Iterator[tuple[slice, Tensor, Tensor]]:
        """Yield every pair in order: which rows, e1 and e2."""
        for start in range(0, len(self), size):
            rows = slice(start, start + size)
            yield rows, *self[rows]
