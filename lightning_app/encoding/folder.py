"""Where the cache is, and what it holds. This needs no torch."""

import hashlib
import json
import os
import shutil
from pathlib import Path
from typing import Any

import pandas as pd
from platformdirs import user_cache_path

# The two parts of the cache, each named with its format's version.
VECTORS = "vectors-v1"
WEIGHTS = "weights-v1"
DESCRIPTION = "encoder.json"
KEY_BYTES = 16


def cache_root() -> Path:
    return Path(os.environ.get("WICKIT_CACHE") or user_cache_path("wickit")).expanduser()


def describe(key: dict[str, Any]) -> str:
    return json.dumps(key, sort_keys=True, indent=2)


def setting_folder(part: str, key: dict[str, Any]) -> Path:
    """Where a part of the cache keeps what follows from that key."""
    return cache_root() / part / hashlib.sha256(describe(key).encode()).hexdigest()[:32]


def _setting_folders() -> list[Path]:
    # WICKIT_CACHE may be a folder that holds other things too.
    patterns = (f"vectors-v*/*/{DESCRIPTION}", "vectors-v*/*/keys", f"weights-v*/*/{DESCRIPTION}")
    return sorted({path.parent for pattern in patterns for path in cache_root().glob(pattern)})


def _description(folder: Path) -> dict[str, Any]:
    """The folder's key, or nothing if its file is damaged."""
    try:
        return {**json.loads((folder / DESCRIPTION).read_bytes())}
    except OSError, ValueError, TypeError:
        return {}


def cache_contents() -> pd.DataFrame:
    """A row for each encoder setting."""
    rows = []
    for folder in _setting_folders():
        key = _description(folder)
        sizes = {path.name: path.stat().st_size for path in folder.iterdir()}
        kind = "states for tuning" if key.get("pooling") == "none" else "vectors"
        kind = "a model's vectors" if "network" in key else kind
        kind = "a model's weights" if folder.parent.match("weights-v*") else kind
        facts = [str(key.get(name, "")) for name in ("layers", "window", "precision")]
        rows.append((kind, *facts, sizes.get("keys", 0) // KEY_BYTES, sum(sizes.values()) / 1e6))
    return pd.DataFrame(rows, columns=["holds", "layers", "window", "precision", "uses", "MB"])


def clear_cache() -> None:
    for folder in _setting_folders():
        shutil.rmtree(folder)
