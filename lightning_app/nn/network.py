"""From two vectors to a prediction for each task."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, cast

import numpy as np
import torch
from torch import Tensor, nn

from lightning_app.corpus.tables import LABEL, Task
from lightning_app.errors import WickitError
from lightning_app.nn.adapters import TwinAdapters
from lightning_app.nn.batch import Batch
from lightning_app.nn.features import FEATURES, Features, Standardiser
from lightning_app.nn.heads import CosineHead, DisagreementHead, Head, RatingHead


class Trunk(nn.Module):
    """The adapters, if any, and the hidden layers: each is norm, linear, GELU and dropout."""

    def __init__(
        self, width: int, adapters: TwinAdapters | None, hidden: Sequence[int], dropout: float
    ) -> None:
        super().__init__()
        self.adapters = adapters
        layers: list[nn.Module] = []
        for size in hidden:
            layers += [nn.LayerNorm(width), nn.Linear(width, size), nn.GELU(), nn.Dropout(dropout)]
            width = size
        self.layers = nn.Sequential(*layers or [nn.Dropout(dropout)])
        self.width = width

    def adapt(self, e1: Tensor, e2: Tensor) -> list[Tensor]:
        return self.adapters(e1, e2) if self.adapters else []

    def forward(self, e1: Tensor, e2: Tensor, features: Tensor) -> Tensor:
        """Run the layers on f_a = [e1' | e2' | features]."""
        return self.layers(torch.cat([*self.adapt(e1, e2), features], dim=-1))


class PairNetwork(nn.Module):
    """Features, trunks and heads. Its inputs e1 and e2 are [pairs, layers, width]."""

    def __init__(
        self,
        width: int,
        tasks: list[Task] = ["ogwic", "diswic"],  # noqa: B006  (a list prints well as a config)
        features: Features = "enriched",
        adapters: Literal["none", "separate", "tied"] = "separate",
        bottleneck: int = 64,
        hidden: list[int] = [512, 256],  # noqa: B006
        dropout: float = 0.2,
        trunk: Literal["shared", "separate"] = "shared",
        standardise: bool = False,
    ) -> None:
        """Build the network.

        Args:
            width: The size of a use's vector.
            tasks: The tasks that get a head. With none, the network only gives features.
            features: The cosine alone, [e1|e2], or the enriched f_e.
            adapters: No adapter blocks, one for each side, or one for both.
            bottleneck: The inner size of an adapter block.
            hidden: The sizes of the hidden layers.
            dropout: In the adapters, and after each hidden layer or else on the features.
            trunk: Whether the tasks share their adapters and hidden layers.
            standardise: Whether to give each dimension of a vector mean 0 and variance 1 first.
        """
        super().__init__()
        if not 0 <= dropout < 1 or min([bottleneck, *hidden]) < 1:
            raise WickitError("dropout must be from 0 to below 1, and sizes 1 or more")
        if features == "cosine" and (hidden or adapters != "none"):
            raise WickitError("features: cosine is cut as it is; set hidden: [] and adapters: none")
        if not tasks and (adapters != "none" or standardise):
            raise WickitError("adapters and standardisation cannot be trained without a task")
        self.tasks = sorted(set(tasks), reverse=True)
        self.settings: dict[str, Any] = {
            "width": width,
            "tasks": self.tasks,
            "features": features,
            "adapters": adapters,
            "bottleneck": bottleneck,
            "hidden": list(hidden),
            "dropout": dropout,
            "trunk": trunk,
            "standardise": standardise,
        }
        self.scaler = Standardiser(width) if standardise else nn.Identity()
        self.combine = FEATURES[features]
        size = self.combine(torch.zeros(width), torch.zeros(width)).numel()

        def new_trunk() -> Trunk:
            if adapters == "none":
                return Trunk(size, None, hidden, dropout)
            twins = TwinAdapters(width, bottleneck, dropout, tied=adapters == "tied")
            return Trunk(size + 2 * width, twins, hidden, dropout)

        def new_head(task: Task) -> Head:
            inputs = cast(Trunk, self.trunks[0]).width
            if task == "diswic":
                return DisagreementHead(inputs)
            return CosineHead() if features == "cosine" else RatingHead(inputs)

        owners = self.tasks if trunk == "separate" else self.tasks[:1]
        self.trunks = nn.ModuleList(new_trunk() for _ in owners)
        self.heads = nn.ModuleDict({task: new_head(task) for task in self.tasks})

    def head(self, task: Task) -> Head:
        return cast(Head, self.heads[task])

    def features(self, e1: Tensor, e2: Tensor) -> Tensor:
        """What boosters get: f_e, or f_a with every trunk's e1' and e2' if there are adapters."""
        e1, e2 = self.scaler(e1.mean(dim=1)), self.scaler(e2.mean(dim=1))
        adapted = [e for trunk in self.trunks for e in cast(Trunk, trunk).adapt(e1, e2)]
        return torch.cat([*adapted, self.combine(e1, e2)], dim=-1)

    def forward(self, e1: Tensor, e2: Tensor) -> dict[Task, Tensor]:
        """Each head's raw prediction."""
        e1, e2 = self.scaler(e1.mean(dim=1)), self.scaler(e2.mean(dim=1))
        features = self.combine(e1, e2)
        hidden = [trunk(e1, e2, features) for trunk in self.trunks]
        return {task: self.head(task)(hidden[i % len(hidden)]) for i, task in enumerate(self.tasks)}

    def standardise(self, batches: Iterable[Tensor]) -> None:
        cast(Standardiser, self.scaler).fit(e.mean(dim=1) for e in batches)

    def balance(self, ratings: Tensor) -> None:
        cast(RatingHead, self.head("ogwic")).balance(ratings)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        raw = self(batch.e1, batch.e2)
        return {task: self.head(task).loss(raw[task], getattr(batch, LABEL[task])) for task in raw}

    def predict(self, batch: Batch) -> dict[str, Tensor]:
        return self.compare(batch.e1, batch.e2)

    def compare(self, e1: Tensor, e2: Tensor) -> dict[str, Tensor]:
        return self.outputs(self(e1, e2))

    def outputs(self, raw: dict[Task, Tensor]) -> dict[str, Tensor]:
        return {k: v for task in self.tasks for k, v in self.head(task).outputs(raw[task]).items()}


def as_arrays(outputs: dict[str, Tensor]) -> dict[str, np.ndarray]:
    return {name: values.cpu().numpy() for name, values in outputs.items()}
