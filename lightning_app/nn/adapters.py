"""Adapter blocks (Houlsby et al. 2019), one for each side of a pair."""

from torch import Tensor, nn


class Adapter(nn.Module):
    """e' = e + up(dropout(GELU(down(e))))"""

    def __init__(self, width: int, bottleneck: int, dropout: float) -> None:
        super().__init__()
        self.down = nn.Linear(width, bottleneck)
        self.activation = nn.Sequential(nn.GELU(), nn.Dropout(dropout))
        self.up = nn.Linear(bottleneck, width)

    def forward(self, e: Tensor) -> Tensor:
        return e + self.up(self.activation(self.down(e)))


class TwinAdapters(nn.Module):
    """Gives e1' and e2', from a block each or, if tied, from the same block."""

    def __init__(self, width: int, bottleneck: int, dropout: float, tied: bool) -> None:
        super().__init__()
        count = 1 if tied else 2
        self.blocks = nn.ModuleList(Adapter(width, bottleneck, dropout) for _ in range(count))

    def forward(self, e1: Tensor, e2: Tensor) -> list[Tensor]:
        return [self.blocks[0](e1), self.blocks[-1](e2)]
