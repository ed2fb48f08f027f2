"""Low-rank tuning of an encoder's top blocks, on the target's path alone.

The context keeps its frozen states, which are computed once. One state for the target goes up
through the tuned blocks and attends to them, so a use costs one piece and not a whole window.
"""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lightning_app.encoding.states import context_mask, layer_states, target_means


class LowRank(nn.Module):
    """An update B·A to a frozen weight (Hu et al. 2021). It starts at zero."""

    def __init__(self, inputs: int, outputs: int, rank: int) -> None:
        super().__init__()
        self.a = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
        self.b = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor, frozen: nn.Linear) -> Tensor:
        return frozen(x) + F.linear(F.linear(x, self.a), self.b)


class TunedBlock(nn.Module):
    """The updates to one BERT block. The block itself is the encoder's, and is not saved."""

    def __init__(self, width: int, inner: int, rank: int, dropout: float) -> None:
        super().__init__()
        self.query, self.value, self.mixed = (LowRank(width, width, rank) for _ in range(3))
        self.up, self.down = LowRank(width, inner, rank), LowRank(inner, width, rank)
        self.dropout = nn.Dropout(dropout)

    def forward(self, target: Tensor, window: Tensor, mask: Tensor, block: Any) -> Tensor:
        """Take the target [uses, width] through the block, beside its window's states."""
        attended = self._attend(target, window, mask, block.attention.self)
        out = block.attention.output
        target = out.LayerNorm(target + self.dropout(self.mixed(attended, out.dense)))
        inner = block.intermediate.intermediate_act_fn(self.up(target, block.intermediate.dense))
        return block.output.LayerNorm(target + self.dropout(self.down(inner, block.output.dense)))

    def _attend(self, target: Tensor, window: Tensor, mask: Tensor, attention: Any) -> Tensor:
        # With one query, the key and value weights can be applied to it and to the weighted
        # mean, and not to every piece. The key's bias adds the same to all of a head's scores.
        heads, size = attention.num_attention_heads, attention.attention_head_size
        query = self.query(target, attention.query).unflatten(1, (heads, size)) / size**0.5
        wanted = query.transpose(0, 1) @ attention.key.weight.unflatten(0, (heads, size))
        scores = torch.baddbmm(mask, wanted.transpose(0, 1), window.mT)
        means = self.dropout(scores.softmax(dim=-1)) @ window
        frozen, update = (
            own.transpose(0, 1) @ weight.unflatten(0, (heads, size)).mT
            for own, weight in (
                (means, attention.value.weight),
                (means @ self.value.a.T, self.value.b),
            )
        )
        return (frozen + update).transpose(0, 1).flatten(1) + attention.value.bias


class TunedTop(nn.ModuleList):
    """Gives the target's state below the first tuned block and after each."""

    def forward(self, states: Tensor, blocks: Sequence[Any]) -> Tensor:
        """From `encoding.states` to [uses, blocks + 1, width]."""
        mask, path = context_mask(states), [target_means(states, 0)]
        for layer, (tuned, block) in enumerate(zip(self, blocks, strict=True)):
            path.append(tuned(path[-1], layer_states(states, layer), mask, block))
        return torch.stack(path, dim=1)
