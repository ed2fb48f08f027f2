"""Metrics: each use gets one vector, and a pair's similarity is their cosine."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lightning_app.corpus.tables import Corpus, Task
from lightning_app.encoding.cache import Encodes
from lightning_app.encoding.encoder import Encoder, Sizes
from lightning_app.encoding.pairs import PairVectors
from lightning_app.encoding.updates import Updates
from lightning_app.errors import WickitError
from lightning_app.metrics.readout import Readout
from lightning_app.metrics.readout_fit import Shares, fit_readout
from lightning_app.nn.adapters import Adapter
from lightning_app.nn.batch import Batch
from lightning_app.nn.embedder import Embedder
from lightning_app.nn.features import Standardiser
from lightning_app.nn.losses import RankingLoss
from lightning_app.nn.network import Network
from lightning_app.nn.parts import describe

STANDARDISING_USES = 1000


class Metric(Network):
    """A network that needs only `embed`. It is symmetric in a pair's two uses."""

    is_metric = True

    def embed(self, inputs: Any) -> Tensor:
        """From a batch's inputs to a unit vector for each use: [uses, width]."""
        raise NotImplementedError

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        units = self.embed(batch.inputs).float()
        # Uses are fewer than pairs. Reduced precision would blur the differences between cosines.
        with torch.autocast(units.device.type, enabled=False):
            return {"cosine": (units @ units.T)[batch.sides[0], batch.sides[1]]}

    def losses(self, outputs: dict[str, Tensor], batch: Batch) -> dict[str, Tensor]:
        return {"ranking": RankingLoss()(outputs, batch)}

    @property
    def solved_on(self) -> Literal["train", "held out"]:
        # On its own training pairs a similarity looks better than it is, and cuts would be biased.
        return "held out" if self.learns else "train"

    def solve(self, corpus: Corpus, vectors: PairVectors, shares: Shares | None = None) -> Readout:
        if "diswic" not in self.tasks:
            corpus = replace(corpus, pairs=corpus.pairs.assign(disagreement=np.nan))
        return fit_readout(corpus, self.cosines(vectors), shares)

    def stored(self) -> dict[str, Tensor]:
        """With the learned matrices in half precision, which halves a model folder."""
        matrices = {name: w.detach().half() for name, w in self.named_parameters() if w.ndim > 1}
        return self.state_dict() | matrices

    def embedder(self, encoder: Encoder) -> Encodes:
        device = encoder.device
        with torch.no_grad():
            width = self.to(device).embed(torch.ones(1, *encoder.shape, device=device)).shape[1]
        return Embedder(encoder, self.embed, self, describe(self), width, device)

    def compare(self, e1: Tensor, e2: Tensor) -> dict[str, Tensor]:
        return {"cosine": (e1.float() * e2.float()).sum(dim=-1)}

    def features(self, e1: Tensor, e2: Tensor, member: Tensor | None = None) -> Tensor:
        """The cosine, and the Manhattan and the largest distance."""
        e1, e2 = e1.float(), e2.float()
        gaps = (e1 - e2).abs()
        return torch.stack([(e1 * e2).sum(dim=-1), gaps.sum(dim=-1), gaps.amax(dim=-1)], dim=-1)


class PlainCosine(Metric):
    """The encoder's own cosine, for one that is tuned already. Only cuts and curves are fitted."""

    def __init__(self, sizes: Sizes, tasks: list[Task] = ["ogwic", "diswic"]) -> None:  # noqa: B006
        """Build the network.

        Args:
            sizes: Of the encoder.
            tasks: What is predicted.
        """
        super().__init__(sizes, tasks)
        if sizes.tunable:
            raise WickitError("data.encoder.tuned does nothing for PlainCosine; set it to 0")

    def embed(self, inputs: Tensor) -> Tensor:
        return F.normalize(inputs.mean(dim=1), dim=-1)


@dataclass
class MetricSettings:
    """The sizes of a learned metric.

    Args:
        rank: Of the updates to the encoder's tuned blocks.
        bottleneck: The inner size of the adapter.
        dropout: In the adapter.
    """

    rank: int = 16
    bottleneck: int = 256
    dropout: float = 0.1

    def __post_init__(self) -> None:
        if min(self.bottleneck, self.rank) < 1 or not 0 <= self.dropout < 1:
            raise WickitError("metric.dropout must be from 0 to below 1, and sizes 1 or more")


class Projection(nn.Module):
    """A mix of standardised layers, a residual adapter, and a gain for each dimension."""

    def __init__(self, sizes: Sizes, settings: MetricSettings) -> None:
        super().__init__()
        self.mix = nn.Parameter(torch.zeros(len(sizes.layers), 1))
        self.adapter = Adapter(sizes.width, settings.bottleneck, settings.dropout)
        for parameter in self.adapter.up.parameters():
            nn.init.zeros_(parameter)  # so that training starts from the encoder's own metric
        self.gain = nn.Parameter(torch.zeros(sizes.width))

    def forward(self, layers: Tensor) -> Tensor:
        """From [uses, layers, width] to a unit vector for each use."""
        mixed = (layers * self.mix.softmax(dim=0)).sum(dim=1)
        return F.normalize((self.adapter(mixed) * self.gain.exp()).float(), dim=-1)


class LearnedMetric(Metric):
    """Low-rank updates to the encoder's top blocks, for the whole window, and a projection."""

    def __init__(
        self,
        sizes: Sizes,
        tasks: list[Task] = ["ogwic", "diswic"],  # noqa: B006
        metric: MetricSettings = MetricSettings(),  # noqa: B008  (only read)
        marker: bool = True,
    ) -> None:
        """Build the network.

        Args:
            sizes: Of the encoder.
            tasks: What is predicted.
            metric: Its own sizes.
            marker: Whether a learned vector tells the tuned blocks which pieces are the target.
        """
        super().__init__(sizes, tasks)
        self.updates = Updates(sizes.tunable, sizes.width, metric.rank, marker)
        self.scaler = Standardiser(len(sizes.layers), sizes.width)
        self.projection = Projection(sizes, metric)

    def idle_keys(self) -> set[str]:
        return set() if self.sizes.tunable else {"metric.rank", "marker"}

    @torch.no_grad()
    def prepare(self, batches: Iterable[Batch], trained: bool) -> None:
        if not trained:
            self.scaler.fit(map(self._layers, first_inputs(batches)))

    def embed(self, inputs: Any) -> Tensor:
        return self.project(self._layers(inputs))

    def embedder(self, encoder: Encoder) -> Encodes:
        below = encoder.merged(self.updates) if self.sizes.tunable else encoder
        return Embedder(below, self.project, self, "window", self.sizes.width, encoder.device)

    def _layers(self, inputs: Any) -> Tensor:
        return inputs.encoder.tune(inputs.uses, self.updates) if self.sizes.tunable else inputs

    def project(self, layers: Tensor) -> Tensor:
        """From the tuned encoder's [uses, layers, width] to unit vectors of that width."""
        return self.projection(self.scaler(layers))


def first_inputs(batches: Iterable[Batch]) -> Iterator[Any]:
    """Enough of them to standardise by."""
    seen = 0
    for batch in batches:
        yield batch.inputs
        if (seen := seen + len(batch.inputs)) >= STANDARDISING_USES:
            return
