"""A run's own folder and the loggers that write to it."""

import itertools
import logging
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lightning.pytorch.loggers import CSVLogger, Logger, TensorBoardLogger, WandbLogger
from lightning.pytorch.utilities import rank_zero_only

from lightning_app.errors import WickitError

log = logging.getLogger(__name__)


@dataclass
class WandbSettings:
    """Weights & Biases, which is used only if a project is named.

    Args:
        project: The project to log to.
        entity: The user or team that owns it.
    """

    project: str | None = None
    entity: str | None = None


def new_run_folder(root: Path, name: str) -> Path:
    """Claim ``root/name/version_N``. Making the folder is the claim, so no two runs share one."""
    if Path(name).name != name or name in ("", ".."):
        raise WickitError(f"name {name!r} must be a plain folder name")
    if rank_zero_only.rank != 0:  # type: ignore[attr-defined]
        return root / name  # only rank 0 writes
    (root / name).mkdir(parents=True, exist_ok=True)
    for number in itertools.count():
        with suppress(FileExistsError):
            (folder := root / name / f"version_{number}").mkdir()
            break
    return folder


def local_loggers(folder: Path) -> list[Logger]:
    return [
        CSVLogger(folder, name="", version=""),
        TensorBoardLogger(folder, name="", version="", default_hp_metric=False),
    ]


def wandb_logger(folder: Path, settings: WandbSettings) -> Logger:
    """Online if the user is logged in, else offline: a job must never wait at a prompt."""
    import wandb

    offline = os.environ.get("WANDB_MODE") == "offline" or not wandb.login(
        prompt=False, verify=False
    )
    if offline:
        log.info("Weights & Biases is offline. Upload with: wandb sync %s/wandb/offline-*", folder)
    return WandbLogger(
        name=f"{folder.parent.name}/{folder.name}",
        save_dir=folder,
        mode="offline" if offline else None,
        project=settings.project,
        entity=settings.entity,
    )
