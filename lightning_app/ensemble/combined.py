"""The weighted average of the boosters of each task."""

from pathlib import Path

import numpy as np

from lightning_app.corpus.tables import Task
from lightning_app.ensemble.boosters import BOOSTERS

Weights = dict[Task, dict[str, float]]
OUTPUT: dict[Task, str] = {"ogwic": "probabilities", "diswic": "disagreement"}


def booster_file(task: Task, library: str) -> str:
    return f"{task}-{library}{BOOSTERS[library].suffix}"


class Ensemble:
    """The boosters in a folder."""

    def __init__(self, folder: Path, weights: Weights, class_weights: list[float]) -> None:
        self.class_weights = np.array(class_weights, dtype=np.float32)
        self.members = {
            OUTPUT[task]: [
                (
                    weight / sum(own.values()),
                    BOOSTERS[name](folder / booster_file(task, name), task),
                )
                for name, weight in own.items()
            ]
            for task, own in weights.items()
        }

    def outputs(self, features: np.ndarray) -> dict[str, np.ndarray]:
        """Name the predictions as `read_out` expects them."""
        outputs = {
            name: np.sum([w * booster.predict(features) for w, booster in members], axis=0).astype(
                np.float32
            )
            for name, members in self.members.items()
        }
        if len(self.class_weights) and "probabilities" in outputs:
            weighted = outputs["probabilities"] * self.class_weights
            outputs["probabilities"] = weighted / weighted.sum(axis=1, keepdims=True)
        return outputs
