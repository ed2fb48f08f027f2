"""Vectors on disk, keyed on content and shared between tasks, runs and processes.

Each encoder setting has a folder with append-only files: ``vectors`` holds the rows, ``keys`` a
digest of each row's context and span, and ``checksums`` one of the row itself. A row is synced
before its key is written and counts only if both are whole, so a killed job or a full disk cannot
leave a wrong vector. A row that was damaged later is encoded again, and the last for a key counts.
"""

import hashlib
import logging
import math
import os
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd
import torch
from filelock import FileLock

from lightning_app.encoding.chunks import chunks, progress
from lightning_app.encoding.folder import DESCRIPTION, KEY_BYTES, VECTORS, describe, setting_folder
from lightning_app.encoding.pieces import Use
from lightning_app.errors import WickitError
from lightning_app.wording import counted

CHECKSUM = np.dtype("<u4")
UNCHECKED = 0  # the checksum of a row from a release that wrote none
ZEROS = bytes(32)  # so many zero bytes in an unchecked row mean that it is damaged
log = logging.getLogger(__name__)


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
        self.folder = setting_folder(VECTORS, encoder.key)
        self._keys, self._vectors = self.folder / "keys", self.folder / "vectors"
        self._checksums = self.folder / "checksums"
        self._sound: set[int] = set()  # rows that have been checked
        self._dtype = np.dtype(f"<f{encoder.dtype.itemsize}")
        self._row_bytes = self._dtype.itemsize * math.prod(encoder.shape)
        self._rows: dict[bytes, int] = {}
        self._known = b""  # the keys of the whole rows, as last read
        self._description = describe(encoder.key)

    def fill(
        self, uses: Sequence[Use], rank_and_world_size: tuple[int, int] = (0, 1)
    ) -> np.ndarray:
        """Encode whichever uses are missing, and return each use's row in `vectors`.

        Of several processes, each first encodes the uses of its rank, and then any that are still
        missing. None waits for another, so none can time out.
        """
        rank, world_size = rank_and_world_size
        if world_size > 1:
            self.fill(uses[rank::world_size])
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
        """The uses that have no sound row, each once."""
        self._refresh()
        wanted = {_key(use): use for use in uses}
        self._forget_damaged([key for key in wanted if key in self._rows])
        return [use for key, use in wanted.items() if key not in self._rows]

    def _forget_damaged(self, keys: list[bytes]) -> None:
        if not (keys := [key for key in keys if self._rows[key] not in self._sound]):
            return
        stored = self._checksums.read_bytes() if self._checksums.exists() else b""
        checksums = np.frombuffer(stored.ljust(self._count * 4, b"\0"), CHECKSUM, self._count)
        # States are padded with zeros, so there a run of them is no sign of damage.
        vectors, padded, damaged = self.vectors, self.encoder.key.get("pooling") == "none", 0
        for key in sorted(keys, key=self._rows.__getitem__):
            row = self._rows[key]
            if checksums[row] != UNCHECKED:
                sound = checksums[row] == _checksum(key, vectors[row])
            else:
                sound = vectors[row].any() if padded else ZEROS not in vectors[row].tobytes()
            if sound:
                self._sound.add(row)
            else:
                del self._rows[key]
                damaged += 1
        if damaged:
            log.warning("The cache has %s, to be encoded again.", counted(damaged, "damaged row"))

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
            self._rows, self._sound, self._known = {}, set(), b""
        for row in range(self._count, len(keys) // KEY_BYTES):
            self._rows[keys[row * KEY_BYTES : (row + 1) * KEY_BYTES]] = row
        self._known = keys

    def _append(self, keys: list[bytes], vectors: np.ndarray) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "lock"):
            description = self.folder / DESCRIPTION
            if not description.exists() or description.read_bytes() != self._description.encode():
                description.write_bytes(self._description.encode())
            for path in (self._keys, self._vectors, self._checksums):
                path.touch()
            self._refresh()
            new = [i for i, key in enumerate(keys) if key not in self._rows]
            if len(new) < len(keys):  # another job was quicker
                keys, vectors = [keys[i] for i in new], vectors[new]
            # Drop what a broken write left, keys first, so that no old key names a new row.
            os.truncate(self._keys, self._count * KEY_BYTES)
            os.truncate(self._vectors, self._count * self._row_bytes)
            os.truncate(self._checksums, self._count * CHECKSUM.itemsize)  # or pad with UNCHECKED
            vectors = np.ascontiguousarray(vectors, self._dtype)
            checksums = np.array(list(map(_checksum, keys, vectors, strict=True)), CHECKSUM)
            _append_synced(self._vectors, vectors.data)
            _append_synced(self._checksums, checksums.tobytes())
            _append_synced(self._keys, b"".join(keys))
            self._refresh()


def _key(use: Use) -> bytes:
    content = f"{use.start}:{use.end}:{use.context}".encode()
    return hashlib.blake2b(content, digest_size=KEY_BYTES).digest()


def _checksum(key: bytes, row: np.ndarray) -> int:
    return zlib.crc32(row.data, zlib.crc32(key))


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
