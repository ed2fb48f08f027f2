"""Clocks for a call and for a whole process."""

import subprocess
import sys
import time
from collections.abc import Callable

# A process's peak starts at that of the one that starts it, so this small one stands in between.
METER = """
import os, sys, time
start = time.perf_counter()
job = os.posix_spawn(sys.executable, [sys.executable, *sys.argv[1:]], os.environ)
_, status, usage = os.wait4(job, 0)
print(f"\\n{time.perf_counter() - start} {usage.ru_maxrss}", end="")
sys.exit(status != 0)
"""


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_python(*arguments: object) -> tuple[float, float, str]:
    """A new interpreter's seconds, its peak memory in GB, and what it printed."""
    line = [sys.executable, "-c", METER, *map(str, arguments)]
    ended = subprocess.run(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    printed, _, measured = ended.stdout.rpartition("\n")
    if ended.returncode:
        sys.exit(printed)
    elapsed, peak = map(float, measured.split())
    return elapsed, peak * (1 if sys.platform == "darwin" else 1024) / 1e9, printed


def command(*arguments: object) -> str:
    return "{:.1f} s, {:.1f} GB".format(*run_python("-m", "lightning_app", *arguments))


def call(code: str) -> str:
    """The time of the code's last line alone, and the peak of the whole process."""
    *before, last = code.splitlines()
    lines = [*before, "import time", "start = time.perf_counter()", last]
    _, peak, printed = run_python("-c", "\n".join([*lines, "print(time.perf_counter() - start)"]))
    return f"{float(printed.split()[-1]):.2f} s, {peak:.1f} GB"
