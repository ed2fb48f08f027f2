"""What decides a use's vector."""

from dataclasses import dataclass, field
from typing import Literal

Precision = Literal["auto", "fastest", "float32", "bfloat16", "int8"]


@dataclass
class EncoderSettings:
    """How uses become vectors. The defaults are those of the CoMeDi organisers.

    Args:
        name: A Hugging Face encoder, by hub name or folder.
        revision: A branch, tag or commit on the hub.
        layers: The layers to read: 0 is the embeddings, 1 the first block, -1 the last.
        window: How many pieces to keep around the target. Null is all that the encoder takes.
        special_tokens: Whether to put the encoder's start and end tokens around the window.
        precision: Of the matrix products. Auto is bfloat16 where the hardware has it. Fastest is
            int8 on an x86 CPU, and elsewhere the same as auto.
        target: What stands in the target's place: its own form, or its lemma. Marked is for
            encoders such as XL-LEXEME: the form between <t> and </t>, and the window's mean.
        tuned: How many blocks, counted down from the last layer read, training may change.
    """

    name: str = "FacebookAI/xlm-roberta-base"
    revision: str | None = None
    layers: list[int] = field(default_factory=lambda: [-1])
    window: int | None = None
    special_tokens: bool = False
    precision: Precision = "auto"
    target: Literal["form", "lemma", "marked"] = "form"
    tuned: int = 0
