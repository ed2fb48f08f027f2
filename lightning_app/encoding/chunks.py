"""A large encoding job, taken a part at a time."""

from collections.abc import Iterator, Sequence

from tqdm import tqdm

from lightning_app.encoding.pieces import Use

# About a minute's work for a small CPU: this bounds memory, and what an interruption loses.
CHUNK_CHARACTERS = 200_000
CHUNK_USES = 1024


def chunks(uses: Sequence[Use]) -> Iterator[list[Use]]:
    """Group uses of like length. The longest go first, so that a lack of memory shows at once."""
    chunk: list[Use] = []
    size = 0
    for use in sorted(uses, key=lambda use: -len(use.context)):
        chunk.append(use)
        size += len(use.context)
        if size >= CHUNK_CHARACTERS or len(chunk) == CHUNK_USES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def progress(total: int) -> tqdm:
    """A bar on a terminal, and nothing in a log or when there is nothing to do."""
    return tqdm(total=total, desc="Encoding", unit="use", disable=None if total else True)
