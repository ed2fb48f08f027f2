"""The shipped models. These download XLM-R base."""

import subprocess
import sys
import zipfile
from dataclasses import asdict
from pathlib import Path

import pandas as pd
import pytest
import torch

from lightning_app import Model, induce_senses, read_corpus
from lightning_app.cli.config import load_config, read_section
from lightning_app.encoding.encoder import Encoder
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.resources import MODELS, SAMPLE
from tests.test_training import score

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def fast():
    return Model.load("fast")


@pytest.mark.parametrize("name", ["accurate", "fast"])
def test_a_shipped_model_is_small_and_follows_its_recipe(name):
    assert sum(path.stat().st_size for path in MODELS[name].iterdir()) <= 25e6
    manifest = Model.load(name).manifest
    assert asdict(manifest.encoder) == asdict(
        read_section(EncoderSettings, "data.encoder", [name], [])
    )
    assert dict(load_config(name).model.metric).items() <= manifest.network["metric"].items()


def test_short_modern_sentences_come_out_sensibly(fast):
    def relatedness(other):
        return fast.judge_pair("bank", "The bank approved my loan.", other, "en")["relatedness"]

    assert relatedness("Her bank charges high fees.") > 3.5
    assert relatedness("We had a picnic on the bank of the river.") < 2.5


def test_senses_of_short_sentences(fast):
    animal = ["The cat caught a mouse.", "A mouse ate the cheese.", "Owls hunt mice at night."]
    device = ["Click the left mouse button.", "Plug the mouse and keyboard into the laptop."]
    uses = pd.DataFrame({"lemma": "mouse", "context": animal + device})
    assert induce_senses(uses, fast, "en").tagged.sense.tolist() == [1, 1, 1, 2, 2]


def test_the_fastest_precision_is_close_to_float32_and_ignores_the_batch():
    fastest, exact = (
        Encoder(
            EncoderSettings(layers=[6], special_tokens=True, precision=precision),
            torch.device("cpu"),
        )
        for precision in ("fastest", "float32")
    )
    uses = exact.uses(read_corpus(SAMPLE).uses)[::6]
    found, expected = fastest.encode(uses), exact.encode(uses)
    mean, deviation = expected.mean(dim=0), expected.std(dim=0)
    cosines = torch.cosine_similarity(*((e - mean) / deviation for e in (found, expected)), dim=-1)
    assert cosines.mean() > 0.98
    torch.testing.assert_close(fastest.encode(uses[:2]), found[:2], atol=0.02, rtol=0)


def test_the_wheel_judges_and_finds_senses_without_a_warning(tmp_path, monkeypatch, wickit):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist"]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next((tmp_path / "dist").iterdir())) as wheel:
        assert "lightning_app/checkpoints/accurate/network.safetensors" in wheel.namelist()
        wheel.extractall(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    code = "from lightning_app.resources import MODELS; "
    code += (
        f"assert MODELS['fast'].is_relative_to({str(tmp_path)!r}); import lightning_app.__main__"
    )
    for command, out in (("judge", "judged.tsv"), ("senses", "senses")):
        arguments = [command, SAMPLE, "--model", "fast", "--out", out]
        done = subprocess.run(
            [sys.executable, "-c", code, *arguments], capture_output=True, text=True
        )
        assert (done.returncode, done.stderr.count("\n")) == (0, 1), done.stderr
    assert score(wickit, SAMPLE, "judged.tsv")["alpha"]["average"] > 0.35
    assert Path("senses/report.html").stat().st_size > 1e6
