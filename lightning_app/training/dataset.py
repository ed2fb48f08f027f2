"""Pairs as batches of tensors."""

import numpy as np
import torch
from torch.utils.data import Dataset

from lightning_app.corpus.labels import SCALE, vote_shares
from lightning_app.corpus.tables import Corpus
from lightning_app.encoding.pairs import PairVectors
from lightning_app.nn.batch import Batch


class PairDataset(Dataset[Batch]):
    """Fetches a whole batch in one step, as a row at a time would cost more than the network."""

    def __init__(self, corpus: Corpus, vectors: PairVectors) -> None:
        self.corpus = corpus
        self.vectors = vectors
        self.languages = corpus.pairs.language.to_numpy(str)
        pairs = corpus.pairs.assign(mean=vote_shares(corpus) @ SCALE)
        self.labels = pairs[["rating", "disagreement", "mean"]].to_numpy(np.float32).T
        groups = (pairs.groupby(key).ngroup() for key in (["language"], ["language", "lemma"]))
        self.groups = np.stack(list(groups))

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: np.ndarray) -> Batch:
        facts = (fact for table in (self.labels, self.groups) for fact in table[:, rows])
        vectors, sides = self.vectors.linked(rows)
        return Batch(torch.from_numpy(rows), vectors, sides, *map(torch.from_numpy, facts))


def as_fetched(batch: Batch) -> Batch:
    """The collate function: the data set has made the batch already."""
    return batch
