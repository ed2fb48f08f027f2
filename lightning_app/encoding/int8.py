"""Matrix products in 8 bits, which x86 CPUs run at least twice as fast as float32.

They rest on private operators of torch, so `int8_works` tries them before a job depends on them.
"""

from collections.abc import Mapping
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# Read once, to see which dimensions are huge. Any ordinary text shows the same ones.
PROBES = [
    "The old bridge over the river was closed in 1894, and nobody has crossed it since.",
    "Am Abend saßen sie noch lange im Garten und sprachen über die Ernte.",
    "Вчера мы долго шли по лесу, но так и не нашли дороги домой.",
    "这个城市的经济发展很快，人们的生活也改变了。",
    "Cuando llegó la carta, mi padre ya había vendido la casa del pueblo.",
    "Hon öppnade fönstret och såg ut över den stilla sjön.",
]
# Without VNNI, two products are summed in 16 bits, which larger weights would overflow.
WEIGHT_LEVELS = 64
# How much of a dimension's excess size moves into the weights (SmoothQuant's exponent).
SMOOTHING = 1 / 3
# Torch ends each rounded row with its step and its lowest value. Weights of zero meet those bytes.
RANGE_BYTES = 8


def quantised(weight: Tensor, bias: Tensor | None, inputs: Tensor) -> dict[str, Tensor]:
    """The tensors of an `Int8Linear` for inputs like these, [pieces, columns].

    Stored weights hold these tensors: a change here needs a new version in `folder.WEIGHTS`.
    """
    centre, spread = inputs.mean(dim=0), inputs.std(dim=0)
    spread = spread.clamp(min=max(float(spread.median()), 1e-6))
    scratch = weight.square()
    scale = (spread / scratch.mean(dim=0).sqrt().clamp(min=1e-6)) ** SMOOTHING
    scaled = torch.mul(weight, scale, out=scratch)
    largest = torch.maximum(scaled.amax(dim=1), -scaled.amin(dim=1))
    steps = largest.clamp(min=1e-12) / WEIGHT_LEVELS
    levels = scaled.div_(steps[:, None]).round_()
    return {
        "factor": 1 / scale,
        "offset": -centre / scale,
        "levels": F.pad(levels.to(torch.int8), (0, RANGE_BYTES)).contiguous(),
        "steps": steps,
        "sums": levels.sum(dim=1) * steps,
        "bias": F.linear(centre, weight, bias),
    }


class Int8Linear(nn.Module):
    """A linear layer on oneDNN's integer kernel.

    Each piece is scaled by its own range, so that its result does not depend on its batch.

    Args:
        tensors: As `quantised` gives them.
        in_place: Whether it may overwrite its input, which spares the processor's cache.
    """

    def __init__(self, tensors: Mapping[str, Tensor], in_place: bool = False) -> None:
        super().__init__()
        self.in_place = in_place
        self.factor, self.offset = tensors["factor"], tensors["offset"]
        self.steps, self.sums, self.bias = tensors["steps"], tensors["sums"], tensors["bias"]
        self.packed = torch.ops.onednn.qlinear_prepack(tensors["levels"], None)
        self.zero_points = torch.zeros(len(self.steps), dtype=torch.long)

    def forward(self, x: Tensor) -> Tensor:
        smoothed = torch.addcmul(self.offset, x, self.factor, out=x if self.in_place else None)
        # One call finds each row's range and rounds it, so that row ≈ low + step·levels.
        rows = torch.ops.quantized.embedding_bag_byte_prepack(smoothed.flatten(0, -2))
        ranges = rows[:, -RANGE_BYTES:].clone(memory_format=torch.contiguous_format)
        step, low = ranges.view(torch.float32).split(1, dim=1)
        output = self.product(rows)
        torch.addcmul(self.bias, output, step, out=output).addcmul_(low, self.sums)
        return output.view(*x.shape[:-1], -1)

    def product(self, levels: Tensor) -> Tensor:
        return torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, self.packed, self.steps, self.zero_points, None,
            1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip


@cache
def int8_works() -> bool:
    """Whether this torch has the operators, and they get a product of the largest levels right."""
    random = torch.Generator().manual_seed(0)
    weight, x = (torch.randn(rows, 64, generator=random).sign() for rows in (48, 16))
    x = torch.cat([x, -x])
    try:
        with torch.autocast("cpu", enabled=False):
            expected = F.linear(x, weight)
            error = Int8Linear(quantised(weight, None, x))(x) - expected
    except AttributeError, RuntimeError, TypeError:
        return False
    return bool(error.norm() < 0.02 * expected.norm())
