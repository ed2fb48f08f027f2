import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from lightning_app.encoding.source import Source
from lightning_app.resources import SAMPLE
from lightning_app.runs.sections import KEYS
from tests.test_cache import swap_two_pieces
from tests.test_corpus import GOOD_LABELS, GOOD_USES, folder
from tests.test_training import config, table
from tests.tiny import make_encoder


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setattr(Source, "__init__", lambda *_: pytest.fail("an encoder was opened"))


@pytest.mark.parametrize(
    "command",
    [
        "fit --data.path {}",
        "judge {} --model model --out out.tsv",
        "embed {}",
        "export {} --out features",
        "score {} p.tsv",
    ],
)
def test_faulty_data_gives_one_line_before_any_model_loads(wickit, no_model, command):
    faults = {
        "no such file": "nowhere",
        "missing column lemma": folder(GOOD_USES.replace("lemma", "word"), at="a/english"),
        "unknown identifier": folder(labels=GOOD_LABELS.replace("NA", "x"), at="b/english"),
        "impossible span": folder(GOOD_USES.replace("3:7", "3:70"), at="c/english"),
    }
    for message, path in faults.items():
        assert message in wickit(*command.format(path).split(), fails=True).err
    assert sorted(path.name for path in Path().iterdir()) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("command", "content", "message"),
    [
        ("fit --model.dropuot 0.1", "", "dropuot"),
        ("fit --config own.yaml", "model: {dropuot: 0.1}", "dropuot"),
        ("fit --config own.yaml", "data: {encoder: {windwo: 9}}", "windwo"),
        ("fit --config own.yaml", "model: {dropout: '${model.nothing}'}", "nothing"),
        ("fit --config own.yaml", "model: [", "own.yaml"),
        ("fit --config adaptor", "", "neither a file nor a preset"),
        ("test", "", "needs --ckpt_path"),
        ("test --ckpt_path own.yaml", "a: 1", "not a whole checkpoint"),
        ("boost f --out m --config own.yaml", "ensembel: {depth: 2}", "ensembel"),
        ("boost f --out m --ensemble.dept 2", "", "dept"),
        ("boost f --out m --ensemble.depth 0", "", "ensemble.depth cannot be 0"),
        (f"embed {SAMPLE} --config own.yaml", "data: {encodr: {window: 9}}", "data.encodr"),
        (f"judge {SAMPLE} --model m --out answer.zip", "", "needs --task"),
        (f"judge {SAMPLE} --model m --out p.tsv", "", "neither a folder nor shipped"),
    ],
)
def test_a_mistaken_setting_gives_one_line(wickit, no_model, command, content, message):
    Path("own.yaml").write_text(content)
    assert message in wickit(*command.split(), fails=True).err


def test_the_light_commands_know_the_keys_of_fit(fit):
    saved = config(fit("baseline-ogwic"))
    assert {"data", *KEYS[""].split()} == set(saved)
    assert set(KEYS["data."].split()) == set(saved["data"])


def test_embed_fills_the_cache_that_fit_reads(wickit, fit, tiny, tmp_path):
    Path("own.yaml").write_text("data: {encoder: {window: 24}}")
    wickit("embed", SAMPLE, "--config", "own.yaml", "--data.encoder.name", tiny)
    fit("baseline-ogwic", "--config", "own.yaml")
    (keys,) = (tmp_path / "cache").rglob("keys")
    assert keys.stat().st_size == 150 * 16


def test_judge_needs_no_labels_and_spares_its_input(fit, wickit, sample):
    model = ["--model", fit("baseline-ogwic") / "model"]
    wickit("judge", sample, *model, "--out", "labelled.tsv")
    for path in sample.rglob("labels.tsv"):
        path.unlink()
    wickit("judge", sample, *model, "--out", "unlabelled.tsv")
    assert table("labelled.tsv").equals(table("unlabelled.tsv"))
    wickit("judge", sample, "--split", "test", *model, "--out", "answer.zip", "--task", "ogwic")
    assert "alpha" in wickit("score", SAMPLE / "test", "answer.zip").out
    uses = sample / "dev/english/uses.tsv"
    assert "is an input" in wickit("judge", sample, *model, "--out", uses, fails=True).err
    wrong_task = wickit("judge", sample, *model, "--out", "a.tsv", "--task", "diswic", fails=True)
    assert "does not predict diswic" in wrong_task.err


@pytest.mark.parametrize(
    ("change", "part"),
    [(swap_two_pieces, "tokenizer"), (lambda path: make_encoder(path, seed=1), "weights")],
)
def test_a_model_refuses_an_encoder_that_has_changed(fit, wickit, tiny, tmp_path, change, part):
    encoder = shutil.copytree(tiny, tmp_path / "encoder")
    run = fit("linear-ogwic", "--data.encoder.name", encoder)
    change(encoder)
    for command in (
        ["judge", SAMPLE, "--model", run / "model", "--out", "p.tsv"],
        ["test", "--ckpt_path", run / "checkpoints/best.ckpt"],
    ):
        assert f"not the {part}" in wickit(*command, fails=True).err


def test_newer_formats_are_refused_by_name(fit, wickit):
    run = fit("linear-ogwic")
    manifest, checkpoint = run / "model/model.json", run / "checkpoints/best.ckpt"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    torch.save(torch.load(checkpoint) | {"format_version": 99}, checkpoint)
    for command in (
        ["judge", SAMPLE, "--model", run / "model", "--out", "p.tsv"],
        ["test", "--ckpt_path", checkpoint],
    ):
        assert "format version 99" in wickit(*command, fails=True).err


def test_a_trainer_command_ends_in_silence():
    command = [sys.executable, "-m", "lightning_app", "fit", "--print_config"]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, check=True)
    assert done.stderr == b""


def test_check_and_concordance_do_not_import_torch():
    code = "import sys; from lightning_app.cli.main import main; "
    code += "sys.exit(main(sys.argv[1:]) or 'torch' in sys.modules)"
    Path("bank.txt").write_text("bank")
    search = ["concordance", "bank.txt", "--words=bank.txt", "--language=en", "--out=uses.tsv"]
    for command in (["check", SAMPLE], search):
        subprocess.run([sys.executable, "-c", code, *command], check=True, capture_output=True)
