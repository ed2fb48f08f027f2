"""Pairs as batches of tensors."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from lightning_app.corpus.tables import Corpus
from lightning_app.encoding.pairs import PairVectors


class Batch(NamedTuple):
    """A missing label is NaN."""

    row: Tensor  # the pairs' places in their data set
    e1: Tensor  # [pairs, layers, width]
    e2: Tensor
    rating: Tensor
    disagreement: Tensor


class PairDataset(Dataset[Batch]):
    """Fetches a whole batch in one step, as a row at a time would cost more than the network."""

    def __init__(self, corpus: Corpus, vectors: PairVectors) -> None:
        self.corpus = corpus
        self.vectors = vectors
        self.languages = corpus.pairs.language.to_numpy(str)
        self.labels = corpus.pairs[["rating", "disagreement"]].to_numpy(np.float32).T

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, row: int) -> Batch:
        return self.__getitems__([row])

    def __getitems__(self, indices: list[int]) -> Batch:
        rows = np.asarray(indices)
        rating, disagreement = torch.from_numpy(self.labels[:, rows])
        return Batch(torch.from_numpy(rows), *self.vectors[rows], rating, disagreement)


def as_fetched(batch: Batch) -> Batch:
    """The collate function: the data set has made the batch already."""
    return batch
