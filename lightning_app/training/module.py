"""Training and prediction steps for any network."""

import copy
from dataclasses import asdict
from typing import Any, Literal, cast

import numpy as np
import torch
from lightning.pytorch import LightningModule
from lightning.pytorch.cli import instantiate_class
from torch import Tensor
from torch.optim.lr_scheduler import LambdaLR

from lightning_app.encoding.pairs import PairVectors
from lightning_app.errors import WickitError
from lightning_app.metrics.readout import Readout
from lightning_app.nn.network import Network
from lightning_app.training.batches import FirstEpoch, Step, run_seed
from lightning_app.training.schedule import LinearSchedule
from lightning_app.versions import check_version

CHECKPOINT_VERSION = 2


class PairModule(LightningModule):
    """Trains a network on the data module's objectives.

    Attributes:
        readout: The cuts and curves, if the network has any.
        trained: Whether the network had learned anything before this run.
    """

    def __init__(
        self,
        network: Network,
        learning_rate: float = 1e-4,
        schedule: Literal["constant", "linear"] = "constant",
        warm_up: float = 0.06,
        final_rate: float = 0.0,
        weight_decay: float = 0.01,
        optimizer: dict[str, Any] | None = None,
        lr_scheduler: dict[str, Any] | None = None,
    ) -> None:
        """Take the network, and the settings of its training.

        Args:
            network: PairNetwork, LearnedMetric, PlainCosine or your own. Its keys can be given
                short, as in --model.dropout, and --model.network.help NAME lists them.
            learning_rate: AdamW's.
            schedule: Linear rises to that rate over the first steps, and then falls.
            warm_up: How long it rises: a share of the steps or, from 1 up, their number.
            final_rate: The share of the rate that it falls to.
            weight_decay: AdamW's.
            optimizer: In place of AdamW, as a class_path and its init_args.
            lr_scheduler: In place of the schedule, likewise. It steps after each epoch.
        """
        super().__init__()
        if min(learning_rate, weight_decay, warm_up, final_rate) < 0:
            raise WickitError("the learning rate, its schedule and penalties cannot be negative")
        self.network = network
        self.learning_rate, self.weight_decay = learning_rate, weight_decay
        self.schedule, self.warm_up, self.final_rate = schedule, warm_up, final_rate
        self.optimizer_spec, self.scheduler_spec = optimizer, lr_scheduler
        self.readout, self.trained, self._solved = Readout(), False, False
        self._unrounded = False  # a metric's checkpoint of version 1 had vectors in float32

    @property
    def _data(self) -> Any:
        return cast(Any, self.trainer).datamodule

    def idle_keys(self) -> set[str]:
        """Its settings that do nothing, given the others."""
        rate, course = {"learning_rate", "weight_decay"}, {"warm_up", "final_rate"}
        if not self.network.learns:
            return {*rate, *course, "schedule"}
        idle = rate if self.optimizer_spec else set()
        if self.scheduler_spec:
            return {*idle, *course, "schedule"}
        return idle | course if self.schedule == "constant" else idle

    def configure_optimizers(self) -> Any:
        optimizer: Any
        if self.optimizer_spec:
            optimizer = instantiate_class(self.parameters(), self.optimizer_spec)
        else:
            # Fused, a small network's step is far quicker. Mixed precision cannot then clip.
            fused = not (self.trainer.gradient_clip_val and "mixed" in self.trainer.precision)
            options = {"weight_decay": self.weight_decay, "fused": fused}
            optimizer = torch.optim.AdamW(self.parameters(), self.learning_rate, **options)  # type: ignore[arg-type]
        self._settings: list[dict[str, Any]] = [
            dict(group, params=None) for group in optimizer.param_groups
        ]
        if self.scheduler_spec:
            scheduler = instantiate_class(optimizer, self.scheduler_spec)
            schedule = {"scheduler": scheduler, "monitor": getattr(scheduler, "monitor", None)}
        else:
            schedule = {"scheduler": LambdaLR(optimizer, self._course()), "interval": "step"}
        return {"optimizer": optimizer, "lr_scheduler": schedule}

    def _course(self) -> Any:
        if self.schedule == "constant":
            return lambda step: 1.0
        # Lightning takes an epoch of no batches for an endless one.
        steps = self.trainer.estimated_stepping_batches if self.trainer.limit_train_batches else 0
        if not 0 <= steps < float("inf"):
            raise WickitError("schedule: linear needs trainer.max_epochs or trainer.max_steps")
        warm_up = self.warm_up * steps if self.warm_up < 1 else min(self.warm_up, steps / 2)
        course = LinearSchedule(steps, warm_up, self.final_rate)
        return lambda step: course(step)  # a function, so that checkpoints hold nothing of it

    def on_train_start(self) -> None:
        if self.global_step and not self.scheduler_spec:
            self._apply_settings()
        move = lambda batch: self.transfer_batch_to_device(batch, self.device, 0)  # noqa: E731
        self.network.prepare(FirstEpoch(self._data.objectives[0], move), self.trained)
        self.trained = True

    def _apply_settings(self) -> None:
        """A checkpoint brings back its own rate and decay, but this run's settings must win."""
        scheduler = cast(LambdaLR, self.lr_schedulers())
        scheduler.last_epoch = self.global_step
        scheduler.base_lrs = [settings["lr"] for settings in self._settings]
        for group, settings in zip(scheduler.optimizer.param_groups, self._settings, strict=True):
            group |= settings | {"params": group["params"], "initial_lr": settings["lr"]}
            group["lr"] *= scheduler.lr_lambdas[0](self.global_step)

    def on_train_batch_start(self, batch: Step, index: int) -> None:
        # Dropout follows from the step, so that a resumed run goes on as an unbroken one would.
        seed = hash((run_seed(), self.current_epoch, index, self.global_rank)) % 2**32
        (torch.default_generator if self.device.type == "cpu" else torch).manual_seed(seed)
        self._solved = self._unrounded = False

    def training_step(self, step: Step, index: int) -> Tensor:
        terms: dict[str, Tensor] = {}
        for number, (objective, batch) in enumerate(step, start=1):
            outputs = self.network(batch)
            if objective.loss:
                losses = {type(objective.loss).__name__: objective.loss(outputs, batch)}
            else:
                losses = self.network.losses(outputs, batch)
            prefix = f"{number} {objective.name}/" if len(step) > 1 else ""
            terms |= {prefix + name: objective.weight * value for name, value in losses.items()}
        loss = torch.stack(list(terms.values())).sum()
        # Logging is slow beside a small step, so only the steps that the logger keeps do it.
        if (self.global_step + 1) % max(self.trainer.log_every_n_steps, 1) == 0:  # type: ignore[attr-defined]
            self.log("train/loss", loss, prog_bar=True, batch_size=1)
            self.log_dict({f"train/loss/{name}": x for name, x in terms.items()}, batch_size=1)
        return loss

    def on_validation_start(self) -> None:
        self._evaluate(self.trainer.val_dataloaders)

    def on_test_start(self) -> None:
        self._require_solved()
        self._evaluate(self.trainer.test_dataloaders)

    def on_predict_start(self) -> None:
        self._require_solved()
        self._evaluate(self.trainer.predict_dataloaders)

    def _require_solved(self) -> None:
        """Cuts must never come from the data that is to be tested or predicted."""
        if self.network.solved_on and not self._solved:
            raise WickitError(
                "the checkpoint is from the middle of an epoch, and has no cuts yet; "
                "take best.ckpt, or resume the run"
            )

    def _evaluate(self, loader: Any) -> None:
        """Scores come from the very vectors that the model folder will give, and are cached."""
        embedder = self._embedder()
        self.solve(embedder)
        self._vectors = self._pair_vectors(loader.dataset.corpus, embedder)

    def _embedder(self) -> Any:
        finished = copy.deepcopy(self.network).eval()
        finished.load_state_dict(finished.stored())
        embedder = finished.embedder(self._data.encoder)
        if self._unrounded:
            embedder.dtype = torch.float32
        return embedder

    def _pair_vectors(self, corpus: Any, embedder: Any) -> PairVectors:
        cached = self._data.cache and not self._unrounded
        return PairVectors(corpus, embedder, cached, self._data.ranks)

    @torch.no_grad()
    def solve(self, embedder: Any = None) -> None:
        """Cuts and curves must follow the weights."""
        if self.network.solved_on and not self._solved:
            corpus = self._data.part(self.network.solved_on)
            vectors = self._pair_vectors(corpus, embedder or self._embedder())
            self.readout = self.network.solve(corpus, vectors, self._data.shares)
            self._solved = True

    def predict_step(self, rows: np.ndarray, index: int) -> dict[str, Tensor]:
        return self.network.compare(*(e.to(self.device) for e in self._vectors[rows]))

    validation_step = test_step = predict_step

    def on_train_end(self) -> None:
        self.solve()  # if the last steps were not validated

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["format_version"] = CHECKPOINT_VERSION
        checkpoint |= {"readout": asdict(self.readout), "solved": self._solved}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        check_version("the checkpoint", checkpoint, CHECKPOINT_VERSION)
        checkpoint["state_dict"].pop("idle", None)  # version 1 had it in place of no parameters
        self.readout, self.trained = Readout(**checkpoint["readout"]), True
        self._unrounded = checkpoint["format_version"] == 1 and self.network.is_metric
        # One that was saved in the middle of an epoch has the cuts of earlier weights, or none.
        self._solved = checkpoint.get(
            "solved", bool(self.readout.cuts or not self.network.is_metric)
        )
