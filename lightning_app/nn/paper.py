"""The Funzac paper's networks and the organisers' baselines: from two vectors to each task."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, cast

import torch
from torch import Tensor, nn

from lightning_app.corpus.tables import LABEL, Corpus, Task
from lightning_app.encoding.encoder import Sizes
from lightning_app.encoding.pairs import PairVectors
from lightning_app.errors import WickitError
from lightning_app.metrics.readout import Readout
from lightning_app.metrics.readout_fit import Shares
from lightning_app.nn import direct
from lightning_app.nn.adapters import TwinAdapters
from lightning_app.nn.batch import Batch
from lightning_app.nn.features import FEATURES, Features, Standardiser
from lightning_app.nn.heads import CosineHead, DisagreementHead, Head, RatingHead
from lightning_app.nn.network import Network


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


class PairNetwork(Network):
    """Features, trunks and heads, on frozen vectors e1 and e2: [pairs, layers, width]."""

    def __init__(
        self,
        sizes: Sizes,
        tasks: list[Task] = ["ogwic", "diswic"],  # noqa: B006  (a list prints well as a config)
        features: Features = "enriched",
        adapters: Literal["none", "separate", "tied"] = "separate",
        bottleneck: int = 64,
        hidden: list[int] = [512, 256],  # noqa: B006
        dropout: float = 0.2,
        trunk: Literal["shared", "separate"] = "shared",
        standardise: bool = False,
        ogwic_head: Head | None = None,
        diswic_head: Head | None = None,
        ogwic_weight: float = 1.0,
        diswic_weight: float = 1.0,
        balanced: bool = False,
        solver: Literal["adamw", "direct"] = "adamw",
        ridge: float = 0.0,
    ) -> None:
        """Build the network.

        Args:
            sizes: Of the encoder.
            tasks: The tasks that get a head. With none, the network only gives features.
            features: The cosine alone, [e1|e2], or the enriched f_e.
            adapters: No adapter blocks, one for each side, or one for both.
            bottleneck: The inner size of an adapter block.
            hidden: The sizes of the hidden layers.
            dropout: In the adapters, and after each hidden layer or else on the features.
            trunk: Whether the tasks share their adapters and hidden layers.
            standardise: Whether to give each dimension of a vector mean 0 and variance 1 first.
            ogwic_head: In place of the classifier.
            diswic_head: In place of the regression.
            ogwic_weight: The weight of the rating's cross-entropy in the loss.
            diswic_weight: The weight of the disagreement's squared error in the loss.
            balanced: Whether each of the four ratings weighs the same in the loss, however rare.
            solver: Gradient steps, or the baselines' direct fit: cuts and least squares.
            ridge: The penalty on the squared weights of the direct least-squares fit.
        """
        super().__init__(sizes, tasks)
        self.direct, width = solver == "direct", sizes.width
        if not 0 <= dropout < 1 or min([bottleneck, *hidden]) < 1:
            raise WickitError("dropout must be from 0 to below 1, and sizes 1 or more")
        if min(ogwic_weight, diswic_weight, ridge) < 0:
            raise WickitError("penalties and loss weights cannot be negative")
        if sizes.tunable:
            raise WickitError("data.encoder.tuned needs a metric: set model.network LearnedMetric")
        if features == "cosine" and (hidden or adapters != "none"):
            raise WickitError("features: cosine is cut as it is; set hidden: [] and adapters: none")
        if not tasks and (adapters != "none" or standardise):
            raise WickitError("adapters and standardisation cannot be trained without a task")
        if self.direct and (hidden or adapters != "none" or ogwic_head or diswic_head):
            raise WickitError("solver: direct needs hidden: [], adapters: none and no other head")
        if "ogwic" in tasks and self.direct != (features == "cosine"):
            raise WickitError("for ogwic, solver: direct and features: cosine go together")
        self.weights = {"ogwic": ogwic_weight, "diswic": diswic_weight}
        self.balanced, self.ridge = balanced and "ogwic" in tasks, ridge
        self.scaler = Standardiser(width) if standardise else None
        self.combine = FEATURES[features]
        size = self.combine(torch.zeros(width), torch.zeros(width)).numel()

        def new_trunk() -> Trunk:
            if adapters == "none":
                return Trunk(size, None, hidden, dropout)
            twins = TwinAdapters(width, bottleneck, dropout, tied=adapters == "tied")
            return Trunk(size + 2 * width, twins, hidden, dropout)

        owners = self.tasks if trunk == "separate" else self.tasks[:1]
        self.trunks: Any = nn.ModuleList(new_trunk() for _ in owners)
        heads: dict[str, Head] = {
            "ogwic": ogwic_head or (CosineHead() if features == "cosine" else RatingHead()),
            "diswic": diswic_head or DisagreementHead(),
        }
        self.heads: Any = nn.ModuleDict({task: heads[task] for task in self.tasks})
        for task in self.tasks:
            heads[task].build(cast(Trunk, self.trunks[0]).width)

    def idle_keys(self) -> set[str]:
        idle = set() if self.direct and "diswic" in self.tasks else {"ridge"}
        idle |= {"bottleneck"} if not any(trunk.adapters for trunk in self.trunks) else set()
        idle |= {"trunk"} if len(self.tasks) < 2 else set()
        for task in ("ogwic", "diswic"):
            if not self.learns or task not in self.tasks:
                idle |= {f"{task}_weight", f"{task}_head", *["balanced"] * (task == "ogwic")}
        return idle if self.learns else idle | {"dropout", "trunk"}

    @property
    def learns(self) -> bool:
        return bool(self.tasks) and not self.direct

    def prepare(self, batches: Iterable[Batch], trained: bool) -> None:
        if self.scaler and not trained:
            self.scaler.fit(e.mean(dim=1) for batch in batches for e in (batch.e1, batch.e2))
        if self.balanced:
            self.heads["ogwic"].balance(torch.cat([batch.rating for batch in batches]))

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        return self._raw(batch.e1, batch.e2)

    def losses(self, outputs: dict[str, Tensor], batch: Batch) -> dict[str, Tensor]:
        return {
            task: self.weights[task] * head.loss(outputs[task], getattr(batch, LABEL[task]))
            for task, head in self.heads.items()
        }

    @property
    def solved_on(self) -> Literal["train"] | None:
        return "train" if self.direct else None

    def solve(self, corpus: Corpus, vectors: PairVectors, shares: Shares | None = None) -> Readout:
        device = next(iter(self.state_dict().values()), torch.empty(0)).device
        if self.scaler:
            self.scaler.fit(e.mean(dim=1) for _, *pair in vectors.batches() for e in pair)

        def features(e1: Tensor, e2: Tensor) -> Tensor:
            return self.features(e1.to(device), e2.to(device)).cpu()

        if "diswic" in self.tasks:
            weight, bias = direct.least_squares(features, corpus, vectors, self.ridge)
            self.heads["diswic"].linear.load_state_dict(
                {"weight": weight[None], "bias": bias[None]}
            )
        cuts = direct.solve_cuts(features, corpus, vectors) if "ogwic" in self.tasks else {}
        return Readout(cuts)

    def compare(self, e1: Tensor, e2: Tensor) -> dict[str, Tensor]:
        raw = self._raw(e1, e2)
        return {k: v for task in raw for k, v in self.heads[task].outputs(raw[task]).items()}

    def features(self, e1: Tensor, e2: Tensor, member: Tensor | None = None) -> Tensor:
        """f_e, or f_a with every trunk's e1' and e2' if there are adapters."""
        e1, e2 = self._scaled(e1), self._scaled(e2)
        adapted = [e for trunk in self.trunks for e in trunk.adapt(e1, e2)]
        return torch.cat([*adapted, self.combine(e1, e2)], dim=-1)

    def _raw(self, e1: Tensor, e2: Tensor) -> dict[str, Tensor]:
        """Each head's raw prediction, by its task."""
        e1, e2 = self._scaled(e1), self._scaled(e2)
        features = self.combine(e1, e2)
        hidden = [trunk(e1, e2, features) for trunk in self.trunks]
        return {
            task: self.heads[task](hidden[i % len(hidden)]) for i, task in enumerate(self.tasks)
        }

    def _scaled(self, e: Tensor) -> Tensor:
        return self.scaler(e.mean(dim=1)) if self.scaler else e.mean(dim=1)
