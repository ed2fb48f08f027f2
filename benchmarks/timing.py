"""Clocks for a call and for a whole process."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_python(*arguments: object) -> tuple[float, float, str]:
    """A new interpreter's seconds, its peak memory in GB, and what it printed."""
    with tempfile.TemporaryFile("w+") as printed:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stdout=printed, stderr=printed
        )
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
        printed.seek(0)
        if status:
            sys.exit(printed.read())
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return elapsed, peak / 1e9, printed.read()


def command(*arguments: object) -> str:
    return "{:.1f} s, {:.1f} GB".format(*run_python("-m", "lightning_app", *arguments))


def call(code: str) -> str:
    """The time of the code's last line alone, and the peak of the whole process."""
    *before, last = code.splitlines()
    lines = [*before, "import time", "start = time.perf_counter()", last]
    _, peak, printed = run_python("-c", "\n".join([*lines, "print(time.perf_counter() - start)"]))
    return f"{float(printed.split()[-1]):.2f} s, {peak:.1f} GB"
