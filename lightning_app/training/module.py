"""Training and prediction steps for any pair network."""

from dataclasses import asdict
from typing import Any, Literal, cast

import torch
from lightning.pytorch import LightningModule
from torch import Tensor

from lightning_app.errors import WickitError
from lightning_app.metrics.curves import Readout
from lightning_app.nn.batch import Batch
from lightning_app.nn.metric import MetricNetwork, MetricSettings
from lightning_app.nn.network import PairNetwork
from lightning_app.training import direct
from lightning_app.training.batches import run_seed
from lightning_app.training.held_out import held_out_readout
from lightning_app.versions import check_version

CHECKPOINT_VERSION = 1
WARM_UP = 0.06  # of the steps, under the linear schedule


class PairModule(LightningModule):
    """Learns OGWiC, DisWiC or both from pairs of vectors."""

    def __init__(
        self,
        sizes: dict[str, Any],
        solver: Literal["adamw", "direct"] = "adamw",
        learning_rate: float = 1e-4,
        schedule: Literal["constant", "linear"] = "constant",
        weight_decay: float = 0.01,
        ogwic_weight: float = 1.0,
        diswic_weight: float = 1.0,
        balanced: bool = False,
        ridge: float = 0.0,
        metric: MetricSettings = MetricSettings(),  # noqa: B008  (only read)
        **network: Any,
    ) -> None:
        """Build the network from the remaining arguments.

        Args:
            sizes: Of the encoder's vectors, as `Encoder.sizes` gives them.
            solver: Gradient steps, or the baselines' direct fit: cuts and least squares.
            learning_rate: AdamW's.
            schedule: Linear rises to that rate over the first steps, and falls to 0 by the last.
            weight_decay: AdamW's.
            ogwic_weight: The weight of the rating's cross-entropy in the loss.
            diswic_weight: The weight of the disagreement's squared error in the loss.
            balanced: Whether each of the four ratings weighs the same in the loss, however rare.
            ridge: The penalty on the squared weights of the direct least-squares fit.
            metric: A learned metric, in place of the paper's network.
        """
        super().__init__()
        self.save_hyperparameters(logger=False)
        # Checkpoints hold plain values only.
        self.hparams["metric"] = own = metric if isinstance(metric, dict) else asdict(metric)
        self.network: PairNetwork | MetricNetwork = PairNetwork(width=sizes["width"], **network)
        shape = self.network.settings
        if own["members"]:
            self.network = MetricNetwork(sizes, self.network.tasks, own)
        if not list(self.parameters()):  # distributed training refuses a module without any
            self.idle = torch.nn.Parameter(torch.zeros(1))
        self.weights = {"ogwic": ogwic_weight, "diswic": diswic_weight, "ranking": 1.0}
        self.learning_rate, self.schedule, self.weight_decay = learning_rate, schedule, weight_decay
        self.balanced, self.ridge = balanced, ridge
        self.readout, self._fitted_at = Readout(), -1
        self.automatic_optimization = solver == "adamw"
        if min(learning_rate, weight_decay, ogwic_weight, diswic_weight, ridge) < 0:
            raise WickitError("the learning rate, penalties and loss weights cannot be negative")
        if sizes["tuned"] and not own["members"]:
            raise WickitError("data.encoder.tuned needs a learned metric: set model.metric.members")
        if solver == "direct" and (
            shape["hidden"] or shape["adapters"] != "none" or own["members"]
        ):
            raise WickitError("solver: direct needs hidden: [], adapters: none and no metric")
        if "ogwic" in shape["tasks"] and (solver == "direct") != (shape["features"] == "cosine"):
            raise WickitError("for ogwic, solver: direct and features: cosine go together")

    def setup(self, stage: str) -> None:
        if isinstance(self.network, MetricNetwork):
            self.network.blocks = self._data.encoder.tuned_blocks

    @property
    def _data(self) -> Any:
        return cast(Any, self.trainer).datamodule

    def configure_optimizers(self) -> torch.optim.Optimizer | None:
        if not self.automatic_optimization:
            return None
        # At 32 pairs a step, the update is a large part of the work.
        fused = not (self.trainer.gradient_clip_val and self.trainer.precision == "16-mixed")
        return torch.optim.AdamW(self.parameters(), fused=fused)

    def on_train_start(self) -> None:
        self._steps = self.trainer.estimated_stepping_batches
        if self.schedule == "linear" and not 0 <= self._steps < float("inf"):
            raise WickitError("schedule: linear needs trainer.max_epochs or trainer.max_steps")
        network, fresh = self.network, self.global_step == 0
        if isinstance(network, MetricNetwork):
            if fresh:
                network.standardise(own.to(self.device) for own in self._data.some_vectors())
            return
        loader: Any = self.trainer.train_dataloader  # plain gradient steps take any batches
        if network.settings["standardise"] and fresh:
            network.standardise(e for _, *pair in loader.dataset.vectors.batches() for e in pair)
        if not self.automatic_optimization:
            with torch.autocast(self.device.type, enabled=False):
                self.readout = direct.solve(network, loader.dataset, self.ridge)
        elif self.balanced and "ogwic" in network.tasks:
            network.balance(torch.tensor(loader.dataset.labels[0]))

    def on_train_batch_start(self, batch: Batch, index: int) -> None:
        # Rate and dropout follow from the step, so a resumed run goes on as an unbroken one
        # would, and with the user's new settings if there are any.
        rate = self.learning_rate
        if self.schedule == "linear":
            step, steps = self.global_step, max(self._steps, 1)
            rate *= max(
                0, min(1, (step + 1) / (WARM_UP * steps), (1 - step / steps) / (1 - WARM_UP))
            )
        for group in (group for own in self.trainer.optimizers for group in own.param_groups):
            group.update(lr=rate, weight_decay=self.weight_decay)
        seed = hash((run_seed(), self.current_epoch, index, self.global_rank)) % 2**32
        (torch.default_generator if self.device.type == "cpu" else torch).manual_seed(seed)

    def training_step(self, batch: Batch, index: int) -> Tensor | None:
        if not self.automatic_optimization:
            cast(Any, self.optimizers()).step()  # does nothing, but checkpoints wait for a step
            return None
        losses = self.network.losses(batch)
        loss = torch.stack([self.weights[name] * losses[name] for name in losses]).sum()
        # Logging is slow beside a small step, so only the steps that the logger keeps do it.
        if (self.global_step + 1) % max(self.trainer.log_every_n_steps, 1) == 0:  # type: ignore[attr-defined]
            self.log("train/loss", loss, prog_bar=True)
            self.log_dict({f"train/loss/{name}": value for name, value in losses.items()})
        return loss

    def on_validation_start(self) -> None:
        if self.trainer.state.fn == "fit":
            self.fit_readout()

    def fit_readout(self) -> None:
        """A learned metric's cuts and curves must follow its weights."""
        if isinstance(self.network, MetricNetwork) and self._fitted_at != self.global_step:
            self.readout = held_out_readout(self, self.network, self._data.held_out_dataloader())
            self._fitted_at = self.global_step

    def predict_step(self, batch: Batch, index: int) -> dict[str, Tensor]:
        return self.network.predict(batch)

    validation_step = test_step = predict_step

    def on_train_end(self) -> None:
        self.fit_readout()  # if the last steps were not validated

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["format_version"] = CHECKPOINT_VERSION
        checkpoint["readout"] = asdict(self.readout)

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        check_version("the checkpoint", checkpoint, CHECKPOINT_VERSION)
        self.readout = Readout(**checkpoint["readout"])
