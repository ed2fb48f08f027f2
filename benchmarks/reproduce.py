"""Reproduce the Funzac paper's Table 2 and Figure 1. Run it again to go on after a break.

python -m benchmarks.reproduce data/raw/comedi
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from lightning_app import atomic

LANGUAGES = [
    "average",
    "chinese",
    "german",
    "english",
    "norwegian",
    "russian",
    "spanish",
    "swedish",
]
# Sarumi et al. (2025), Table 2, in the order above.
PUBLISHED = {
    "baseline-ogwic": [0.123, 0.059, 0.274, 0.102, 0.124, 0.112, 0.175, 0.018],
    "linear-ogwic": [0.174, 0.068, 0.185, 0.280, 0.025, 0.192, 0.375, 0.091],
    "adapter-ogwic": [0.340, 0.187, 0.396, 0.394, 0.283, 0.341, 0.435, 0.347],
    "ensemble-ogwic": [0.242, -0.052, 0.199, 0.347, 0.217, 0.316, 0.330, 0.337],
    "baseline-diswic": [0.118, 0.387, 0.093, 0.064, 0.076, 0.049, 0.077, 0.081],
    "linear-diswic": [0.083, 0.398, 0.067, 0.016, -0.118, 0.045, 0.052, 0.119],
    "adapter-diswic": [0.146, 0.402, 0.127, 0.092, 0.113, 0.091, 0.103, 0.097],
    "ensemble-diswic": [0.170, 0.433, 0.167, 0.056, 0.178, 0.076, 0.088, 0.194],
}
SYSTEMS = [*PUBLISHED, "multitask-shared", "multitask-separate"]


def wickit(*arguments: object) -> str:
    words = [str(argument) for argument in arguments]
    print("wickit", *words, file=sys.stderr, flush=True)
    done = subprocess.run([sys.executable, "-m", "lightning_app", *words], stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout.decode()


def train(system: str, data: Path, out: Path) -> Path:
    """Return the system's model folder, after whatever training it still needs."""
    runs = out / system
    if not any(runs.glob("**/model")):
        if system.startswith("ensemble"):
            # `fit` would do too, but this way both tasks share one export and boosters resume.
            if not (out / "features").exists():
                wickit("export", data, "--config", system, "--out", out / "features")
            wickit("boost", out / "features", "--config", system, "--out", runs / "model")
        else:
            saved = sorted(runs.glob("*/checkpoints/last.ckpt"), key=lambda p: p.stat().st_mtime)
            resume = ["--ckpt_path", saved[-1]] if saved else []
            place = ["--data.path", data, "--trainer.default_root_dir", out]
            wickit("fit", "--config", system, *place, *resume)
    return next(runs.glob("**/model"))


def evaluate(system: str, data: Path, out: Path) -> None:
    if not (scores := out / system / "test.json").exists():
        model, judged = train(system, data, out), out / system / "test.tsv"
        wickit("judge", data, "--split", "test", "--model", model, "--out", judged)
        with atomic.new_file(scores) as draft:
            draft.write_text(wickit("score", data, judged, "--split", "test", "--json"))


def table(out: Path) -> str:
    def row(*cells: str) -> str:
        return "| " + " | ".join(cells) + " |"

    def number(value: float | None) -> str:
        return "n/a" if value is None else f"{value:.3f}".replace("0.", ".").replace("-", "−")

    lines = []
    for measure, title in [("alpha", "OGWiC, α"), ("rho", "DisWiC, ρ")]:
        lines += [row(title, "average", "ZH", "DE", "EN", "NO", "RU", "ES", "SV")]
        lines += [row("---", *["--:"] * len(LANGUAGES))]
        for system in SYSTEMS:
            path = out / system / "test.json"
            if path.exists() and (ours := json.loads(path.read_bytes()).get(measure)):
                lines.append(row(f"`{system}`", *(number(ours.get(name)) for name in LANGUAGES)))
                if system in PUBLISHED:
                    lines.append(row("*paper*", *(f"*{number(x)}*" for x in PUBLISHED[system])))
        lines.append("")
    return "\n".join(lines)


def draw(data: Path, path: Path) -> None:
    import torch

    from lightning_app.corpus.read import read_corpus
    from lightning_app.encoding.encoder import Encoder
    from lightning_app.encoding.pairs import PairVectors
    from lightning_app.encoding.settings import EncoderSettings
    from lightning_app.nn.features import cosine
    from lightning_app.report.densities import cosine_densities

    corpus = read_corpus(data, "train")
    corpus = corpus.select(corpus.has_label(["ogwic"]))
    vectors = PairVectors(corpus, Encoder(EncoderSettings()))
    cosines = torch.cat([cosine(e1, e2).flatten() for _, e1, e2 in vectors.batches()])
    with atomic.new_file(path) as draft:
        cosine_densities(cosines.numpy(), corpus.pairs.rating.to_numpy()).savefig(draft, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="CoMeDi, with train, dev and test")
    parser.add_argument("--out", type=Path, default=Path("runs/paper"))
    parser.add_argument("--only", nargs="+", choices=SYSTEMS, default=SYSTEMS, metavar="SYSTEM")
    args = parser.parse_args()
    for system in args.only:
        evaluate(system, args.data, args.out)
    if not (figure := args.out / "cosine-densities.png").exists():
        draw(args.data, figure)
    print(table(args.out))
    print(f"Figure 1: {figure}")


if __name__ == "__main__":
    main()
