"""What a network sees of two vectors e1 and e2, each [pairs, width]."""

from collections.abc import Callable, Iterable
from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

Features = Literal["cosine", "concatenated", "enriched"]


class Standardiser(nn.Module):
    """z = (e - mean) / deviation. A few huge dimensions of XLM-R otherwise drown the rest."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, *shape: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(shape))
        self.register_buffer("deviation", torch.ones(shape))

    def fit(self, batches: Iterable[Tensor]) -> None:
        count, moments = 0, torch.zeros(2, *self.mean.shape, dtype=torch.float64)
        for batch in (batch.cpu().double() for batch in batches):
            count += len(batch)
            moments += torch.stack([batch.sum(dim=0), batch.square().sum(dim=0)])
        mean, square = moments / count
        self.mean.copy_(mean)
        self.deviation.copy_((square - mean**2).clamp(min=1e-8).sqrt())

    def forward(self, e: Tensor) -> Tensor:
        return (e - self.mean) / self.deviation


def cosine(e1: Tensor, e2: Tensor) -> Tensor:
    """C, as one column."""
    return F.cosine_similarity(e1, e2, dim=-1).unsqueeze(-1)


def concatenate(e1: Tensor, e2: Tensor) -> Tensor:
    """f = [e1 | e2]"""
    return torch.cat([e1, e2], dim=-1)


def enrich(e1: Tensor, e2: Tensor) -> Tensor:
    """f_e = [e1 | e2 | e1 - e2 | e1 * e2 | C | E | M]: cosine, Euclidean and Manhattan."""
    difference = e1 - e2
    euclidean = torch.linalg.vector_norm(difference, dim=-1, keepdim=True)
    manhattan = difference.abs().sum(dim=-1, keepdim=True)
    return torch.cat([e1, e2, difference, e1 * e2, cosine(e1, e2), euclidean, manhattan], dim=-1)


FEATURES: dict[Features, Callable[[Tensor, Tensor], Tensor]] = {
    "cosine": cosine,
    "concatenated": concatenate,
    "enriched": enrich,
}
