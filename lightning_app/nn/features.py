"""What a network sees of two vectors e1 and e2, each [pairs, width]."""

from collections.abc import Callable
from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor

Features = Literal["cosine", "concatenated", "enriched"]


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
