"""Jobs that are killed, disks that fill, and files from strangers."""

import errno
import os
import shutil
import signal
import sys
from functools import partial
from pathlib import Path

import pytest
import torch

from lightning_app import Model, WickitError
from lightning_app.encoding import source
from lightning_app.encoding.cache import VectorCache
from lightning_app.encoding.folder import cache_contents, cache_root
from lightning_app.ensemble import boosters
from lightning_app.resources import SAMPLE
from tests.conftest import TINY_METRIC
from tests.processes import Job, die_at
from tests.test_cache import assert_right
from tests.test_encoding import USES, encoder
from tests.test_training import weights


def killed(owner, name, call, *arguments):
    """Run a command, and kill it outright at that call of that function."""
    Job(*arguments, before=partial(die_at, owner, name, call)).finish(-signal.SIGKILL)


def test_a_killed_embed_keeps_its_whole_rows_and_no_others(metric, wickit):
    killed("encoding.cache", "_append_synced", 4, "embed", SAMPLE, "--model", metric)
    assert cache_contents().uses.tolist() == [50]
    model = Model.load(metric)
    found, expected = model.judge(SAMPLE), model.judge(SAMPLE, cache=False)
    assert cache_contents().uses.tolist() == [150]
    assert (found.relatedness - expected.relatedness).abs().max() < 2e-3


@pytest.mark.parametrize(
    ("flags", "step"),
    [
        (
            [
                "--config=fast",
                *TINY_METRIC,
                "--data.linked_uses=4",
                "--checkpoint_minutes=1e-9",
                "--trainer.limit_train_batches=12",
            ],
            10,
        ),
        (["--config=multitask-shared"], 11),
    ],
    ids=["within an epoch", "between epochs"],
)
def test_a_killed_fit_resumes_to_the_same_weights(wickit, tiny, flags, step):
    flags = ["fit", *flags, f"--data.encoder.name={tiny}", "--trainer.max_epochs=3", "--name=a"]
    killed("training.module:PairModule", "training_step", step, *flags)
    last = Path("runs/a/version_0/checkpoints/last.ckpt")
    assert 0 < torch.load(last)["global_step"] < step
    wickit(*flags, "--ckpt_path", last)
    wickit(*flags)
    resumed, unbroken = (torch.load(f"runs/a/version_{n}/checkpoints/last.ckpt") for n in (1, 2))
    torch.testing.assert_close(resumed["state_dict"], unbroken["state_dict"], atol=0, rtol=0)
    assert resumed["readout"] == unbroken["readout"]
    assert weights(Path("runs/a/version_1")).keys() == weights(Path("runs/a/version_2")).keys()


def test_a_fit_killed_among_its_boosters_goes_on_with_boost(wickit, tiny):
    flags = ["--config=ensemble-diswic", "--ensemble.iterations=5", f"--data.encoder.name={tiny}"]
    killed("ensemble.boosters:XGBoost", "train", 1, "fit", *flags)
    run = Path("runs/ensemble-diswic/version_0")
    assert not (run / "model").exists()
    done = wickit(
        "boost", run / "features", "--config", run / "config.yaml", "--out", run / "model"
    )
    assert "xgboost" in done.err and "catboost" not in done.err
    assert "disagreement" in Model.load(run / "model").judge(SAMPLE / "dev")


def test_a_full_disk_gives_advice_and_no_wrong_vector(tiny, monkeypatch):
    cache = VectorCache(encoder(tiny))
    cache.fill(USES[:1])

    def full(descriptor):
        os.truncate(descriptor, os.fstat(descriptor).st_size - 7)
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(WickitError, match=r"No space left.*cache --clear"):
            cache.fill(USES)
    assert_right(cache, USES[::-1])


def test_a_cache_cleared_and_refilled_under_a_running_job_gives_no_wrong_vector(tiny, wickit):
    running = VectorCache(encoder(tiny))
    running.fill(USES[:2])
    (cache_root() / "notes.txt").write_text("mine")
    assert "vectors" in wickit("cache").out
    wickit("cache", "--clear")
    assert cache_contents().empty and (cache_root() / "notes.txt").exists()
    VectorCache(encoder(tiny)).fill(USES[::-1])
    assert_right(running, USES)


def test_an_encoder_that_cannot_be_downloaded_is_named(wickit, monkeypatch):
    def offline(*args, **kwargs):
        raise ConnectionError("no route")

    monkeypatch.setattr(source, "snapshot_download", offline)
    error = wickit("embed", SAMPLE, "--data.encoder.name", "nobody/nothing", fails=True).err
    assert "nobody/nothing" in error and "no route" in error


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


def test_a_strangers_checkpoint_runs_no_code(metric_run, wickit):
    checkpoint = torch.load(metric_run / "checkpoints/best.ckpt")
    torch.save(checkpoint | {"extra": Trap()}, "pickled.ckpt")
    assert "plain values" in wickit("validate", "--ckpt_path", "pickled.ckpt", fails=True).err
    trap = {"class_path": "logging.FileHandler", "init_args": {"filename": "sprung"}}
    checkpoint["settings"] |= {"trainer.callbacks": [trap], "trainer.logger": trap}
    checkpoint["hyper_parameters"] = {
        "_class_path": trap["class_path"],
        "_instantiator": "os.abort",
    }
    torch.save(checkpoint, "named.ckpt")
    wickit("validate", "--ckpt_path", "named.ckpt")
    assert not Path("sprung").exists()


def test_a_strangers_model_folder_runs_no_code(tiny, wickit):
    folder = shutil.copytree(tiny, Path("encoder"))
    (folder / "own.py").write_text("open('sprung', 'w')")
    remote = '"auto_map": {"AutoModel": "own.Model", "AutoConfig": "own.Config"}, "model_type"'
    (folder / "config.json").write_text(
        (tiny / "config.json").read_text().replace('"model_type"', remote)
    )
    wickit("fit", "--config=baseline-ogwic", "--data.encoder.name=encoder")
    wickit("cache", "--clear")
    assert len(Model.load("runs/baseline-ogwic/version_0/model").judge(SAMPLE))
    assert not Path("sprung").exists()


def test_boosters_beside_torch_use_one_thread_on_macos(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    assert boosters._threads() == (1 if sys.platform == "darwin" else 4)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert boosters._threads() == 1
