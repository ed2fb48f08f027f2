"""The `wickit` command. For a quick start, each command imports only what it needs."""

import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence

from lightning_app.cli.parser import TRAINER_COMMANDS, build_parser
from lightning_app.errors import WickitError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        # Redirected on Windows, they are in a code page that has no α and no Cyrillic.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    gc.set_threshold(100_000)  # by default, collections take a fifth of the time of the imports
    atexit.register(_skip_last_collection)
    log = logging.getLogger("lightning_app")
    log.setLevel(logging.INFO)
    log.handlers = [logging.StreamHandler(sys.stderr)]
    log.propagate = False
    try:
        return _run(arguments) or 0
    except BrokenPipeError:  # as in `wickit check DATA | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (WickitError, OSError) as error:
        print("wickit: error:", " ".join(str(error).splitlines()), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _skip_last_collection() -> None:
    """It takes half a second. But Triton, which CUDA's torch brings, reports leaks without it."""
    if "triton" not in sys.modules:
        gc.freeze()


def _run(arguments: list[str]) -> int | None:
    if arguments and arguments[0] in TRAINER_COMMANDS:
        from lightning_app.cli.trainer import run_trainer

        run_trainer(arguments)
        return None
    parser = build_parser()
    args, overrides = parser.parse_known_args(arguments or ["--help"])
    if overrides and "config" not in args:
        parser.error(f"unrecognized arguments: {' '.join(overrides)}")
    args.overrides = overrides
    from lightning_app.cli import commands

    return getattr(commands, args.command.replace("-", "_"))(args)
