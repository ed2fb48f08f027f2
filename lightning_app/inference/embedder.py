"""A learned metric's vector for each use. It goes in the cache as an encoder's does."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import pandas as pd
import torch
from safetensors.torch import save
from torch import Tensor

from lightning_app.encoding.cache import VectorCache
from lightning_app.encoding.encoder import Encoder
from lightning_app.encoding.hardware import batch_pieces
from lightning_app.encoding.pieces import Use
from lightning_app.nn.metric import MetricNetwork


class Embedder:
    """The encoder with the network on it."""

    # A cosine sums thousands of rounding errors, which cancel to about 1e-5.
    dtype = torch.float16

    def __init__(self, encoder: Encoder, network: MetricNetwork) -> None:
        self.encoder, self.network = encoder, network
        self.shape: tuple[int, ...] = (len(network.members) * encoder.source.width,)
        self._below = VectorCache(encoder)  # training may have left states there

    @cached_property
    def key(self) -> dict[str, Any]:
        digest = hashlib.sha256(save(self.network.state_dict()))
        digest.update(str(self.encoder.sizes).encode())
        return self.encoder.key | {"network": digest.hexdigest()}

    def uses(self, table: pd.DataFrame) -> list[Use]:
        return self.encoder.uses(table)

    @torch.no_grad()
    def encode(self, uses: Sequence[Use], advance: Callable[[int], object] | None = None) -> Tensor:
        network = self.network.to(self.encoder.device)
        network.blocks = self.encoder.tuned_blocks
        vectors = torch.empty(len(uses), *self.shape, dtype=self.dtype)
        # In attention a use takes a vector for each member and head, so few fit in a CPU's cache.
        part = batch_pieces(self.encoder.device) // 20
        for start in range(0, len(uses), part):
            below = self._below.peek(uses[start : start + part]).to(self.encoder.device)
            vectors[start : start + part] = network.embed(below).cpu()
            if advance:
                advance(len(below))
        return vectors
