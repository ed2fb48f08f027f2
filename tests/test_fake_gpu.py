"""The GPU paths without a GPU.

Fake tensors hold no values, but refuse to mix devices. A CPU build of torch cannot index fake CUDA
tensors, so the meta device stands for the GPU.
"""

import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from lightning.fabric.utilities import move_data_to_device
from torch._subclasses.fake_tensor import FakeTensorMode

from lightning_app import WickitError
from lightning_app.encoding import hardware
from lightning_app.encoding.encoder import Encoder
from lightning_app.encoding.pairs import PairVectors
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.ensemble import boosters
from lightning_app.nn import direct
from lightning_app.nn.metric import LearnedMetric
from lightning_app.nn.paper import PairNetwork
from lightning_app.nn.target_path import TargetPathMetric
from lightning_app.resources import SAMPLE
from lightning_app.training.datamodule import PairDataModule
from tests.test_encoding import USES

GPU = torch.device("meta")


@pytest.fixture(autouse=True)
def like_a_gpu(monkeypatch):
    """The meta device has no autocast, and nothing to copy to the CPU."""
    autocast, cpu = torch.autocast, torch.Tensor.cpu
    monkeypatch.setattr(torch, "autocast", lambda _, *a, **k: autocast("cpu", *a, **k))
    monkeypatch.setattr(
        torch.Tensor, "cpu", lambda x: torch.zeros(x.shape, dtype=x.dtype) if x.is_meta else cpu(x)
    )


def fake_tensors():
    return FakeTensorMode(allow_non_fake_inputs=True)


def on_the_gpu(tiny, kind, tuned=0, **options):
    data = PairDataModule(encoder=EncoderSettings(str(tiny), None, [2, 3], 40, tuned=tuned))
    network = kind(data.sizes, **options).to(GPU)
    data.serve(network)
    if tuned:
        data.encoder = Encoder(replace(data.settings, precision="bfloat16"), GPU)
    data.setup("fit")
    return data, network


@pytest.mark.parametrize(
    ("kind", "tuned", "options"),
    [
        (LearnedMetric, 2, {}),
        (LearnedMetric, 0, {}),
        (TargetPathMetric, 2, {}),
        (PairNetwork, 0, {"standardise": True}),
    ],
)
def test_a_training_step_stays_on_the_device(tiny, kind, tuned, options):
    data, network = on_the_gpu(tiny, kind, tuned, **options)
    batch = move_data_to_device(data.objectives[0].batch(np.arange(8)), GPU)
    network(batch)  # loads the encoder's weights, which fake tensors cannot
    with fake_tensors():
        network.prepare([batch], trained=False)
        loss = sum(network.losses(network(batch), batch).values())
        gradients = torch.autograd.grad(loss, list(network.parameters()))
        assert {tensor.device for tensor in (loss, *gradients)} == {GPU}
        with pytest.raises(RuntimeError, match="same device"):
            loss * torch.ones(2)


@pytest.mark.parametrize("kind", [LearnedMetric, TargetPathMetric])
def test_inference_brings_its_vectors_back_to_the_cpu(tiny, kind):
    data, network = on_the_gpu(tiny, kind, tuned=2)
    embedder = network.embedder(data.encoder)
    if kind is LearnedMetric:
        assert embedder.below.transformer.blocks[-1].up.weight.dtype == torch.bfloat16
    else:
        assert embedder.below.encode(USES).device == GPU and embedder.below.blocks
    with fake_tensors():
        vectors = embedder.encode(USES)
    assert (vectors.device.type, len(vectors)) == ("cpu", len(USES))


@pytest.mark.filterwarnings("ignore:.*copying from a non-meta")
def test_the_direct_fit_leaves_its_standardiser_on_the_device(tiny, monkeypatch):
    options = {"features": "concatenated", "adapters": "none", "hidden": [], "solver": "direct"}
    data, network = on_the_gpu(tiny, PairNetwork, tasks=["diswic"], standardise=True, **options)
    vectors = PairVectors(data.part("train"), data.encoder)

    def first_row(features, corpus, vectors, ridge):  # the real fit needs values
        row = features(*vectors[:1])[0]
        assert row.device.type == "cpu"
        return row, row[0]

    monkeypatch.setattr(direct, "least_squares", first_row)
    with fake_tensors():
        network.solve(data.part("train"), vectors)
    assert {tensor.device for tensor in network.state_dict().values()} == {GPU}


def test_attention_leaves_cudnn_out(tiny):
    encoder, seen = Encoder(EncoderSettings(str(tiny))), []
    look = lambda *_: seen.append(torch.backends.cuda.cudnn_sdp_enabled())  # noqa: E731
    encoder.transformer.blocks[0].register_forward_hook(look)
    encoder.encode(USES)
    assert seen == [False] and torch.backends.cuda.cudnn_sdp_enabled()


@pytest.fixture
def gpus(monkeypatch):
    def have(count):
        found = torch.device("cuda") if count else None
        monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: found)
        monkeypatch.setattr(torch.accelerator, "device_count", lambda: count)

    return have


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({}, "cuda:0"),
        ({"WICKIT_DEVICE": "CPU"}, "cpu"),
        ({"WICKIT_DEVICE": "cuda:1"}, "cuda:1"),
        ({"WICKIT_DEVICE": "cuda", "LOCAL_RANK": "1"}, "cuda:1"),
    ],
)
def test_the_device_can_be_chosen(gpus, monkeypatch, environment, expected):
    gpus(2)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert str(hardware.best_device()) == expected


@pytest.mark.parametrize(
    ("count", "name", "value"),
    [
        (0, "WICKIT_DEVICE", "cuda"),
        (0, "SLURM_GPUS_ON_NODE", "4"),
        (2, "WICKIT_DEVICE", "cuda:2"),
        (2, "WICKIT_DEVICE", "gpu"),
    ],
)
def test_a_job_never_falls_back_to_the_cpu_in_silence(gpus, monkeypatch, count, name, value):
    gpus(count)
    monkeypatch.setenv(name, value)
    with pytest.raises(WickitError, match="WICKIT_DEVICE"):
        hardware.best_device()


def test_every_job_names_its_device_once(metric_run, wickit, tiny, monkeypatch):
    monkeypatch.setenv("WICKIT_DEVICE", "cpu")
    model = ["--model", metric_run / "model"]
    for command in (
        ["judge", SAMPLE, *model, "--out", "judged.tsv"],
        ["senses", SAMPLE, *model, "--out", "senses"],
        ["embed", SAMPLE, "--data.encoder.name", tiny],
        ["validate", "--ckpt_path", metric_run / "checkpoints/best.ckpt"],
        ["fit", "--init", metric_run / "model", "--trainer.limit_train_batches=1"],
    ):
        assert wickit(*command).err.count("Device: cpu\n") == 1


def test_make_installs_cuda_on_a_clusters_login_node(monkeypatch):
    Path("sbatch").touch(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()), prepend=":")
    for name in ("TORCH", "MAKEFLAGS"):
        monkeypatch.delenv(name, raising=False)
    plan = subprocess.check_output(["make", "-nB", "install"], cwd=Path(__file__).parents[1])
    assert b"touch .venv/installed-cuda" in plan


def test_boosters_obey_the_device_too(monkeypatch):
    monkeypatch.setattr(boosters.shutil, "which", lambda name: name)
    monkeypatch.setattr("catboost.utils.get_gpu_device_count", lambda: 1)
    assert boosters._takes_gpu() and not boosters._takes_gpu(built_for_it=False)
    monkeypatch.setenv("WICKIT_DEVICE", "cpu")
    assert not boosters._takes_gpu()
