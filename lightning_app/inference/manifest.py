"""``model.json``, which says what a model folder holds. It names no class and no code."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from lightning_app.corpus.tables import Task
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.ensemble.combined import Weights
from lightning_app.errors import WickitError
from lightning_app.metrics.cuts import Cuts
from lightning_app.versions import check_version

FORMAT_VERSION = 1
MANIFEST = "model.json"
NETWORK = "network.safetensors"


@dataclass
class Manifest:
    """A model, apart from its tensors and trees.

    Attributes:
        encoder: The settings, pinned to one revision.
        fingerprints: Of the encoder's weights and tokenizer.
        network: The arguments of `PairNetwork`.
        cuts: By language, for a model that cuts a cosine.
        boosters: Each task's weight for each library.
        class_weights: For the boosters' four probabilities, if they are balanced.
        trained_on: Counts and a fingerprint of the data, for the network and for the boosters.
    """

    encoder: EncoderSettings
    fingerprints: dict[str, str]
    network: dict[str, Any]
    cuts: Cuts = field(default_factory=dict)
    boosters: Weights = field(default_factory=dict)
    class_weights: list[float] = field(default_factory=list)
    trained_on: dict[str, Any] = field(default_factory=dict)

    @property
    def tasks(self) -> set[Task]:
        return {*self.network["tasks"], *self.boosters}

    def write(self, folder: Path) -> None:
        content = {"format_version": FORMAT_VERSION, **asdict(self)}
        (folder / MANIFEST).write_text(json.dumps(content, indent=2) + "\n")

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        if not path.is_file():
            inner = folder / "model"
            hint = f"; did you mean {inner}?" if (inner / MANIFEST).is_file() else ""
            raise WickitError(f"{folder}: not a model folder, as it has no {MANIFEST}{hint}")
        try:
            content = json.loads(path.read_bytes())
            check_version(folder, content, FORMAT_VERSION)
            del content["format_version"]
            return cls(**content | {"encoder": EncoderSettings(**content["encoder"])})
        except (ValueError, TypeError, KeyError) as error:
            raise WickitError(f"{path}: damaged ({error})") from error
