"""The one path from uses to vectors, for the cache, for training and for inference."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from lightning_app.corpus.languages import language_code
from lightning_app.corpus.words.lemmas import lemma_words
from lightning_app.encoding import hardware
from lightning_app.encoding.batches import by_length, pack
from lightning_app.encoding.bert import BertTransformer
from lightning_app.encoding.block import block_shapes
from lightning_app.encoding.pieces import Use, Window, Windower
from lightning_app.encoding.settings import EncoderSettings, Precision
from lightning_app.encoding.source import Source
from lightning_app.encoding.transformer import Plan, Transformer
from lightning_app.encoding.updates import Shapes, Updates
from lightning_app.errors import WickitError

# These take text in any language, but their vectors mean little outside English.
ENGLISH_ENCODERS = {"FacebookAI/roberta-base", "FacebookAI/roberta-large"}


class Sizes:
    """What a network must know of its encoder.

    Args:
        width: Of a vector.
        layers: The layers that are read.
        tunable: For each block that training may change, the shapes of its matrices.
    """

    # Not a dataclass: the parser would ask the user for its fields.
    def __init__(self, width: int, layers: list[int], tunable: Sequence[Shapes] = ()) -> None:
        self.width, self.layers, self.tunable = width, layers, list(tunable)


class Encoder:
    """Gives each use a vector in each layer read. Weights are loaded when they are first needed.

    Args:
        settings: What decides the vectors.
        device: By default, the best that there is.
        keep_weights: Whether quantised weights go in the cache. That suits a finished model, and
            not one whose updates still change.
    """

    dtype = torch.float32

    def __init__(
        self,
        settings: EncoderSettings,
        device: torch.device | None = None,
        keep_weights: bool = False,
    ) -> None:
        self.settings, self.keep_weights = settings, keep_weights
        self.device = device or hardware.best_device()
        self.precision = hardware.resolve_precision(settings.precision, self.device)
        self.source = source = Source(settings.name, settings.revision)
        depth = source.depth
        if not settings.layers or not all(-depth - 1 <= n <= depth for n in settings.layers):
            raise WickitError(f"layers {settings.layers}: {settings.name} has layers 0 to {depth}")
        self.layers = [n % (depth + 1) for n in settings.layers]
        if not 0 <= settings.tuned <= max(self.layers):
            raise WickitError(f"with layers {settings.layers}, tuned is 0 to {max(self.layers)}")
        self.window = source.max_pieces if settings.window is None else settings.window
        if not 0 < self.window <= source.max_pieces:
            raise WickitError(
                f"window {self.window}: {settings.name} takes 1 to {source.max_pieces} pieces"
            )
        self.shape: tuple[int, ...] = (len(self.layers), source.width)
        self._marked = settings.target == "marked"
        if self._marked and source.tokenizer.token_to_id("<t>") is None:
            raise WickitError("target: marked is for an encoder with a <t> token")
        self._merged: Updates | None = None
        self._loaded: dict[tuple[object, ...], Transformer] = {}

    @cached_property
    def sizes(self) -> Sizes:
        source, tuned = self.source, self.settings.tuned
        if not tuned:
            return Sizes(source.width, self.layers)
        if source.has_bert_blocks:
            shapes = [block_shapes(source.width, source.inner_width) for _ in range(tuned)]
            return Sizes(source.width, self.layers, shapes)
        from lightning_app.encoding.any_transformer import any_block_shapes

        return Sizes(source.width, self.layers, any_block_shapes(source, max(self.layers), tuned))

    @property
    def pinned(self) -> EncoderSettings:
        """The settings with an absolute path or a hub commit, so they always name these weights."""
        name = str(self.source.folder) if self.source.local else self.settings.name
        return replace(self.settings, name=name, revision=self.source.revision)

    @property
    def key(self) -> dict[str, Any]:
        """What a vector depends on, apart from its use and from any merged updates."""
        return {
            **self.source.fingerprints,
            "layers": self.layers,
            "pooling": "window" if self._marked else "mean",
            "window": self.window,
            "special_tokens": self.settings.special_tokens,
            "precision": self.precision,
        }

    def merged(self, updates: Updates) -> Encoder:
        """Another encoder, with these updates in its weights. It is as fast as a plain one."""
        other = copy.copy(self)
        other._merged, other._loaded = updates, {}
        return other

    def uses(self, table: pd.DataFrame) -> list[Use]:
        """The uses of a table, as this encoder reads them."""
        if self.settings.name in ENGLISH_ENCODERS:
            self._check_english(table)
        uses = list(map(Use, *(table[name].tolist() for name in Use._fields), strict=True))
        if self.settings.target == "lemma":
            return [use.saying(word) for use, word in zip(uses, lemma_words(table), strict=True)]
        if self._marked:
            return [use.saying(f"<t>{use.context[use.start : use.end]}</t>") for use in uses]
        return uses

    def _check_english(self, table: pd.DataFrame) -> None:
        for language in table.language.unique():
            if language != "english" and language_code(language):
                raise WickitError(
                    f"the data has uses in {language}, and the model's encoder, "
                    f"{self.settings.name}, knows only English; `accurate` knows both"
                )

    @cached_property
    def windower(self) -> Windower:
        return Windower(self.source.tokenizer, self.window, self.settings.special_tokens)

    def fits(self, table: pd.DataFrame) -> np.ndarray:
        """Whether each use's target has pieces, and few enough to leave its window some room."""
        codes, targets = pd.factorize(
            np.array([u.context[u.start : u.end] for u in self.uses(table)], object)
        )
        pieces = self.source.tokenizer.encode_batch(list(targets), add_special_tokens=False)
        lengths = np.array([sum(b > a for a, b in target.offsets) for target in pieces])[codes]
        return np.asarray((lengths > 0) & (lengths < self.windower.room - 2))

    def windows(self, uses: Sequence[Use]) -> list[Window]:
        if not uses:
            return []
        tokenizer = self.source.tokenizer_for([use.context for use in uses])
        windows = Windower(tokenizer, self.window, self.settings.special_tokens)(uses)
        return [window.whole() for window in windows] if self._marked else windows

    @torch.no_grad()
    def encode(self, uses: Sequence[Use], advance: Callable[[int], object] | None = None) -> Tensor:
        """Return [uses, layers, width], on the CPU and in the order given."""
        return self._vectors(uses, lambda batch: self.transformer(batch), advance).cpu()

    def tune(self, uses: Sequence[Use], updates: Updates) -> Tensor:
        """Like `encode`, but on the device and with gradients for the updates in training."""
        return self._vectors(uses, lambda batch: self._tunable(batch, updates))

    def _vectors(
        self,
        uses: Sequence[Use],
        run: Callable[..., Tensor],
        advance: Callable[[int], object] | None = None,
    ) -> Tensor:
        hardware.keep_freed_memory()
        windows = self.windows(uses)
        vectors = torch.zeros(len(uses), *self.shape, device=self.device)
        for rows in by_length(windows, hardware.batch_pieces(self.device)):
            vectors[rows] = run(pack([windows[row] for row in rows], self.device))
            if advance:
                advance(len(rows))
        return vectors

    @property
    def transformer(self) -> Transformer:
        return self.loaded(self.layers, self.precision)

    @property
    def _tunable(self) -> Transformer:
        return self.loaded(self.layers, self.precision, len(self.sizes.tunable))

    def loaded(self, layers: Sequence[int], precision: Precision, tuned: int = 0) -> Transformer:
        """The weights for these layers, loaded once. `Plan` explains the arguments."""
        if (key := (*layers, precision, tuned)) not in self._loaded:
            plan = Plan(
                self.source, layers, self.device, precision, self._merged, tuned, self.keep_weights
            )
            self._loaded[key] = self.load(plan)
        return self._loaded[key]

    @staticmethod
    def load(plan: Plan) -> Transformer:
        hardware.limit_kernel_caches()
        with (
            # Loading may draw random numbers, and training must not depend on when it happens.
            torch.random.fork_rng(devices=[]),
            torch.inference_mode(False),
            torch.no_grad(),
            torch.autocast("cpu", enabled=False),
        ):
            if plan.source.has_bert_blocks:
                return BertTransformer(plan)
            from lightning_app.encoding.any_transformer import AnyTransformer  # takes seconds

            return AnyTransformer(plan)
