"""Training and prediction steps for any pair network."""

from typing import Any, Literal, cast

import torch
from lightning.pytorch import LightningModule
from torch import Tensor

from lightning_app.corpus.tables import LABEL
from lightning_app.errors import WickitError
from lightning_app.metrics.cuts import Cuts
from lightning_app.nn.features import Standardiser
from lightning_app.nn.heads import DisagreementHead, RatingHead
from lightning_app.nn.network import PairNetwork
from lightning_app.training.dataset import Batch, PairDataset
from lightning_app.training.direct import solve_cuts, solve_least_squares
from lightning_app.versions import check_version

CHECKPOINT_VERSION = 1


class PairModule(LightningModule):
    """Learns OGWiC, DisWiC or both from pairs of vectors."""

    def __init__(
        self,
        width: int,
        solver: Literal["adamw", "direct"] = "adamw",
        learning_rate: float = 1e-4,
        weight_decay: float = 0.01,
        ogwic_weight: float = 1.0,
        diswic_weight: float = 1.0,
        balanced: bool = False,
        ridge: float = 0.0,
        **network: Any,
    ) -> None:
        """Build the network from the remaining arguments.

        Args:
            width: The size of a use's vector.
            solver: Gradient steps, or the baselines' direct fit: cuts and least squares.
            learning_rate: AdamW's.
            weight_decay: AdamW's.
            ogwic_weight: The weight of the rating's cross-entropy in the loss.
            diswic_weight: The weight of the disagreement's squared error in the loss.
            balanced: Whether each of the four ratings weighs the same in the loss, however rare.
            ridge: The penalty on the squared weights of the direct least-squares fit.
        """
        super().__init__()
        self.save_hyperparameters(logger=False)
        self.network = PairNetwork(width=width, **network)
        self.weights = {"ogwic": ogwic_weight, "diswic": diswic_weight}
        self.optimizer_settings = {"lr": learning_rate, "weight_decay": weight_decay}
        self.balanced, self.ridge = balanced, ridge
        self.cuts: Cuts = {}
        self.automatic_optimization = solver == "adamw"
        if min(learning_rate, weight_decay, ogwic_weight, diswic_weight, ridge) < 0:
            raise WickitError("the learning rate, penalties and loss weights cannot be negative")
        shape = self.network.settings
        if solver == "direct" and (shape["hidden"] or shape["adapters"] != "none"):
            raise WickitError("solver: direct needs hidden: [] and adapters: none")
        if "ogwic" in shape["tasks"] and (solver == "direct") != (shape["features"] == "cosine"):
            raise WickitError("for ogwic, solver: direct and features: cosine go together")

    def configure_optimizers(self) -> torch.optim.Optimizer | None:
        if not self.automatic_optimization:
            return None
        # At 32 pairs a step, the update is a large part of the work.
        fused = not (self.trainer.gradient_clip_val and self.trainer.precision == "16-mixed")
        settings = cast(dict[str, Any], self.optimizer_settings)
        return torch.optim.AdamW(self.parameters(), fused=fused, **settings)

    def on_train_start(self) -> None:
        # A resumed optimiser comes with its old settings, and the user's new ones must win.
        for optimizer in self.trainer.optimizers:
            for group in optimizer.param_groups:
                group.update(self.optimizer_settings)
        loader: Any = self.trainer.train_dataloader  # plain gradient steps take any batches
        if isinstance(self.network.scaler, Standardiser) and self.global_step == 0:
            sides = (e for _, *pair in loader.dataset.vectors.batches() for e in pair)
            self.network.scaler.fit(e.mean(dim=1) for e in sides)
        if not self.automatic_optimization:
            self._solve(loader.dataset)
        elif self.balanced and "ogwic" in self.network.tasks:
            ratings = torch.tensor(loader.dataset.labels[0])
            cast(RatingHead, self.network.head("ogwic")).balance(ratings)

    def _solve(self, data: PairDataset) -> None:
        with torch.autocast(self.device.type, enabled=False):
            if "ogwic" in self.network.tasks:
                self.cuts = solve_cuts(self.network, data)
            if "diswic" in self.network.tasks:
                head = cast(DisagreementHead, self.network.head("diswic"))
                solve_least_squares(self.network, data, head.linear, self.ridge)

    def training_step(self, batch: Batch, index: int) -> Tensor | None:
        if not self.automatic_optimization:
            cast(Any, self.optimizers()).step()  # does nothing, but checkpoints wait for a step
            return None
        raw = self.network(batch.e1, batch.e2)
        losses = {
            task: self.network.head(task).loss(raw[task], getattr(batch, LABEL[task]))
            for task in self.network.tasks
        }
        loss = torch.stack([self.weights[task] * losses[task] for task in losses]).sum()
        # Logging is slow beside a small step, so only the steps that the logger keeps do it.
        if (self.global_step + 1) % max(self.trainer.log_every_n_steps, 1) == 0:  # type: ignore[attr-defined]
            self.log("train/loss", loss, prog_bar=True)
            self.log_dict({f"train/loss/{task}": value for task, value in losses.items()})
        return loss

    def predict_step(self, batch: Batch, index: int) -> dict[str, Tensor]:
        return self.network.outputs(self.network(batch.e1, batch.e2))

    validation_step = test_step = predict_step

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["format_version"] = CHECKPOINT_VERSION
        checkpoint["cuts"] = self.cuts

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        check_version("the checkpoint", checkpoint, CHECKPOINT_VERSION)
        self.cuts = checkpoint["cuts"]
