import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
import yaml
from lightning.pytorch import Trainer
from safetensors.torch import load_file

from lightning_app.encoding.encoder import Sizes
from lightning_app.encoding.pairs import PairVectors
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.nn.batch import Batch
from lightning_app.nn.paper import PairNetwork
from lightning_app.resources import PRESETS, SAMPLE
from lightning_app.training import callbacks
from lightning_app.training.datamodule import PairDataModule
from lightning_app.training.module import PairModule
from tests.test_corpus import GOOD_LABELS, folder
from tests.tiny import WIDTH

RATING = ["rating", "relatedness"]
SHARES = ["p1", "p2", "p3", "p4"]


def table(path):
    return pd.read_csv(path, sep="\t")


def config(run):
    return yaml.safe_load((run / "config.yaml").read_text())


def weights(run):
    return load_file(run / "model/network.safetensors")


def score(wickit, gold, predictions):
    return json.loads(wickit("score", gold, predictions, "--json").out)


def network_settings(run):
    return config(run)["model"]["network"]["init_args"]


def training_pairs(tiny, task):
    data = PairDataModule(encoder=EncoderSettings(str(tiny)))
    data.serve(PairNetwork(data.sizes, [task]))
    return data.part("train").pairs, *PairVectors(data.part("train"), data.encoder)[:]


# These stack on another, or need other data or another encoder, and have tests of their own.
OTHER_PRESETS = {"wandb", "ddp", "finetune", "xl-lexeme", "xl-durel"}
OTHER_PRESETS |= {"accurate-senses", "english-senses", "english", "fast-distilled", "fast-senses"}
OTHER_PRESETS |= {"accurate-replay", "accurate-wide"}


@pytest.mark.parametrize("preset", sorted(set(PRESETS) - OTHER_PRESETS))
def test_every_preset_ends_in_a_model_that_judge_loads(fit, wickit, preset):
    run = fit(preset)
    wickit("judge", SAMPLE / "dev", "--model", run / "model", "--out", "judged.tsv")
    if preset.startswith(("multitask", "accurate", "fast")):
        columns = [*RATING, "disagreement", *SHARES]
    elif preset.endswith("diswic"):
        columns = ["disagreement"]
    else:
        columns = RATING if preset.startswith("baseline") else RATING + SHARES
    judged = table("judged.tsv")
    assert list(judged) == ["identifier1", "identifier2", "lemma", "language", *columns]
    pd.testing.assert_frame_equal(judged, table(run / "predictions.tsv"))
    assert {path.name for path in Path().iterdir()} == {"runs", "judged.tsv"}
    assert {path.suffix for path in (run / "model").iterdir()} <= {
        ".json",
        ".md",
        ".safetensors",
        ".cbm",
        ".ubj",
    }


@pytest.mark.parametrize("trunk", ["shared", "separate"])
def test_the_network_can_overfit_both_tasks(trunk):
    torch.manual_seed(0)
    rating, disagreement = torch.randint(1, 5, [32]).float(), torch.rand(32)
    rows, sides = torch.arange(32), torch.arange(64).view(2, 32)
    batch = Batch(torch.randn(64, 1, 8), sides, rating, disagreement, rating, rows, rows)
    network = PairNetwork(Sizes(8, [1]), hidden=[64], dropout=0, trunk=trunk)
    optimizer = torch.optim.AdamW(network.parameters(), 0.01)
    for _ in range(300):
        optimizer.zero_grad()
        sum(network.losses(network(batch), batch).values()).backward()
        optimizer.step()
    outputs = network.compare(batch.e1, batch.e2)
    assert torch.equal(outputs["probabilities"].argmax(dim=1) + 1, rating)
    torch.testing.assert_close(outputs["disagreement"], disagreement, atol=0.05, rtol=0)


def test_on_the_fly_training_equals_cached_training(fit, tmp_path):
    on_the_fly = fit("multitask-shared", "--data.cache", "false")
    assert not (tmp_path / "cache").exists()
    cached = fit("multitask-shared")
    pd.testing.assert_frame_equal(
        table(on_the_fly / "predictions.tsv"), table(cached / "predictions.tsv"), atol=1e-4
    )
    torch.testing.assert_close(weights(fit("multitask-shared")), weights(cached), atol=0, rtol=0)


