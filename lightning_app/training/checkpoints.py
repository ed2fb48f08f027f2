"""Keeping the best and the last epoch, and opening checkpoints safely."""

import shutil
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch import Trainer
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.plugins import TorchCheckpointIO

from lightning_app import atomic
from lightning_app.errors import WickitError
from lightning_app.training.callbacks import MONITOR
from lightning_app.training.module import CHECKPOINT_VERSION
from lightning_app.versions import check_version


def read_checkpoint(path: str | Path) -> dict[str, Any]:
    """Load tensors and plain values only."""
    if not Path(path).is_file():
        hint = "; `wickit judge` takes model folders" if Path(path).is_dir() else ""
        raise WickitError(f"{path}: not a checkpoint file{hint}")
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # torch raises many classes for foreign and broken files
        raise WickitError(f"{path}: not a whole checkpoint of tensors and plain values") from error
    check_version(path, checkpoint, CHECKPOINT_VERSION)
    return dict(checkpoint)


class WholeCheckpoints(TorchCheckpointIO):
    """Lightning drafts a checkpoint in the temporary folder, and a copy from there can be cut."""

    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        with atomic.new_file(Path(path)) as draft, draft.open("wb") as file:
            torch.save(checkpoint, file)


class LastCheckpoint(ModelCheckpoint):
    """Keeps ``last.ckpt``, to resume from: after each validation, or every so many minutes.

    Lightning's `save_last` follows only the best.
    """

    def __init__(self, folder: Path, minutes: float | None = None) -> None:
        every = None if minutes is None else timedelta(minutes=minutes)
        super().__init__(folder, "last", train_time_interval=every, enable_version_counter=False)

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """A resumed run has a folder of its own, where no earlier path applies."""


class BestCheckpoint(ModelCheckpoint):
    """Keeps ``best.ckpt``: the epoch with the highest dev score, before or after a resumption."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "best", MONITOR, mode="max", enable_version_counter=False)
        self.path = Path(str(self.dirpath)) / "best.ckpt"
        self._dev: object = None

    def on_fit_start(self, trainer: Trainer, module: Any) -> None:
        super().on_fit_start(trainer, module)
        self._dev = trainer.datamodule.part("dev").describe()["fingerprint"]  # type: ignore[attr-defined]
        earlier = Path(trainer.ckpt_path or "").parent / self.path.name
        if trainer.ckpt_path and earlier.is_file() and earlier != self.path:
            state = read_checkpoint(earlier)["callbacks"].get(self.state_key, {})
            if state.get("dev") == self._dev:  # scores on other data cannot be compared
                self._adopt(earlier, state["best_model_score"], trainer)

    def _adopt(self, earlier: Path, score: torch.Tensor, trainer: Trainer) -> None:
        if trainer.is_global_zero:
            with atomic.new_file(self.path) as draft:
                shutil.copyfile(earlier, draft)
        self.best_model_score = self.kth_value = score
        self.best_model_path = self.kth_best_model_path = str(self.path)
        self.best_k_models = {str(self.path): score}

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"dev": self._dev}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """The state comes from the earlier ``best.ckpt`` itself, in `on_fit_start`."""
