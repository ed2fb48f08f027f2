"""What a tuned model needs of a use: its whole window, below each tuned block.

States are [uses, blocks, window, width + 1] in half precision. The extra column says whether a
place is empty, context or target.
"""

import torch
from torch import Tensor

from lightning_app.encoding.pieces import Window

EMPTY, CONTEXT, TARGET = range(3)


def put_states(row: Tensor, pieces: Tensor, window: Window) -> None:
    """Fill one use's zeroed row from its pieces' states, [pieces, blocks, width]."""
    row[:, : len(pieces), :-1] = pieces.transpose(0, 1)
    row[:, : len(pieces), -1] = CONTEXT
    row[:, window.first : window.last, -1] = TARGET


def trimmed(states: Tensor) -> Tensor:
    """Without the places that are empty in every use."""
    return states[:, :, : int((states[:, 0, :, -1] != EMPTY).any(dim=0).sum())]


def layer_states(states: Tensor, layer: int) -> Tensor:
    return states[:, layer, :, :-1].float()


def target_means(states: Tensor, layer: int) -> Tensor:
    target = (states[:, layer, None, :, -1] == TARGET).float()
    return (target @ layer_states(states, layer))[:, 0] / target.sum(dim=-1)


def context_mask(states: Tensor) -> Tensor:
    """To add to attention scores: [uses, window]."""
    return torch.where(states[:, 0, :, -1] == EMPTY, -torch.inf, 0.0)