def test_the_network_trains_with_dropout_and_the_frozen_encoder_without(tiny):
    data = PairDataModule(encoder=EncoderSettings(str(tiny)), cache=False)
    module, seen = PairModule(PairNetwork(data.sizes)), []

    def look(network, inputs):
        if torch.is_grad_enabled():
            twice = [data.objectives[0].batch(np.arange(1)).e1 for _ in range(2)]
            seen.append((all(part.training for part in network.modules()), torch.equal(*twice)))

    module.network.register_forward_pre_hook(look)
    Trainer(max_epochs=2, limit_train_batches=1, barebones=True, accelerator="cpu").fit(
        module, data
    )
    assert seen == [(True, True)] * 2


def test_a_loss_weight_of_zero_leaves_its_head_alone(fit):
    flags = ["--model.weight_decay", 0, "--model.diswic_weight", 0]
    trained = weights(fit("multitask-shared", *flags))
    initial = weights(fit("multitask-shared", *flags, "--model.learning_rate", 0))
    assert torch.equal(*(w["heads.diswic.linear.weight"] for w in (trained, initial)))
    assert not torch.equal(*(w["heads.ogwic.linear.weight"] for w in (trained, initial)))


@pytest.mark.parametrize("ridge", [0, 30])
def test_the_regression_baseline_is_least_squares(fit, wickit, tiny, ridge):
    run = fit("baseline-diswic", "--model.ridge", ridge)
    wickit("judge", SAMPLE / "train", "--model", run / "model", "--out", "judged.tsv")
    pairs, e1, e2 = training_pairs(tiny, "diswic")
    x = np.column_stack([e1[:, 0], e2[:, 0], np.ones(len(pairs))])
    penalty = ridge**0.5 * np.eye(2 * WIDTH, 2 * WIDTH + 1)
    y = np.concatenate([pairs.disagreement, np.zeros(2 * WIDTH)])
    expected = x @ np.linalg.lstsq(np.vstack([x, penalty]), y, rcond=1e-5)[0]
    np.testing.assert_allclose(table("judged.tsv").disagreement, expected, atol=1e-3)


def test_logged_scores_are_the_official_ones_and_the_best_epoch_is_kept(fit, wickit):
    run = fit("multitask-shared", "--trainer.max_epochs", 4, "--model.learning_rate", 0.01)
    logged = pd.read_csv(run / "metrics.csv")
    best = logged.loc[logged["val/score"].idxmax()]
    for name, scores in score(wickit, SAMPLE / "dev", run / "predictions.tsv").items():
        for language, value in scores.items():
            assert best[f"val/{name}/{language}"] == pytest.approx(value, abs=1e-6)


@pytest.fixture
def scripted(monkeypatch):
    """Make validations give these averages in turn."""

    def script(*values):
        turns = iter(values)
        monkeypatch.setattr(callbacks.SpearmanRho, "compute", lambda _: {"average": next(turns)})

    return script


def epoch(path):
    return torch.load(path, weights_only=True)["epoch"]


def test_an_undefined_score_neither_wins_nor_stops_the_run(fit, scripted):
    scripted(math.nan, -0.5, math.nan, -0.6, 0.9)
    run = fit("linear-diswic", "--trainer.max_epochs", 5, "--patience", 2)
    assert (epoch(run / "checkpoints/best.ckpt"), epoch(run / "checkpoints/last.ckpt")) == (1, 3)


def test_the_last_epoch_is_validated_and_kept_however_seldom_others_are(fit):
    run = fit("linear-diswic", "--trainer.check_val_every_n_epoch", 5)
    assert epoch(run / "checkpoints/best.ckpt") == 1


def test_a_resumed_run_remembers_its_best_epoch(fit, wickit, scripted):
    scripted(0.5, 0.1, 0.2)
    first = fit("linear-diswic")
    wickit("fit", "--ckpt_path", first / "checkpoints/last.ckpt", "--trainer.max_epochs", 3)
    second = first.with_name("version_1")
    assert epoch(second / "checkpoints/last.ckpt") == 2
    torch.testing.assert_close(weights(second), weights(first))


