"""The part of a run's config that travels in its checkpoints."""

from typing import Any

from lightning.pytorch import Callback, Trainer

# A checkpoint's settings are taken only from these keys, none of which can name a class.
STORED_KEYS = (
    "name",
    "seed_everything",
    "patience",
    "model",
    "data",
    "ensemble",
    "trainer.max_epochs",
)
# Two follow from the others. The third names a file to write, which a checkpoint must not choose.
EXCEPT = ("data.tasks", "model.sizes", "data.skip_bad")


def storable(config: Any) -> dict[str, Any]:
    """Pick from a config with dotted keys."""
    return {
        key: value
        for key, value in config.items()
        if key not in EXCEPT and any(f"{key}.".startswith(f"{kept}.") for kept in STORED_KEYS)
    }


class StoreSettings(Callback):
    """Puts the run's settings in its checkpoints, as defaults for whoever opens them."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings

    def on_save_checkpoint(self, trainer: Trainer, module: Any, checkpoint: dict[str, Any]) -> None:
        checkpoint["settings"] = self.settings
