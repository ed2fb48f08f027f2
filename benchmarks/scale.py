"""Time `check` and `score` on made-up word usage graphs of 100,000 and of a million judgments.

python -m benchmarks.scale
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import combinations, islice
from pathlib import Path

import numpy as np

USES, PAIRS, ANNOTATORS = 100, 1000, 2  # of each lemma


def write_study(folder: Path, lemmas: int) -> None:
    random = np.random.default_rng(0)
    predictions = ["identifier1\tidentifier2\trating\tdisagreement"]
    for lemma in (f"word{number:04}" for number in range(lemmas)):
        names = [f"{lemma}_1850_fiction_{number}" for number in range(USES)]
        uses = ["lemma\tidentifier\tcontext\tindexes_target_token"]
        uses += [f"{lemma}\t{name}\tThe {lemma} {'and so on ' * 20}\t4:12" for name in names]
        judgments = ["identifier1\tidentifier2\tannotator\tjudgment\tcomment\tlemma"]
        for a, b in islice(combinations(names, 2), PAIRS):
            guess, *ratings = random.integers(1, 5, ANNOTATORS + 1)
            judgments += [f"{a}\t{b}\tperson{i}\t{r}\t\t{lemma}" for i, r in enumerate(ratings)]
            predictions.append(f"{a}\t{b}\t{guess}\t{random.random():.6f}")
        (folder / "data" / lemma).mkdir(parents=True)
        for name, lines in {"uses": uses, "judgments": judgments}.items():
            (folder / "data" / lemma / f"{name}.csv").write_text("\n".join(lines))
    (folder / "judged.tsv").write_text("\n".join(predictions))


def measure(*arguments: object) -> str:
    command = [sys.executable, "-m", "lightning_app", *map(str, arguments)]
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{arguments[0]} {time.perf_counter() - start:.1f} s, {peak / 1e9:.2f} GB"


if __name__ == "__main__":
    for lemmas in (50, 500):
        with tempfile.TemporaryDirectory() as name:
            write_study(folder := Path(name), lemmas)
            times = measure("check", folder), measure("score", folder, folder / "judged.tsv")
            print(f"{lemmas * PAIRS * ANNOTATORS:,} judgments:", "; ".join(times))