def test_one_valued_labels_do_not_stop_training(fit, sample):
    for path in sample.rglob("labels.tsv"):
        rows = table(path).assign(judgments="[4, 4]", mean_disagreement_cleaned=0)
        rows.to_csv(path, sep="\t", index=False)
    run = fit("multitask-shared", "--data.path", sample, "--model.learning_rate", 0.01)
    assert set(table(run / "predictions.tsv").rating) == {4}


def test_a_flag_beats_a_config_which_beats_the_checkpoint_which_beats_the_default(fit, wickit):
    stored = ["--model.learning_rate", 0.1, "--model.dropout", 0.1, "--model.ogwic_weight", 0.1]
    first = fit("adapter-ogwic", *stored, "--model.hidden", "[7]")
    Path("own.yaml").write_text("model: {learning_rate: 0.2, dropout: 0.3}")
    wickit("fit", "--config", "own.yaml", "--model.learning_rate", 0.004, "--trainer.max_epochs", 3,
           "--ckpt_path", first / "checkpoints/last.ckpt")  # fmt: skip
    last = first.with_name("version_1") / "checkpoints/last.ckpt"
    found = network_settings(last.parents[1])
    assert (found["dropout"], found["ogwic_weight"], found["hidden"]) == (0.3, 0.1, [7])
    assert torch.load(last)["optimizer_states"][0]["param_groups"][0]["lr"] == 0.004


def test_interpolation_follows_overrides_across_files(fit):
    Path("own.yaml").write_text("model:\n  bottleneck: ${data.batch_size}\n")
    flags = ["--seed_everything", "${model.bottleneck}", "--data.batch_size", 11]
    run = fit("adapter-ogwic", "--config", "own.yaml", *flags)
    assert network_settings(run)["bottleneck"] == config(run)["seed_everything"] == 11


def test_a_runs_config_repeats_it(fit, wickit):
    first = fit("adapter-diswic")
    wickit("fit", "--config", first / "config.yaml")
    torch.testing.assert_close(weights(first.with_name("version_1")), weights(first))


@pytest.mark.parametrize("preset", ["baseline-ogwic", "multitask-separate"])
def test_a_checkpoint_and_its_model_folder_agree(fit, wickit, preset):
    run = fit(preset, "--data.encoder.window", 20, "--data.encoder.layers", "[1,2]")
    checkpoint = ["--ckpt_path", run / "checkpoints/best.ckpt"]
    wickit("predict", *checkpoint, "--out", "predicted.tsv")
    wickit("judge", SAMPLE, "--model", run / "model", "--out", "judged.tsv")
    pd.testing.assert_frame_equal(table("predicted.tsv"), table("judged.tsv"))
    for command, split in [("validate", "dev"), ("test", "test")]:
        averages = [
            f"{s['average']:.3f}" for s in score(wickit, SAMPLE / split, "judged.tsv").values()
        ]
        assert wickit(command, *checkpoint).out.splitlines()[-1].split() == ["average", *averages]


def test_a_submission_holds_just_its_subtasks_pairs_of_one_split(fit, wickit):
    run = fit("baseline-ogwic")
    folder(labels=GOOD_LABELS + "007\tNA\tbank\t[1, 4]\n", at="both/diswic/test/english")
    folder(at="both/ogwic/test/english")
    submit = ["--out", "answer.zip", "--task", "ogwic"]
    for command in (
        ["predict", "--ckpt_path", run / "checkpoints/best.ckpt", *submit, "--data.path"],
        ["judge", "--model", run / "model", *submit],
    ):
        assert "for one split" in wickit(*command, SAMPLE, fails=True).err
        wickit(*command, "both")
        assert table("answer.zip").identifier2.tolist() == [7]
        Path("answer.zip").unlink()


def test_a_loss_that_is_no_number_stops_the_run(wickit, tiny):
    flags = ["--data.encoder.name", tiny, "--model.learning_rate", 1e30]
    assert "the loss became" in wickit("fit", "-c", "linear-diswic", *flags, fails=True).err


def test_vectors_are_standardised_by_the_train_split_alone(fit, tiny):
    saved = weights(fit("adapter-ogwic"))
    vectors = torch.cat(training_pairs(tiny, "ogwic")[1:])[:, 0]
    torch.testing.assert_close(saved["scaler.mean"], vectors.mean(dim=0))
    torch.testing.assert_close(saved["scaler.deviation"], vectors.std(dim=0, correction=0))
