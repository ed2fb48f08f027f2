"""From a trained module to its model folder."""

import tempfile
from pathlib import Path

from lightning_app.ensemble.settings import EnsembleSettings
from lightning_app.inference.boost import boost
from lightning_app.inference.model import Model
from lightning_app.training.datamodule import PairDataModule
from lightning_app.training.module import PairModule


def save_trained(
    module: PairModule, data: PairDataModule, folder: Path, ensemble: EnsembleSettings | None = None
) -> Model:
    """Write the model folder, after training boosters on the network's features if asked to."""
    model = Model.of(data.encoder, module.network.cpu().float())
    model.manifest.cuts = module.cuts
    train = data.part("train")
    if module.network.tasks:
        model.manifest.trained_on["network"] = train.describe()
    if not (ensemble and ensemble.tasks):
        model.save(folder)
        return model
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix="features-") as features:
        model.export(train, features, data.cache)
        boost(features, folder, ensemble)
    boosted = Model.load(folder)
    boosted.encoder = data.encoder  # which may be loaded already
    return boosted
