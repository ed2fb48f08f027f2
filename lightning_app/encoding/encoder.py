"""The one path from uses to vectors, for the cache, for training and for inference."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from lightning_app.encoding import hardware
from lightning_app.encoding.batches import by_length, pack
from lightning_app.encoding.pieces import Use, Windower
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.encoding.source import Source
from lightning_app.errors import WickitError


class Encoder:
    """Encodes uses. The weights are loaded when the first vector is asked for."""

    def __init__(self, settings: EncoderSettings, device: torch.device | None = None) -> None:
        self.settings = settings
        self.device = device or hardware.best_device()
        self.precision = hardware.resolve_precision(settings.precision, self.device)
        self.source = source = Source(settings.name, settings.revision)
        depth = source.depth
        if not settings.layers or not all(-depth - 1 <= n <= depth for n in settings.layers):
            raise WickitError(f"layers {settings.layers}: {settings.name} has layers 0 to {depth}")
        self.layers = [n % (depth + 1) for n in settings.layers]
        self.window = source.max_pieces if settings.window is None else settings.window
        if not 0 < self.window <= source.max_pieces:
            raise WickitError(
                f"window {self.window}: {settings.name} takes 1 to {source.max_pieces} pieces"
            )
        self.shape = (len(self.layers), source.width)

    @property
    def pinned(self) -> EncoderSettings:
        """The settings that name these very weights, from any folder and on any later day."""
        name = str(self.source.folder) if self.source.local else self.settings.name
        return replace(self.settings, name=name, revision=self.source.revision)

    @property
    def key(self) -> dict[str, Any]:
        """Everything but the use itself that a vector depends on."""
        return {
            **self.source.fingerprints,
            "layers": self.layers,
            "pooling": "mean",
            "window": self.window,
            "special_tokens": self.settings.special_tokens,
            "precision": self.precision,
        }

    @cached_property
    def windower(self) -> Windower:
        return Windower(self.source.tokenizer, self.window, self.settings.special_tokens)

    @cached_property
    def transformer(self) -> nn.Module:
        # Imported late: with every vector cached, transformers is never needed.
        from lightning_app.encoding.transformer import Transformer

        # Loading draws random numbers. Training must not depend on whether the cache was warm.
        with torch.random.fork_rng(devices=[]), torch.inference_mode(False):
            dtype = getattr(torch, self.precision)
            return Transformer(self.source, self.layers, dtype).to(self.device)

    def encode(self, uses: Sequence[Use], advance: Callable[[int], object] | None = None) -> Tensor:
        """Return float32 vectors on the CPU, [uses, layers, width], in the order given."""
        windows = self.windower(uses)
        vectors = torch.empty(len(uses), *self.shape)
        with torch.no_grad():
            for rows in by_length(windows, hardware.batch_pieces(self.device)):
                batch = pack([windows[row] for row in rows], self.device)
                vectors[rows] = self.transformer(batch).cpu()
                if advance:
                    advance(len(rows))
        return vectors
