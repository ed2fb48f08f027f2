"""Vectors on disk, keyed on content and shared between tasks, runs and processes.

Each encoder setting has a folder with two append-only files: ``vectors`` holds float32 rows
and ``keys`` a digest of each row's context and span. A row is synced before its key is written
and counts only if both are whole, so a killed job or a full disk cannot leave a wrong vector.
"""

import hashlib
import json
import math
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from lightning_app.encoding.chunks import chunks, progress
from lightning_app.encoding.encoder import Encoder
from lightning_app.encoding.pieces import Use

FORMAT_VERSION = 1
KEY_BYTES = 16


def cache_root() -> Path:
    return Path(os.environ.get("WICKIT_CACHE") or user_cache_path("wickit")).expanduser()


class VectorCache:
    """The stored vectors of one encoder setting."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        description = json.dumps(encoder.key, sort_keys=True, indent=2)
        name = hashlib.sha256(description.encode()).hexdigest()[:32]
        self.folder = cache_root() / f"vectors-v{FORMAT_VERSION}" / name
        self._keys, self._vectors = self.folder / "keys", self.folder / "vectors"
        self._row_bytes = 4 * math.prod(encoder.shape)
        self._rows: dict[bytes, int] = {}
        self._count = 0
        if not (self._keys.exists() and self._vectors.exists()):
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / "encoder.json").write_text(description)
            self._keys.touch()
            self._vectors.touch()

    def fill(self, uses: Sequence[Use]) -> np.ndarray:
        """Encode whichever uses are missing, and return each use's row in `vectors`."""
        keys = [_key(use) for use in uses]
        self._refresh()
        missing = {key: use for key, use in zip(keys, uses, strict=True) if key not in self._rows}
        with progress(len(missing)) as bar:
            for planned in chunks(list(missing.values())):
                chunk = [use for use in planned if _key(use) not in self._rows]
                bar.update(len(planned) - len(chunk))  # another job has done these meanwhile
                vectors = self.encoder.encode(chunk, bar.update)
                self._append([_key(use) for use in chunk], vectors.numpy())
        return np.array([self._rows[key] for key in keys], dtype=np.int64)

    @property
    def vectors(self) -> np.ndarray:
        """All rows, memory-mapped: [rows, layers, width]."""
        shape = (self._count, *self.encoder.shape)
        if not self._count:
            return np.empty(shape, dtype="<f4")
        return np.asarray(np.memmap(self._vectors, dtype="<f4", mode="r", shape=shape))

    def _refresh(self) -> None:
        whole = min(
            self._keys.stat().st_size // KEY_BYTES, self._vectors.stat().st_size // self._row_bytes
        )
        if whole < self._count:
            self._rows, self._count = {}, 0
        with self._keys.open("rb") as file:
            file.seek(self._count * KEY_BYTES)
            for row in range(self._count, whole):
                self._rows.setdefault(file.read(KEY_BYTES), row)
        self._count = whole

    def _append(self, keys: list[bytes], vectors: np.ndarray) -> None:
        with FileLock(self.folder / "lock"):
            self._refresh()
            # Drop what a broken write left, keys first, so that no old key names a new row.
            os.truncate(self._keys, self._count * KEY_BYTES)
            os.truncate(self._vectors, self._count * self._row_bytes)
            _append_synced(self._vectors, vectors.astype("<f4").tobytes())
            _append_synced(self._keys, b"".join(keys))
            self._refresh()


def _key(use: Use) -> bytes:
    content = f"{use.start}:{use.end}:{use.context}".encode()
    return hashlib.blake2b(content, digest_size=KEY_BYTES).digest()


def _append_synced(path: Path, data: bytes) -> None:
    with path.open("ab") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
