"""Outputs that are whole or absent."""

import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lightning_app.errors import WickitError


def check_new_file(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, a file that cannot or must not be written."""
    if path.is_dir():
        raise WickitError(f"{path} is a folder; give a file name for the output")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise WickitError(f"{path} is an input; choose another name for the output")


def check_new_folder(path: Path) -> None:
    if path.exists() and (path.is_file() or any(path.iterdir())):
        raise WickitError(f"{path} already exists; choose another name or remove it")


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yield a name to write to, which takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.partial{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Like `new_file`, but never in the place of a folder that has contents."""
    check_new_folder(path)
    with new_file(path.resolve()) as draft:
        draft.mkdir()
        yield draft
