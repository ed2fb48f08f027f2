"""The shipped models on a GPU: beside sentence-transformers, and in training.

pip install -e ".[benchmarks]"
python -m benchmarks.gpu data/raw/comedi

Speed does not depend on the weights' values. So where there is no hub, `--random-weights DIR`
makes encoders from the config.json and tokenizer.json in DIR/xlm-roberta-base and its like.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import torch
from transformers import AutoConfig, AutoModel

from benchmarks.rivals import beside_sentence_transformers
from benchmarks.timing import run_python
from lightning_app import Model
from lightning_app.encoding.encoder import Encoder
from lightning_app.resources import MODELS


def with_random_weights(folder: Path) -> str:
    if not (folder / "model.safetensors").exists():
        with torch.device("cuda"):
            AutoModel.from_config(AutoConfig.from_pretrained(folder)).save_pretrained(folder)
    return str(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--models", nargs="+", default=list(MODELS))
    parser.add_argument("--pairs", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--random-weights", type=Path, metavar="DIR")
    args = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("torch finds no GPU")
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    for name in args.models:
        model = Model.load(name)
        settings = model.manifest.encoder
        if args.random_weights:
            folder = with_random_weights(args.random_weights / Path(settings.name).name)
            model.encoder = Encoder(settings := replace(settings, name=folder, revision=None))
        beside_sentence_transformers(name, model, args)
        if name != "english":  # whose preset also needs the sense-tagged text
            flags = [args.data, name, f"--data.encoder.name={settings.name}"]
            printed = run_python("-m", "benchmarks.training", *flags)[2]
            print(f"  training: {printed.splitlines()[-1]}", flush=True)


if __name__ == "__main__":
    main()
