"""The interface that every network stands behind."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

from lightning_app.corpus.tables import Corpus, Task
from lightning_app.encoding.cache import Encodes
from lightning_app.encoding.encoder import Encoder, Sizes
from lightning_app.encoding.pairs import PairVectors
from lightning_app.metrics.readout import Readout
from lightning_app.metrics.readout_fit import Shares
from lightning_app.nn.batch import Batch
from lightning_app.nn.parts import Part


class Network(Part, nn.Module):
    """Learns from batches of pairs. Finished, it gives each use a vector, and compares two.

    Attributes:
        tasks: What it predicts.
        is_metric: Whether its vectors have length 1, and their product is all that it predicts.
            Such a network can find senses, and can learn from data that has no ratings.
    """

    is_metric = False

    def __init__(self, sizes: Sizes, tasks: list[Task]) -> None:
        super().__init__()
        self.sizes, self.tasks = sizes, sorted(set(tasks), reverse=True)

    # Training

    def idle_keys(self) -> set[str]:
        """Its arguments that do nothing, given the others. Whoever sets one is told so."""
        return set()

    @property
    def learns(self) -> bool:
        """Whether it takes gradient steps."""
        return next(self.parameters(), None) is not None

    def prepare(self, batches: Iterable[Batch], trained: bool) -> None:
        """Look at as much of an epoch as is needed, before a run's first step."""

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """What a loss is computed from."""
        raise NotImplementedError

    def losses(self, outputs: dict[str, Tensor], batch: Batch) -> dict[str, Tensor]:
        """The terms of its own loss, by name. They are summed."""
        raise NotImplementedError

    @property
    def solved_on(self) -> Literal["train", "held out"] | None:
        """Which pairs `solve` takes, if there is anything to solve."""
        return None

    def solve(self, corpus: Corpus, vectors: PairVectors, shares: Shares | None = None) -> Readout:
        """Fit what gradient steps do not, and return the cuts and curves.

        `shares` says how common each rating is in the whole train split.
        """
        raise NotImplementedError

    # Inference

    def stored(self) -> dict[str, Tensor]:
        """The state as a model folder holds it."""
        return self.state_dict()

    def embedder(self, encoder: Encoder) -> Encodes:
        """All of the work that is done once for a use, and can be cached."""
        return encoder

    def compare(self, e1: Tensor, e2: Tensor) -> dict[str, Tensor]:
        """From the embedder's vectors, ``probabilities``, ``cosine`` or ``disagreement``."""
        raise NotImplementedError

    def features(self, e1: Tensor, e2: Tensor, member: Tensor | None = None) -> Tensor:
        """What boosters get. `member` is for the models that `Manifest.held_out` describes."""
        raise NotImplementedError

    def cosines(self, vectors: PairVectors) -> np.ndarray:
        return vectors.compared(torch.linalg.vecdot if self.is_metric else torch.cosine_similarity)


def as_arrays(outputs: dict[str, Tensor]) -> dict[str, np.ndarray]:
    return {name: values.cpu().numpy() for name, values in outputs.items()}
