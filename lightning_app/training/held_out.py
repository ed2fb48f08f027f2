"""A learned metric's cuts and curves, from the lemmas that each member has held out."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from lightning.pytorch import LightningModule

from lightning_app.metrics.curves import Readout, fit_readout
from lightning_app.nn.metric import MetricNetwork
from lightning_app.nn.network import as_arrays
from lightning_app.training.gather import gather_rows


@torch.no_grad()
def held_out_readout(module: LightningModule, network: MetricNetwork, loader: Any) -> Readout:
    network.eval()
    batches = []
    for batch in loader:
        batch = module.transfer_batch_to_device(batch, module.device, 0)
        batches.append(as_arrays({"row": batch.row, "cosine": network.held_out(batch)}))
    outputs = gather_rows(batches, module.trainer.world_size)
    corpus = loader.dataset.corpus
    corpus = corpus.select(corpus.pairs.index.isin(outputs["row"]))
    if "diswic" not in network.tasks:
        corpus = replace(corpus, pairs=corpus.pairs.assign(disagreement=np.nan))
    return fit_readout(corpus, outputs["cosine"])
