"""The organisers' baselines, which are fitted in one go and not by gradient steps."""

from typing import Any, cast

import numpy as np
import torch
from torch import nn

from lightning_app.metrics.curves import Readout
from lightning_app.metrics.cuts import Cuts, fit_language_cuts
from lightning_app.nn.network import PairNetwork
from lightning_app.training.dataset import PairDataset


def solve(network: PairNetwork, data: PairDataset, ridge: float = 0.0) -> Readout:
    device = next(network.parameters(), torch.empty(0)).device
    network.cpu()  # where the vectors are; a few sums need no GPU
    if "diswic" in network.tasks:
        solve_least_squares(network, data, cast(Any, network.head("diswic")).linear, ridge)
    readout = Readout(solve_cuts(network, data) if "ogwic" in network.tasks else {})
    network.to(device)
    return readout


@torch.no_grad()
def solve_cuts(network: PairNetwork, data: PairDataset) -> Cuts:
    """Cut the cosine. Nothing else is learned from these pairs, so their cuts are not biased."""
    cosines = torch.cat([network.features(e1, e2)[:, 0] for _, e1, e2 in data.vectors.batches()])
    gold = data.corpus.pairs.rating.to_numpy()
    known = ~np.isnan(gold)
    return fit_language_cuts(cosines.numpy()[known], gold[known], data.languages[known])


@torch.no_grad()
def solve_least_squares(
    network: PairNetwork, data: PairDataset, linear: nn.Linear, ridge: float = 0.0
) -> None:
    """Set the layer to the least-squares fit of disagreement, in memory that does not grow."""
    gold = torch.tensor(data.corpus.pairs.disagreement.to_numpy())
    count = 0
    sums = torch.zeros(linear.in_features + 1, dtype=torch.float64)
    products = torch.zeros(len(sums), len(sums), dtype=torch.float64)
    for rows, e1, e2 in data.vectors.batches():
        xy = torch.column_stack([network.features(e1, e2).double(), gold[rows]])
        xy = xy[~gold[rows].isnan()]
        count += len(xy)
        sums += xy.sum(dim=0)
        products.addmm_(xy.T, xy)
    mean = sums / count
    covariance = products / count - mean.outer(mean)
    covariance.diagonal().add_(ridge / count)
    # Layer norm leaves a direction in which vectors vary only by rounding; it must get no weight.
    inverse = torch.linalg.pinv(covariance[:-1, :-1], rtol=1e-10, atol=1e-12, hermitian=True)
    weight = inverse @ covariance[:-1, -1]
    linear.weight.copy_(weight[None])
    linear.bias.copy_(mean[-1] - weight @ mean[:-1])
