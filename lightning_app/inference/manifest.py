"""``model.json``, which says what a model folder holds."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lightning_app.corpus.tables import Task
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.ensemble.combined import Weights
from lightning_app.errors import WickitError
from lightning_app.metrics.readout import Readout
from lightning_app.versions import check_version

FORMAT_VERSION = 2
MANIFEST = "model.json"
NETWORK = "network.safetensors"
CURVES = "booster-losses.json"


@dataclass
class Manifest:
    """A model, apart from its tensors and trees.

    Attributes:
        encoder: The settings, pinned to one revision.
        fingerprints: Of the encoder's weights and tokenizer.
        sizes: The encoder's `Sizes`, so that the network can be built without the encoder.
        network: The network's class and arguments, as `nn.parts.describe` gives them.
        tasks_of_network: What the network predicts.
        readout: What the network's cosine means in each language, if it has one.
        boosters: Each task's weight for each library.
        class_weights: For the boosters' four probabilities, if they are balanced.
        held_out: For each member of a version 1 metric, digests of the words that it has not seen.
        trained_on: Counts and a fingerprint of the data, for the network and for the boosters.
    """

    encoder: EncoderSettings
    fingerprints: dict[str, str]
    sizes: dict[str, Any]
    network: dict[str, Any]
    tasks_of_network: list[Task]
    readout: Readout = field(default_factory=Readout)
    boosters: Weights = field(default_factory=dict)
    class_weights: list[float] = field(default_factory=list)
    held_out: list[list[str]] = field(default_factory=list)
    trained_on: dict[str, Any] = field(default_factory=dict)

    @property
    def tasks(self) -> set[Task]:
        return {*self.tasks_of_network, *self.boosters}

    def held_out_by(self, table: pd.DataFrame) -> np.ndarray | None:
        """The member that held out each row's word, or -1 if the word is new to all."""
        members = {word: number for number, words in enumerate(self.held_out) for word in words}
        return (
            np.array([members.get(word, -1) for word in word_digests(table)]) if members else None
        )

    def write(self, folder: Path) -> None:
        content = {"format_version": FORMAT_VERSION, **asdict(self)}
        (folder / MANIFEST).write_text(json.dumps(content, indent=2) + "\n")

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        path = folder / MANIFEST
        if not path.is_file():
            inner = folder / "model"
            hint = f"; did you mean {inner}?" if (inner / MANIFEST).is_file() else ""
            raise WickitError(f"{folder}: not a model folder, as it has no {MANIFEST}{hint}")
        try:
            content = json.loads(path.read_bytes())
            check_version(folder, content, FORMAT_VERSION)
            if content.pop("format_version") == 1:
                content |= _from_version_1(content["network"], content["encoder"]["layers"])
            content["encoder"] = EncoderSettings(**content["encoder"])
            content["readout"] = Readout(**content["readout"])
            return cls(**content)
        except (ValueError, TypeError, KeyError) as error:
            raise WickitError(f"{path}: damaged ({error})") from error


def _from_version_1(network: dict[str, Any], layers: list[int]) -> dict[str, Any]:
    """Version 1 had two networks, named neither, and kept the sizes among their arguments."""
    if "metric" in network:
        kind, old = "TargetPathMetric", network.pop("sizes")
        network["members"] = network["metric"].pop("members")
        width, inner = old["width"], old["inner"]
        block = {"mixed": [width, width], "up": [inner, width], "down": [width, inner]}
        sizes = {"width": width, "layers": old["layers"], "tunable": [block] * old["tuned"]}
    else:
        kind, sizes = "PairNetwork", {"width": network.pop("width"), "layers": layers}
        network["solver"] = "direct" if network["features"] == "cosine" else "adamw"
    described = {"class_path": kind, "init_args": network}
    return {"sizes": sizes, "network": described, "tasks_of_network": network["tasks"]}


def run_name(folder: Path) -> str:
    """The last two parts of a run's path, such as ``fast/version_0``."""
    return "/".join(folder.resolve().parts[-2:])


def word_digests(table: pd.DataFrame) -> pd.Series:
    """A short digest of each row's language and lemma. A model holds none of its data's text."""
    words = table.language + "\n" + table.lemma
    return words.map({word: hashlib.sha256(word.encode()).hexdigest()[:10] for word in set(words)})
