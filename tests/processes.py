"""Real processes that start at once: each is forked from one that has done the slow imports."""

import itertools
import multiprocessing
import os
import pkgutil
import signal
import sys
import tempfile
from pathlib import Path

from lightning.pytorch.utilities import rank_zero_only

from lightning_app.cli.main import main
from lightning_app.encoding import chunks

FORKED = multiprocessing.get_context("forkserver")
FORKED.set_forkserver_preload(["lightning_app.cli.trainer", "tests.processes"])


class Job:
    """A `wickit` command in this folder, with no input. `before` runs first in its process."""

    def __init__(self, *arguments, environment=None, before=None):
        self.printed = tempfile.TemporaryDirectory()
        place = (Path.cwd(), dict(environment or os.environ), Path(self.printed.name))
        self.process = FORKED.Process(target=_run, args=(list(map(str, arguments)), *place, before))
        self.process.start()

    def finish(self, code=0):
        """Return its standard output and error, once it has ended with that code."""
        self.process.join(timeout=300)
        self.process.kill()
        with self.printed as folder:
            out, err = (Path(folder, name).read_text("utf-8") for name in ("1", "2"))
        assert self.process.exitcode == code, err
        return out, err


def die_at(owner, name, call):
    """Make that call of that function kill this process."""
    chunks.CHUNK_USES = 50
    owner, calls = pkgutil.resolve_name(f"lightning_app.{owner}"), itertools.count(1)
    original = getattr(owner, name)

    def counted(*args, **kwargs):
        if next(calls) == call:
            os.kill(os.getpid(), signal.SIGKILL)
        return original(*args, **kwargs)

    setattr(owner, name, counted)


def _run(arguments, folder, environment, printed, before):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    rank_zero_only.rank = int(environment.get("LOCAL_RANK", 0))  # Lightning reads it on import
    for stream in (1, 2):
        os.dup2(os.open(printed / str(stream), os.O_WRONLY | os.O_CREAT), stream)
    if before:
        before()
    sys.exit(main(arguments))
