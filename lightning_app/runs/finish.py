"""From a trained module to its model folder."""

import shutil
from dataclasses import replace
from pathlib import Path

from lightning_app.ensemble.settings import EnsembleSettings
from lightning_app.inference.boost import boost
from lightning_app.inference.manifest import run_name
from lightning_app.inference.model import Model
from lightning_app.training.datamodule import PairDataModule
from lightning_app.training.module import PairModule


def save_trained(
    module: PairModule,
    data: PairDataModule,
    run: Path,
    ensemble: EnsembleSettings,
    original: Model | None = None,
) -> Model:
    """Write a run's model folder, after training boosters on the network's features if asked to."""
    folder, features, network = run / "model", run / "features", module.network
    model = Model.of(data.encoder, network.cpu().float())
    model.manifest.readout = module.readout
    trained_on = model.manifest.trained_on
    trained_on["run"] = run_name(run)
    if original:
        trained_on["init"] = original.manifest.trained_on
    if module.global_step:  # a run of no steps only fits the cuts and curves again
        trained_on["network"] = [{"objective": o.name, **o.summary()} for o in data.objectives]
    if network.solved_on:
        trained_on["cuts and curves"] = data.part(network.solved_on).describe()
    if not ensemble.tasks:
        model.save(folder)
        return model
    # Like cuts, boosters on a learned similarity need pairs that it has not seen.
    pairs = data.part(network.solved_on or "train")
    # If the job is killed, `wickit boost` goes on from these and from the boosters among them.
    model.export(replace(pairs, pairs=pairs.pairs.assign(split="train")), features, data.cache)
    boost(features, folder, ensemble)
    shutil.rmtree(features)
    boosted = Model.load(folder)
    boosted.encoder = data.encoder  # which may be loaded already
    return boosted
