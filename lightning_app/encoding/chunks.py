"""A large encoding job, taken a part at a time."""

import random
from collections.abc import Sequence

from tqdm import tqdm

from lightning_app.encoding.pieces import Use

# About a minute's work for a small CPU: this bounds memory, and what an interruption loses.
CHUNK_CHARACTERS = 200_000
CHUNK_USES = 1024


def chunks(uses: Sequence[Use]) -> list[list[Use]]:
    """Group uses of like length. The longest go first, so that a lack of memory shows at once.

    The rest come in an order that no seed fixes: jobs that share a cache would otherwise all work
    on the same chunk at the same time.
    """
    found: list[list[Use]] = []
    size = 0
    for use in sorted(uses, key=lambda use: -len(use.context)):
        if not found or size >= CHUNK_CHARACTERS or len(found[-1]) == CHUNK_USES:
            found.append([])
            size = 0
        found[-1].append(use)
        size += len(use.context)
    return found[:1] + random.Random().sample(found[1:], len(found[1:]))


def progress(total: int) -> tqdm:
    """A bar on a terminal, and nothing in a log or when there is nothing to do."""
    return tqdm(total=total, desc="Encoding", unit="use", disable=None if total else True)
