"""Weights & Biases, through its real client in offline mode."""

import json
import os
import socket
from pathlib import Path

import pytest
import wandb
import yaml
from wandb.proto.wandb_internal_pb2 import Record

from lightning_app import read_corpus
from lightning_app.report import dashboard
from lightning_app.resources import SAMPLE
from tests.conftest import TINY_METRIC
from tests.processes import Job
from tests.test_devices import EXAMPLES
from tests.test_training import network_settings, score

BLOCK = 32768


@pytest.fixture
def logged_out(tmp_path):
    def run(*arguments):
        environment = {key: value for key, value in os.environ.items() if "WANDB" not in key}
        environment |= {"HOME": str(tmp_path), "WANDB_ERROR_REPORTING": "false"}
        assert "wandb sync" in Job(*arguments, environment=environment).finish()[1]

    return run


def records(folder):
    """The client's log: LevelDB's layout, after a header of seven bytes."""
    (path,) = folder.glob("wandb/offline-*/*.wandb")
    data, at, pending = path.read_bytes(), 7, b""
    while at + 7 <= len(data):
        size, kind = int.from_bytes(data[at + 4 : at + 6], "little"), data[at + 6]
        pending += data[at + 7 : at + 7 + size]
        at += 7 + size
        at += -at % BLOCK if -at % BLOCK < 7 else 0
        if kind in (1, 4):
            yield Record.FromString(pending)
            pending = b""


def history(folder):
    found = {}
    for item in (item for record in records(folder) for item in record.history.item):
        found.setdefault(item.key or item.nested_key[0], []).append(json.loads(item.value_json))
    return found


def group(folder):
    return next(record.run.run_group for record in records(folder) if record.HasField("run"))


def sentences_in(folder):
    files = [path.read_bytes() for path in (folder / "wandb").rglob("*") if path.is_file()]
    starts = [u.context[: u.start] for u in read_corpus(SAMPLE).uses.itertuples() if u.start > 12]
    return any(start.encode() in content for start in starts for content in files)


def test_a_run_and_its_boosters_share_a_group_and_send_no_sentence(logged_out, wickit, tiny):
    flags = [
        f"--data.encoder.name={tiny}",
        "--trainer.max_epochs=1",
        "--trainer.log_every_n_steps=1",
    ]
    logged_out("fit", "-c", "multitask-shared", "-c", "wandb", *flags)
    assert [path.name for path in Path().iterdir()] == ["runs"]
    run = Path("runs/multitask-shared/version_0")
    found, scores = history(run), score(wickit, SAMPLE / "dev", run / "predictions.tsv")
    assert found["val/rho/english"] == [pytest.approx(scores["rho"]["english"], abs=1e-6)]
    assert {"train/loss", "val/alpha/average", "cosine densities", "confusion/all_table"} <= set(
        found
    )
    (model,) = (r.artifact for r in records(run) if r.artifact.type == "model")
    assert {entry.path for entry in model.manifest.contents} == {
        "README.md",
        "model.json",
        "network.safetensors",
    }
    assert not sentences_in(run)

    wickit("export", SAMPLE, "--model", run / "model", "--out", "features")
    logged_out("boost", "features", "-c", "wandb", "--ensemble.iterations=4", "--out", "boosted")
    assert group(Path("features")) == group(run) == "multitask-shared/version_0"
    curve = history(Path("features"))["boosters/ogwic-xgboost"]
    assert len(curve) == 4 and curve[-1] < curve[0]


def test_the_sweeps_arguments_run_and_sentences_go_when_asked(logged_out, tiny):
    sweep = yaml.safe_load((EXAMPLES / "sweep.yaml").read_text())
    drawn = {
        key: own.get("max") or own.get("values", [SAMPLE])[-1]
        for key, own in sweep["parameters"].items()
    }
    assert sweep["command"][:2] + sweep["command"][-1:] == ["${env}", "wickit", "${args}"]
    flags = [f"--{key}={value}" for key, value in drawn.items()]
    flags = [*TINY_METRIC, *flags, f"--data.encoder.name={tiny}", "--wandb.sentences=true"]
    logged_out(*sweep["command"][2:-1], *flags)
    run = Path("runs/fast/version_0")
    assert network_settings(run)["metric"]["rank"] == drawn["model.metric.rank"]
    assert sweep["metric"]["name"] in history(run)
    assert sentences_in(run)


def test_a_login_without_a_connection_costs_no_run(fit, monkeypatch, tmp_path):
    monkeypatch.setattr(dashboard, "PATIENCE", 2)
    monkeypatch.delenv("WANDB_MODE", raising=False)
    with socket.socket() as closed:  # ours, and not listening
        closed.bind(("127.0.0.1", 0))
        server = f"http://127.0.0.1:{closed.getsockname()[1]}"
        settings = {"BASE_URL": server, "API_KEY": "0" * 40, "ERROR_REPORTING": "false"}
        for name, value in settings.items():
            monkeypatch.setenv(f"WANDB_{name}", value)
        monkeypatch.setenv("HOME", str(tmp_path))
        run = fit("baseline-ogwic", "--config=wandb")
        wandb.teardown()
    assert "val/alpha/average" in history(run)


def test_a_disabled_dashboard_stays_disabled(fit, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "disabled")
    assert not (fit("baseline-ogwic", "--config=wandb") / "wandb").exists()


def test_a_dashboard_that_fails_in_the_middle_costs_no_run(fit, monkeypatch, tmp_path):
    def broken(*args, **kwargs):
        raise wandb.errors.CommError("gone")

    for name, value in {"MODE": "offline", "ERROR_REPORTING": "false"}.items():
        monkeypatch.setenv(f"WANDB_{name}", value)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(wandb.Run, "log", broken)
    assert (fit("linear-ogwic", "--config=wandb") / "predictions.tsv").is_file()
    wandb.teardown()
