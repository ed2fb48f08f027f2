"""Low-rank tuning of an encoder's top blocks, on the target's path alone.

The context keeps its frozen states, which are computed once. One state for the target goes up
through the tuned blocks and attends to them, so a use costs one piece and not a whole window.
Several members go up together, so that each frozen weight is read once for all.

In the formulas m is a member, u a use, h a head, s a head's size, w the width, p a piece of the
window and r the rank.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, einsum, nn

from lightning_app.encoding.states import context_mask, layer_states, target_means


class LowRank(nn.Module):
    """An update B·A to a frozen weight (Hu et al. 2021). It starts at zero."""

    def __init__(self, inputs: int, outputs: int, rank: int) -> None:
        super().__init__()
        self.a = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
        self.b = nn.Parameter(torch.zeros(outputs, rank))


class Updates(nn.Module):
    """One member's updates to a BERT block. The block itself is the encoder's, and is not saved."""

    def __init__(self, width: int, inner: int, rank: int, dropout: float) -> None:
        super().__init__()
        self.query, self.value, self.mixed = (LowRank(width, width, rank) for _ in range(3))
        self.up, self.down = LowRank(width, inner, rank), LowRank(inner, width, rank)
        self.dropout = nn.Dropout(dropout)


class TunedBlock:
    """A frozen block with the updates of several members."""

    def __init__(self, block: Any, updates: Sequence[Updates]) -> None:
        self.block, self.updates, self.dropout = block, updates, updates[0].dropout

    def __call__(self, target: Tensor, window: Tensor, mask: Tensor) -> Tensor:
        """Take the target [members, uses, width] through the block, beside its window's states."""
        mixed, up, down = self.block.attention.output, self.block.intermediate, self.block.output
        attended = self._linear("mixed", mixed.dense, self._attend(target, window, mask))
        target = mixed.LayerNorm(target + self.dropout(attended))
        inner = up.intermediate_act_fn(self._linear("up", up.dense, target))
        return down.LayerNorm(target + self.dropout(self._linear("down", down.dense, inner)))

    def _attend(self, target: Tensor, window: Tensor, mask: Tensor) -> Tensor:
        # With one query, the key and value weights can be applied to it and to the weighted
        # mean, and not to every piece. The key's bias adds the same to all of a head's scores.
        own = self.block.attention.self
        heads = (own.num_attention_heads, own.attention_head_size)
        query = self._linear("query", own.query, target).unflatten(-1, heads) / heads[1] ** 0.5
        wanted = einsum("muhs,hsw->hmuw", query, own.key.weight.unflatten(0, heads))
        scores = einsum("hmuw,upw->uhmp", wanted, window) + mask[:, None, None]
        means = einsum("uhmp,upw->hmuw", self.dropout(scores.softmax(dim=-1)), window)
        frozen = einsum("hmuw,hsw->muhs", means, own.value.weight.unflatten(0, heads))
        a, b = self._stacked("value")
        update = einsum("hmur,mhsr->muhs", means @ a.mT, b.unflatten(1, heads))
        return (frozen + update).flatten(2) + own.value.bias

    def _linear(self, name: str, frozen: nn.Linear, x: Tensor) -> Tensor:
        a, b = self._stacked(name)
        return frozen(x) + x @ a.mT @ b.mT

    def _stacked(self, name: str) -> Iterator[Tensor]:
        own = [getattr(updates, name) for updates in self.updates]
        return (torch.stack([getattr(update, part) for update in own]) for part in "ab")


def target_paths(states: Tensor, blocks: Sequence[Any], members: Sequence[Any]) -> Tensor:
    """The target below the first block and after each: [members, uses, blocks + 1, width].

    Args:
        states: As in `encoding.states`.
        blocks: The frozen blocks.
        members: Each one's `Updates`, block by block.
    """
    mask, path = context_mask(states), [target_means(states, 0).repeat(len(members), 1, 1)]
    for layer, (block, *updates) in enumerate(zip(blocks, *members, strict=True)):
        path.append(TunedBlock(block, updates)(path[-1], layer_states(states, layer), mask))
    return torch.stack(path, dim=2)
