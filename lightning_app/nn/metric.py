"""A learned metric: each use gets one vector, and a pair's similarity is their cosine."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lightning_app.corpus.tables import Task
from lightning_app.encoding.states import trimmed
from lightning_app.errors import WickitError
from lightning_app.nn.adapters import Adapter
from lightning_app.nn.batch import Batch
from lightning_app.nn.features import Standardiser
from lightning_app.nn.tuned import Updates, target_paths

SHARPNESS = 10  # of the ranking loss, in logits for a cosine of 1


@dataclass
class MetricSettings:
    """A learned metric in place of the paper's network, if it has members.

    Args:
        members: How many metrics are averaged: 0, or 2 or more. Each holds out its share of the
            lemmas, and their similarities give the cuts and the curves.
        bottleneck: The inner size of each member's adapter.
        rank: Of the updates to the encoder's tuned blocks.
        dropout: In the adapter and the tuned blocks.
    """

    members: int = 0
    bottleneck: int = 256
    rank: int = 16
    dropout: float = 0.1

    def __post_init__(self) -> None:
        if self.members < 0 or self.members == 1:
            raise WickitError("metric.members must be 2 or more, so that each can hold lemmas out")
        if min(self.bottleneck, self.rank) < 1 or not 0 <= self.dropout < 1:
            raise WickitError("metric.dropout must be from 0 to below 1, and sizes 1 or more")


class Member(nn.Module):
    """Tuned blocks, a mix of standardised layers, and one adapter for both sides of a pair."""

    def __init__(self, sizes: dict[str, Any], settings: MetricSettings) -> None:
        super().__init__()
        width = sizes["width"]
        self.top = nn.ModuleList(
            Updates(width, sizes["inner"], settings.rank, settings.dropout)
            for _ in range(sizes["tuned"])
        )
        self.mix = nn.Parameter(torch.zeros(len(sizes["layers"]), 1))
        self.adapter = Adapter(width, settings.bottleneck, settings.dropout)
        for parameter in self.adapter.up.parameters():
            nn.init.zeros_(parameter)  # so that training starts from the encoder's own metric
        self.gain = nn.Parameter(torch.zeros(width))

    def forward(self, layers: Tensor) -> Tensor:
        """From [uses, layers, width] to a unit vector for each use."""
        mixed = (layers * self.mix.softmax(dim=0)).sum(dim=1)
        return F.normalize((self.adapter(mixed) * self.gain.exp()).float(), dim=-1)


class MetricNetwork(nn.Module):
    """Several members, whose similarities are averaged. It is symmetric in a pair's two uses.

    Attributes:
        blocks: The encoder's frozen top blocks. Whoever has the encoder sets them.
    """

    def __init__(self, sizes: dict[str, Any], tasks: list[Task], metric: dict[str, Any]) -> None:
        super().__init__()
        settings = MetricSettings(**metric)
        self.tasks = sorted(set(tasks), reverse=True)
        self.settings: dict[str, Any] = {"sizes": sizes, "tasks": self.tasks, "metric": metric}
        self.scaler = Standardiser(len(sizes["layers"]), sizes["width"])
        self.members: Any = nn.ModuleList(Member(sizes, settings) for _ in range(settings.members))
        self.blocks: tuple[Any, ...] = ()

    @torch.no_grad()
    def standardise(self, batches: Iterable[Tensor]) -> None:
        """Fit the scaler before any training, when all members read the same."""
        training = self.training
        self.eval()
        self.scaler.fit(self._read(self.members[:1], vectors)[0] for vectors in batches)
        self.train(training)

    def embed(self, vectors: Tensor) -> Tensor:
        """Unit vectors, [uses, members × width], whose product is the members' mean cosine."""
        return self._embed(self.members, trimmed(vectors) if self.blocks else vectors)

    def _embed(self, members: Sequence[Member], vectors: Tensor) -> Tensor:
        layers = self._read(members, vectors)
        units = [member(self.scaler(own)) for member, own in zip(members, layers, strict=True)]
        return torch.cat(units, dim=-1) / len(units) ** 0.5

    def _read(self, members: Sequence[Member], vectors: Tensor) -> Tensor:
        """The layers to mix: [members, uses, layers, width]."""
        sizes = self.settings["sizes"]
        if not sizes["tuned"]:
            return vectors.expand(len(members), *vectors.shape)
        paths = target_paths(vectors, self.blocks, [member.top for member in members])
        return paths[:, :, sizes["layers"]]

    def predict(self, batch: Batch) -> dict[str, Tensor]:
        return {"cosine": _cosines(self.embed(batch.vectors), batch.sides)}

    def compare(self, z1: Tensor, z2: Tensor) -> dict[str, Tensor]:
        """The same from two vectors of `embed`."""
        return {"cosine": torch.linalg.vecdot(z1.float(), z2.float())}

    def features(self, z1: Tensor, z2: Tensor, member: Tensor | None = None) -> Tensor:
        """What boosters get: the cosine, and the Manhattan and the largest distance.

        These are the members' mean, or the named member's where that is not -1.
        """
        z1, z2 = (z.float().unflatten(1, (len(self.members), -1)) for z in (z1, z2))
        gaps = (z1 - z2).abs()
        own = torch.stack([(z1 * z2).sum(dim=-1), gaps.sum(dim=-1), gaps.amax(dim=-1)], dim=-1)
        if member is None:
            return own.mean(dim=1)
        return torch.where(member[:, None] < 0, own.mean(dim=1), own[range(len(own)), member])

    def stored(self) -> dict[str, Tensor]:
        """The state with its matrices in half precision, which halves a model folder."""
        state = self.state_dict()
        return state | {
            k: v.half() for k, v in state.items() if k.startswith("members") and v.ndim > 1
        }

    def holder(self, lemma: Tensor) -> Tensor:
        """The member that does not train on each of these lemmas."""
        return lemma % len(self.members)

    def held_out(self, batch: Batch) -> Tensor:
        """Each training pair's similarity, by the member that has not seen its lemma."""
        similarity = torch.empty_like(batch.mean)
        for number, member in enumerate(self.members):
            own = self.holder(batch.lemma) == number
            similarity[own] = self._similarity(member, batch, own)
        return similarity

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        losses = []
        for number, member in enumerate(self.members):
            own = (self.holder(batch.lemma) != number) & batch.mean.isfinite()
            similarity = self._similarity(member, batch, own)
            # A lemma whose uses are all paired with each other must not drown the sparse ones.
            weights = torch.bincount(batch.lemma[own])[batch.lemma[own]] ** -0.5
            losses.append(ranking_loss(similarity, batch.mean[own], batch.language[own], weights))
        return {"ranking": torch.stack(losses).mean()}

    def _similarity(self, member: Member, batch: Batch, pairs: Tensor) -> Tensor:
        uses, sides = batch.sides[:, pairs].unique(return_inverse=True)
        return _cosines(self._embed([member], batch.vectors[uses]), sides)


def _cosines(units: Tensor, sides: Tensor) -> Tensor:
    # Uses are fewer than pairs. Reduced precision would blur the differences between cosines.
    with torch.autocast(units.device.type, enabled=False):
        return (units @ units.T)[sides[0], sides[1]]


def ranking_loss(similarity: Tensor, gold: Tensor, language: Tensor, weights: Tensor) -> Tensor:
    """Of any two pairs of a language, the higher rated should be the more similar.

    The two count by the gap between their ratings. Their lemmas may differ, since one set of cuts
    serves all of a language's lemmas.
    """
    gaps = (gold[:, None] - gold).clamp(min=0) * (language[:, None] == language)
    counts = gaps * weights[:, None] * weights
    wrongness = F.softplus(SHARPNESS * (similarity - similarity[:, None]))
    return (wrongness * counts).sum() / counts.sum().clamp(min=1e-9)
