import os
import shutil
from dataclasses import dataclass

import pytest
from hypothesis import settings

from lightning_app.resources import SAMPLE

# Tiny encoders gain nothing from more threads, and several tests run at once.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

TINY_METRIC = ["--data.encoder.layers=[2,3]", "--data.encoder.tuned=2", "--data.batch_size=4"]
TINY_METRIC += ["--model.learning_rate=1.5e-3"]
# How far a unit vector's values may move with the batch or the threads: a last bit can tip an 8-bit
# level. Predictions magnify that without bound, so tests that encode twice compare vectors.
ROUNDING = 0.02


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has an empty cache and an empty working folder."""
    monkeypatch.setenv("WICKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    from tests.tiny import make_encoder

    return make_encoder(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def metric_run(tiny, tmp_path_factory):
    """A finished run of a learned metric on the tiny encoder, which no test may change."""
    from lightning_app.cli.main import main

    root = tmp_path_factory.mktemp("metric")
    flags = [f"--data.encoder.name={tiny}", f"--trainer.default_root_dir={root}", *TINY_METRIC]
    flags += ["--model.marker=true", "--data.encoder.target=lemma"]  # as the large models have
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WICKIT_CACHE", str(root / "cache"))
        patch.setenv("XDG_STATE_HOME", str(root / "state"))
        assert main(["fit", "--config=fast", "--trainer.log_every_n_steps=1", *flags]) == 0
    return root / "fast/version_0"


@pytest.fixture
def metric(metric_run):
    return metric_run / "model"


@pytest.fixture
def sample(tmp_path):
    """A copy of the sample that a test may change."""
    return shutil.copytree(SAMPLE, tmp_path / "sample")


@dataclass
class Result:
    code: int
    out: str
    err: str


@pytest.fixture
def wickit(capsys):
    """Run a command, which must succeed or, with `fails`, end in one line of error."""
    from lightning_app.cli.main import main

    def run(*arguments, fails=False):
        capsys.readouterr()
        result = Result(main([str(argument) for argument in arguments]), *capsys.readouterr())
        assert bool(result.code) == fails, result.err
        if fails and not result.out:
            assert result.err.splitlines()[-1].startswith("wickit: error: ")
            lines = [line for line in result.err.splitlines() if not line.startswith("Device: ")]
            assert len(lines) == 1 or arguments[0] == "download"  # after its terms
        return result

    return run


@pytest.fixture
def fit(wickit, tiny, tmp_path):
    """Train a preset briefly on the tiny encoder, and return the run's folder."""

    def run(preset, *flags):
        short = ["--ensemble.iterations", 5]
        if not preset.startswith(("baseline", "accurate", "english", "fast")):
            short += ["--trainer.max_epochs", 2]
        if preset.startswith(("accurate", "english", "fast")):
            short += TINY_METRIC
        result = wickit("fit", "--config", preset, "--data.encoder.name", tiny, *short, *flags)
        return (tmp_path / "work" / result.out.split("Model: ")[1].splitlines()[0]).parent

    return run
