"""The one path from uses to vectors, for the cache, for training and for inference."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd
import torch
from torch import Tensor

from lightning_app.corpus.targets import bare_lemma
from lightning_app.encoding import hardware
from lightning_app.encoding.batches import by_length, pack
from lightning_app.encoding.int8 import PROBES, quantise
from lightning_app.encoding.pieces import Use, Window, Windower
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.encoding.source import Source
from lightning_app.encoding.states import put_states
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
        self.shape: tuple[int, ...] = (len(self.layers), source.width)
        self.dtype = torch.float32
        self._marked = settings.target == "marked"
        if self._marked and (settings.tuned or source.tokenizer.token_to_id("<t>") is None):
            raise WickitError("target: marked is for an encoder with a <t> token, and not tuned")
        self._read = self.layers
        if settings.tuned:
            top = max(self.layers)
            if not 0 <= top - settings.tuned <= min(self.layers):
                fewest = top - min(self.layers)
                raise WickitError(f"with layers {settings.layers}, tuned is {fewest} to {top}")
            self.layers = list(range(top - settings.tuned, top))
            self.shape, self.dtype = (settings.tuned, self.window, source.width + 1), torch.float16

    @property
    def sizes(self) -> dict[str, Any]:
        """What a network on these vectors must know. Tuned, layers count from the first block."""
        tuned = self.settings.tuned
        return {
            "width": self.source.width,
            "layers": [n - self.layers[0] for n in self._read] if tuned else self.layers,
            "tuned": tuned,
            "inner": self.source.inner_width if tuned else 0,
        }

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
            "pooling": "none" if self.settings.tuned else "window" if self._marked else "mean",
            "window": self.window,
            "special_tokens": self.settings.special_tokens,
            "precision": self.precision,
        }

    @cached_property
    def windower(self) -> Windower:
        return Windower(self.source.tokenizer, self.window, self.settings.special_tokens)

    @cached_property
    def transformer(self) -> Any:
        # Imported late: with every vector cached, transformers is never needed.
        from lightning_app.encoding.transformer import Transformer

        # Loading draws random numbers. Training must not depend on whether the cache was warm.
        with torch.random.fork_rng(devices=[]), torch.inference_mode(False):
            dtype = torch.bfloat16 if self.precision == "bfloat16" else torch.float32
            transformer = Transformer(self.source, self.layers, dtype).to(self.device)
            if self.precision == "int8":
                tokenizer = self.source.tokenizer
                probes = [tokenizer.encode(text).ids for text in PROBES]
                batch = pack([Window(ids, 0, len(ids)) for ids in probes], self.device)
                quantise(transformer, lambda: transformer(batch))
            return transformer

    @cached_property
    def tuned_blocks(self) -> tuple[Any, ...]:
        """The frozen blocks that read the states of `layers`, which a network adds updates to."""
        if not self.settings.tuned:
            return ()
        from lightning_app.encoding.transformer import load_blocks

        with torch.random.fork_rng(devices=[]), torch.inference_mode(False):
            return tuple(block.to(self.device) for block in load_blocks(self.source, self.layers))

    def uses(self, table: pd.DataFrame) -> list[Use]:
        """The uses of a table, as this encoder reads them."""
        uses = list(map(Use, *(table[name].tolist() for name in Use._fields)))
        if self.settings.target == "lemma":
            words = {lemma: bare_lemma(lemma).replace("_", " ") for lemma in set(table.lemma)}
            return [use.saying(words[lemma]) for use, lemma in zip(uses, table.lemma, strict=True)]
        if self._marked:
            return [use.saying(f"<t>{use.context[use.start : use.end]}</t>") for use in uses]
        return uses

    def encode(self, uses: Sequence[Use], advance: Callable[[int], object] | None = None) -> Tensor:
        """Return [uses, layers, width] or, if tuned, `states`: on the CPU, in the order given."""
        windows = self.windower(uses) if uses else []
        if self._marked:
            windows = [window.whole() for window in windows]
        vectors = torch.zeros(len(uses), *self.shape, dtype=self.dtype)
        with torch.no_grad():
            for rows in by_length(windows, hardware.batch_pieces(self.device)):
                chosen = [windows[row] for row in rows]
                if self.settings.tuned:
                    batch = pack([window.whole() for window in chosen], self.device)
                    states = self.transformer.pieces(batch).cpu().split(batch.sizes.tolist())
                    for row, window, state in zip(rows, chosen, states, strict=True):
                        put_states(vectors[row], state, window)
                else:
                    vectors[rows] = self.transformer(pack(chosen, self.device)).cpu()
                if advance:
                    advance(len(rows))
        return vectors
