"""Windows laid end to end, so that no work is spent on padding."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

import torch
from torch import Tensor

from lightning_app.encoding.pieces import Window


class Packed(NamedTuple):
    """A batch of windows. Those of equal length that follow each other form a run."""

    runs: list[Tensor]  # piece ids, each [windows, length]
    targets: Tensor  # where the targets' pieces are among all pieces
    sizes: Tensor  # how many pieces each window's target has


def pack(windows: Sequence[Window], device: torch.device) -> Packed:
    runs = [
        torch.tensor([window.ids for window in run], device=device)
        for _, run in groupby(windows, key=lambda window: len(window.ids))
    ]
    starts = accumulate((len(window.ids) for window in windows), initial=0)
    targets = [
        start + i
        for start, window in zip(starts, windows, strict=False)
        for i in range(window.first, window.last)
    ]
    sizes = [window.last - window.first for window in windows]
    return Packed(runs, torch.tensor(targets, device=device), torch.tensor(sizes, device=device))


def by_length(windows: Sequence[Window], pieces: int) -> Iterator[list[int]]:
    """Yield the windows' indices, shortest first, in batches of up to so many pieces."""
    batch: list[int] = []
    filled = 0
    for i in sorted(range(len(windows)), key=lambda i: len(windows[i].ids)):
        if batch and filled + len(windows[i].ids) > pieces:
            yield batch
            batch, filled = [], 0
        batch.append(i)
        filled += len(windows[i].ids)
    if batch:
        yield batch
