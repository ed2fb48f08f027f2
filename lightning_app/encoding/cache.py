"""Vectors on disk, keyed on content and shared between tasks, runs and processes.

Each encoder setting has a folder with two append-only files: ``vectors`` holds the rows
and ``keys`` a digest of each row's context and span. A row is synced before its key is written
and counts only if both are whole, so a killed job or a full disk cannot leave a wrong vector.
"""

import hashlib
import json
import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd
import torch
from filelock import FileLock

from lightning_app.encoding.chunks import chunks, progress
from lightning_app.encoding.folder import FORMAT_VERSION, KEY_BYTES, cache_root
from lightning_app.encoding.pieces import Use
from lightning_app.errors import WickitError


class Encodes(Protocol):
    """Gives each use an array of one shape, which follows from `key` and the use alone."""

    shape: tuple[int, ...]
    dtype: torch.dtype

    @property
    def key(self) -> dict[str, Any]: ...

    def uses(self, table: pd.DataFrame) -> list[Use]: ...

    def encode(
        self, uses: Sequence[Use], advance: Callable[[int], object] | None = None
    ) -> torch.Tensor: ...


class VectorCache:
    """The stored vectors of one encoder setting."""

    def __init__(self, encoder: Encodes) -> None:
        self.encoder = encoder
        description = json.dumps(encoder.key, sort_keys=True, indent=2)
        name = hashlib.sha256(description.encode()).hexdigest()[:32]
        self.folder = cache_root() / f"vectors-v{FORMAT_VERSION}" / name
        self._keys, self._vectors = self.folder / "keys", self.folder / "vectors"
        self._dtype = np.dtype(f"<f{encoder.dtype.itemsize}")
        self._row_bytes = self._dtype.itemsize * math.prod(encoder.shape)
        self._rows: dict[bytes, int] = {}
        self._known = b""  # the keys of the whole rows, as last read
        self._description = description

    def fill(self, uses: Sequence[Use], share: tuple[int, int] = (0, 1)) -> np.ndarray:
        """Encode whichever uses are missing, and return each use's row in `vectors`.

        Of several processes, each begins with its own share. No barrier follows, so none can time
        out: one that is done helps the others.
        """
        if share[1] > 1:
            self.fill(uses[share[0] :: share[1]])
        missing = self.missing(uses)
        with progress(len(missing)) as bar:
            for planned in chunks(missing):
                chunk = [use for use in planned if _key(use) not in self._rows]
                bar.update(len(planned) - len(chunk))  # another job has done these meanwhile
                if chunk:
                    vectors = self.encoder.encode(chunk, bar.update)
                    self._append([_key(use) for use in chunk], vectors.numpy())
        keys = [_key(use) for use in uses]
        if any(key not in self._rows for key in keys):
            raise WickitError(f"{self.folder}: the cache was cleared meanwhile; run again")
        return np.array([self._rows[key] for key in keys], dtype=np.int64)

    def missing(self, uses: Sequence[Use]) -> list[Use]:
        """The uses that have no row, each once."""
        self._refresh()
        return [
            use for key, use in {_key(use): use for use in uses}.items() if key not in self._rows
        ]

    def peek(self, uses: Sequence[Use]) -> torch.Tensor:
        """The uses' arrays, from the cache as far as it has them. Nothing is added to it."""
        self._refresh()
        rows = np.array([self._rows.get(_key(use), -1) for use in uses])
        encoded = self.encoder.encode([uses[i] for i in np.flatnonzero(rows < 0).tolist()])
        if len(encoded) == len(uses):
            return encoded
        found = torch.from_numpy(self.vectors[np.maximum(rows, 0)])
        found[torch.from_numpy(rows < 0)] = encoded
        return found

    @property
    def vectors(self) -> np.ndarray:
        """All rows, memory-mapped: [rows, layers, width]."""
        shape = (self._count, *self.encoder.shape)
        if not self._count:
            return np.empty(shape, dtype=self._dtype)
        return np.asarray(np.memmap(self._vectors, dtype=self._dtype, mode="r", shape=shape))

    @property
    def _count(self) -> int:
        return len(self._known) // KEY_BYTES

    def _refresh(self) -> None:
        whole = min(_size(self._keys) // KEY_BYTES, _size(self._vectors) // self._row_bytes)
        keys = self._keys.read_bytes()[: whole * KEY_BYTES] if whole else b""
        if not keys.startswith(self._known):  # cut short or cleared, and perhaps filled again
            self._rows, self._known = {}, b""
        for row in range(self._count, len(keys) // KEY_BYTES):
            self._rows.setdefault(keys[row * KEY_BYTES : (row + 1) * KEY_BYTES], row)
        self._known = keys

    def _append(self, keys: list[bytes], vectors: np.ndarray) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "lock"):
            if not (self._keys.exists() and self._vectors.exists()):
                (self.folder / "encoder.json").write_text(self._description)
                self._keys.touch()
                self._vectors.touch()
            self._refresh()
            new = [i for i, key in enumerate(keys) if key not in self._rows]
            if len(new) < len(keys):  # another job was quicker
                keys, vectors = [keys[i] for i in new], vectors[new]
            # Drop what a broken write left, keys first, so that no old key names a new row.
            os.truncate(self._keys, self._count * KEY_BYTES)
            os.truncate(self._vectors, self._count * self._row_bytes)
            _append_synced(self._vectors, vectors.astype(self._dtype, copy=False).data)
            _append_synced(self._keys, b"".join(keys))
            self._refresh()


def _key(use: Use) -> bytes:
    content = f"{use.start}:{use.end}:{use.context}".encode()
    return hashlib.blake2b(content, digest_size=KEY_BYTES).digest()


def _append_synced(path: Path, data: bytes | memoryview) -> None:
    try:
        with path.open("ab") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        advice = "`wickit cache --clear` frees space, and WICKIT_CACHE moves the cache"
        raise WickitError(f"{path}: {error.strerror}; {advice}") from error


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
