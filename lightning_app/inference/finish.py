"""From a trained module to its model folder."""

import shutil
from pathlib import Path

import torch

from lightning_app.ensemble.settings import EnsembleSettings
from lightning_app.inference.boost import boost
from lightning_app.inference.manifest import run_name, word_marks
from lightning_app.inference.model import Model
from lightning_app.nn.metric import MetricNetwork
from lightning_app.training.datamodule import PairDataModule
from lightning_app.training.module import PairModule


def save_trained(
    module: PairModule, data: PairDataModule, run: Path, ensemble: EnsembleSettings | None = None
) -> Model:
    """Write a run's model folder, after training boosters on the network's features if asked to."""
    folder, features = run / "model", run / "features"
    model = Model.of(data.encoder, module.network.cpu().float())
    model.manifest.readout = module.readout
    model.manifest.trained_on["run"] = run_name(run)
    train = data.part("train")
    if module.network.tasks:
        model.manifest.trained_on["network"] = train.describe()
    if isinstance(module.network, MetricNetwork):
        members = module.network.holder(torch.from_numpy(data.dataset("train").groups[1])).numpy()
        marks = word_marks(train.pairs)
        model.manifest.held_out = [
            sorted(set(marks[members == number])) for number in range(len(module.network.members))
        ]
    if not (ensemble and ensemble.tasks):
        model.save(folder)
        return model
    # If the job is killed, `wickit boost` goes on from these and from the boosters among them.
    model.export(train, features, data.cache)
    boost(features, folder, ensemble)
    shutil.rmtree(features)
    boosted = Model.load(folder)
    boosted.encoder = data.encoder  # which may be loaded already
    return boosted
