"""wickit: word meaning in context. The names here are the Python API; see docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lightning_app.errors import WickitError

if TYPE_CHECKING:
    from lightning_app.corpus.read import read_corpus
    from lightning_app.inference.model import Model
    from lightning_app.metrics.scores import score

__all__ = ["Model", "WickitError", "read_corpus", "score"]
_MODULES = {"Model": "inference.model", "read_corpus": "corpus.read", "score": "metrics.scores"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that what needs no torch does not wait for it."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
