"""From a context and a span to the window of pieces that the encoder reads."""

from collections.abc import Sequence
from typing import NamedTuple

from tokenizers import Encoding, Tokenizer

from lightning_app.errors import WickitError


class Use(NamedTuple):
    """A context and its target's span. The identifier only serves messages."""

    context: str
    start: int
    end: int
    identifier: str = ""

    def saying(self, word: str) -> Use:
        """The same context with another word as its target."""
        context = self.context[: self.start] + word + self.context[self.end :]
        return Use(context, self.start, self.start + len(word), self.identifier)


class Window(NamedTuple):
    """Piece ids, of which ``ids[first:last]`` are the target's."""

    ids: list[int]
    first: int
    last: int

    def whole(self) -> Window:
        """The same window with all of its pieces as the target."""
        return Window(self.ids, 0, len(self.ids))


class Windower:
    """Cuts windows of at most ``size`` pieces, special tokens included, centred on the target."""

    def __init__(self, tokenizer: Tokenizer, size: int, special_tokens: bool) -> None:
        self.tokenizer = tokenizer
        self.prefix: list[int] = []
        self.suffix: list[int] = []
        if special_tokens:
            framed = tokenizer.encode("a")
            text = [i for i, sequence in enumerate(framed.sequence_ids) if sequence is not None]
            self.prefix, self.suffix = framed.ids[: text[0]], framed.ids[text[-1] + 1 :]
        self.room = size - len(self.prefix) - len(self.suffix)

    def __call__(self, uses: Sequence[Use]) -> list[Window]:
        contexts = [use.context for use in uses]
        encodings = self.tokenizer.encode_batch(contexts, add_special_tokens=False)
        return [self._window(use, pieces) for use, pieces in zip(uses, encodings, strict=True)]

    def _window(self, use: Use, pieces: Encoding) -> Window:
        target = [i for i, (a, b) in enumerate(pieces.offsets) if a < use.end and b > use.start]
        if not target or target[-1] - target[0] >= self.room:
            fault = f"is longer than the window of {self.room} pieces" if target else "has no piece"
            text = use.context[use.start : use.end][:40]
            raise WickitError(f"use {use.identifier}: the target {text!r} {fault}")
        first, last = target[0], target[-1] + 1
        left = first - (self.room - (last - first)) // 2
        left = max(0, min(left, len(pieces) - self.room))
        shift = len(self.prefix) - left
        ids = self.prefix + pieces.ids[left : left + self.room] + self.suffix
        return Window(ids, first + shift, last + shift)
