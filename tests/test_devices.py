"""Real processes on the CPU, as they would run on several GPUs."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lightning_app import Model
from lightning_app.encoding.folder import cache_contents
from lightning_app.resources import SAMPLE
from tests.conftest import ROUNDING, TINY_METRIC
from tests.processes import Job
from tests.test_training import score, table

WICKIT = [sys.executable, "-m", "lightning_app"]
TWO = ["--config=ddp", "--trainer.accelerator=cpu", "--trainer.devices=2"]
EXAMPLES = Path(__file__).parents[1] / "docs/examples"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def together(*commands):
    jobs = [subprocess.Popen(command) for command in commands]
    try:
        assert [job.wait(timeout=300) for job in jobs] == [0] * len(jobs)
    finally:
        for job in jobs:
            job.kill()


def two_processes(*arguments, launcher=False):
    """Return what they print. Without Lightning's launcher, they start as a cluster starts them."""
    if launcher:
        return subprocess.check_output([*WICKIT, *arguments, *TWO], text=True, timeout=300)
    shared = {**os.environ, "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free_port())}
    jobs = [Job(*arguments, *TWO, environment=shared | {"LOCAL_RANK": rank}) for rank in "01"]
    return "".join(job.finish()[0] for job in jobs)


def assert_logged_scores_are_the_whole_sets(wickit, run):
    assert len(table(run / "predictions.tsv")) % 2 == 1
    assert json.loads((run / "run.json").read_text())["processes"] == 2
    logged = pd.read_csv(run / "metrics.csv")
    best = logged.loc[logged["val/score"].idxmax()]
    for name, scores in score(wickit, SAMPLE / "dev", run / "predictions.tsv").items():
        assert best[f"val/{name}/average"] == pytest.approx(scores["average"], abs=0.005)


@pytest.mark.parametrize(
    "flags",
    [
        ["--config=fast", *TINY_METRIC],
        ["--config=multitask-separate", "--data.cache=false", "--trainer.max_epochs=1"],
        ["--config=baseline-ogwic"],
    ],
    ids=["tuned", "on the fly", "direct"],
)
def test_two_processes_train_and_score_the_whole_set(wickit, tiny, flags):
    two_processes("fit", *flags, f"--data.encoder.name={tiny}", launcher="--config=fast" in flags)
    (run,) = Path("runs").glob("*/*")
    assert_logged_scores_are_the_whole_sets(wickit, run)


def test_two_torchrun_nodes_train_and_score_the_whole_set(wickit, tiny):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--nproc-per-node=1"]
    launch += ["--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    fit = ["-m", "lightning_app", "fit", "--config=fast", "--config=ddp", *TINY_METRIC]
    fit += [f"--data.encoder.name={tiny}", "--trainer.accelerator=cpu", "--trainer.num_nodes=2"]
    together(*([*launch, f"--node-rank={rank}", *fit] for rank in range(2)))
    (run,) = Path("runs").glob("*/*")
    assert_logged_scores_are_the_whole_sets(wickit, run)


def test_the_slurm_script_runs_and_resumes_under_a_stand_in_for_srun(wickit, tiny):
    Path("srun").write_text(
        f"""#!/bin/bash
        shift
        echo "$@" >> calls
        export SLURM_NODEID=0 MASTER_ADDR=127.0.0.1 MASTER_PORT={free_port()}
        SLURM_PROCID=1 SLURM_LOCALID=1 {" ".join(WICKIT)} "$@" &
        SLURM_PROCID=0 SLURM_LOCALID=0 {" ".join(WICKIT)} "$@" && wait $!
        """
    )
    Path("srun").chmod(0o755)
    slurm = {"JOB_NAME": "job", "NNODES": "1", "NTASKS": "2", "NTASKS_PER_NODE": "2", "JOB_ID": "1"}
    environment = os.environ | {f"SLURM_{key}": value for key, value in slurm.items()}
    environment["WICKIT_DEVICE"] = "cpu"
    environment["PATH"] = f"{Path.cwd()}:{environment['PATH']}"
    flags = [*TINY_METRIC, f"--data.encoder.name={tiny}"]
    for epochs in (1, 2):
        command = ["bash", EXAMPLES / "fit.slurm", SAMPLE, *flags, f"--trainer.max_epochs={epochs}"]
        subprocess.run(command, env=environment, check=True, timeout=300)
    assert "--ckpt_path runs/job/version_0/checkpoints/last.ckpt" in Path("calls").read_text()
    assert pd.read_csv("runs/job/version_1/metrics.csv").epoch.min() == 1


@pytest.mark.parametrize("rows", [1, 75])
def test_two_processes_predict_each_pair_once_and_in_order(metric_run, wickit, sample, rows):
    data = sample / "dev"
    if rows == 1:
        data /= "english"
        for path in (path for path in data.iterdir() if path.name != "uses.tsv"):
            table(path)[:1].to_csv(path, sep="\t", index=False)
    flags = ["--ckpt_path", metric_run / "checkpoints/best.ckpt", "--data.path", data]
    two_processes("predict", *flags, "--out", "two.tsv", launcher=rows > 1)
    wickit("predict", *flags, "--out", "one.tsv")
    assert len(table("two.tsv")) == rows
    pd.testing.assert_frame_equal(table("two.tsv"), table("one.tsv"), atol=1e-4)


def test_judge_divides_its_encoding_between_devices(metric, wickit):
    together([*WICKIT, "judge", SAMPLE, "--model", metric, "--devices", "2", "--out", "two.tsv"])
    assert cache_contents().uses.tolist() == [150]
    wickit("judge", SAMPLE, "--model", metric, "--out", "one.tsv")
    pd.testing.assert_frame_equal(table("two.tsv"), table("one.tsv"), atol=1e-4)
    divided = Model.load(metric).vectors(SAMPLE)
    wickit("cache", "--clear")
    np.testing.assert_allclose(divided, Model.load(metric).vectors(SAMPLE), atol=ROUNDING)


def test_two_processes_score_the_test_split_as_one_does(metric_run, wickit):
    flags = ["test", "--ckpt_path", metric_run / "checkpoints/best.ckpt"]
    two = two_processes(*flags)
    assert two.endswith(wickit(*flags).out)
    assert two.count("average") == 1
