"""Every rank's outputs as one table."""

import numpy as np
import torch

from lightning_app.metrics.readout import join_outputs


def gather_rows(batches: list[dict[str, np.ndarray]], ranks: int) -> dict[str, np.ndarray]:
    """Join the batches by their ``row``: in order, and without those that a sampler repeated."""
    shares = [batches] * ranks
    if ranks > 1:
        torch.distributed.all_gather_object(shares, batches)
    outputs = join_outputs([batch for share in shares for batch in share])
    _, first = np.unique(outputs["row"], return_index=True)
    return {name: values[first] for name, values in outputs.items()}
