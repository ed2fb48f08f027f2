"""Starting from a model, folds, optimisers, and the settings that a run refuses."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import lightning_app
from lightning_app import Model, read_corpus
from lightning_app.corpus.splits import lemma_folds
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.resources import SAMPLE
from lightning_app.runs import fitting
from lightning_app.runs.sections import read_section
from lightning_app.training.schedule import LinearSchedule
from tests.conftest import TINY_METRIC
from tests.test_training import config, score, table, weights


def rates(run):
    return pd.read_csv(run / "metrics.csv").filter(like="lr-").dropna().iloc[:, 0].to_numpy()


@pytest.mark.parametrize("gain", [-0.1, 0.1])
def test_fine_tuning_keeps_whichever_model_is_better_on_dev(metric_run, wickit, monkeypatch, gain):
    turns = iter([0.5 + gain, 0.5])
    monkeypatch.setattr(fitting, "official_scores", lambda *_: {"alpha": {"average": next(turns)}})
    wickit("fit", "--init", metric_run / "model", "--data.batch_size=2")
    run, before = Path("runs/finetune/version_0"), weights(metric_run)
    moved = max((weights(run)[name] - before[name]).abs().max() for name in before)
    assert 0 < moved < 0.02 if gain > 0 else moved == 0
    assert (run / "tuned").exists() == (gain < 0)
    assert torch.equal(weights(run)["scaler.mean"], before["scaler.mean"])
    judged = Model.load(run / "model").judge(SAMPLE / "dev")
    np.testing.assert_allclose(table(run / "predictions.tsv").relatedness, judged.relatedness)


def test_a_model_to_start_from_must_fit_the_settings(metric, wickit):
    for flag in ("--model.metric.rank=3", "--data.encoder.layers=[1,3]"):
        assert "another encoder or network" in wickit("fit", "--init", metric, flag, fails=True).err
    assert not Path("runs").exists()


def test_a_run_may_drop_the_marker_of_the_model_that_it_starts_from(metric, wickit):
    wickit("fit", "--init", metric, "--model.marker=false", "--data.batch_size=2")
    state = torch.load("runs/finetune/version_0/checkpoints/last.ckpt")["state_dict"]
    before = Model.load(metric).network.state_dict()
    assert {f"network.{name}" for name in before} - set(state) == {"network.updates.marker"}
    assert torch.equal(state["network.scaler.mean"], before["scaler.mean"])


def test_folds_predict_each_pair_once_by_a_model_that_never_saw_its_lemma(wickit, tiny):
    out = wickit("fit", "-c", "baseline-ogwic", "--data.encoder.name", tiny, "--folds", 3).out
    run, corpus = Path("runs/baseline-ogwic/version_0"), read_corpus(SAMPLE)
    pairs, predicted = corpus.pairs[corpus.pairs.split != "test"], table(run / "predictions.tsv")
    assert predicted.identifier1.tolist() == pairs.identifier1.tolist()
    folds = lemma_folds(pairs, 3)
    for fold in range(3):
        dev = table(run / f"fold_{fold + 1}/predictions.tsv")
        assert not set(dev.lemma) & set(pairs.lemma[folds == fold])
        model = Model.load(run / f"fold_{fold + 1}/model")
        others = pairs[folds != fold].groupby(["language", "lemma"]).ngroups
        cut = model.manifest.trained_on["cuts and curves"]["lemmas"]
        assert cut + dev.groupby(["language", "lemma"]).ngroups == others
    shutil.copytree(SAMPLE, "gold", ignore=shutil.ignore_patterns("test"))
    alpha = score(wickit, "gold", run / "predictions.tsv")["alpha"]["average"]
    assert f"average {alpha:.3f}" in " ".join(out.split())


@given(counts=st.lists(st.integers(2, 9), min_size=2, max_size=4), folds=st.integers(2, 4))
def test_folds_are_whole_lemmas_spread_evenly(counts, folds):
    words = [(language, lemma) for language, count in enumerate(counts) for lemma in range(count)]
    pairs = pd.DataFrame(words * 2, columns=["language", "lemma"])
    pairs["fold"] = lemma_folds(pairs, folds)
    assert (pairs.groupby(["language", "lemma"]).fold.nunique() == 1).all()
    sizes = pd.crosstab(pairs.language, pairs.fold) / 2
    assert sizes.shape[1] == folds and (sizes.max(axis=1) - sizes.min(axis=1) <= 1).all()


def test_python_gets_the_run_that_the_command_makes(fit, tiny):
    settings = {"data.encoder.name": tiny, "trainer.max_epochs": 2, "model.hidden": [7]}
    run = lightning_app.fit("adapter-ogwic", SAMPLE, settings=settings)
    torch.testing.assert_close(
        weights(run.folder), weights(fit("adapter-ogwic", "--model.hidden=[7]"))
    )
    assert run.scores == lightning_app.score(SAMPLE / "dev", run.model.judge(SAMPLE / "dev"))


def test_test_refuses_data_without_a_test_split(metric_run, wickit, sample):
    unsplit = shutil.copytree(sample / "train/english", Path("study/english"))
    for data in (unsplit, sample / "train"):
        flags = ["--ckpt_path", metric_run / "checkpoints/best.ckpt", "--data.path", data]
        assert "no test split" in wickit("test", *flags, fails=True).err


@pytest.mark.parametrize("preset", ["fast", "multitask-shared"])
def test_mixed_precision_trains_with_clipping(fit, preset):
    run = fit(preset, "--trainer.precision=bf16-mixed", "--trainer.gradient_clip_val=1")
    assert table(run / "predictions.tsv").relatedness.between(1, 4).all()


@pytest.mark.parametrize(
    ("flags", "revision"),
    [
        ([], "e73636d4"),
        (["--data.encoder.name=FacebookAI/xlm-roberta-base"], "e73636d4"),
        (["--data.encoder.name=other"], None),
        (["--data.encoder.revision=v2", "--data.encoder.name=other"], "v2"),
    ],
)
def test_a_presets_revision_goes_with_its_encoder(flags, revision):
    found = read_section(EncoderSettings, "data.encoder", ["fast"], flags).revision
    assert (found and found[:8]) == revision


def test_a_small_study_gets_enough_steps_and_is_told_of_init(wickit, tiny):
    done = wickit("fit", "-c", "fast", "--data.encoder.name", tiny, *TINY_METRIC)
    assert "10 lemmas" in done.err and "--init fast" in done.err
    assert torch.load("runs/fast/version_0/checkpoints/last.ckpt")["global_step"] == 30


@pytest.mark.parametrize(
    "flags",
    [
        "-c fast --model.dropout=0.3",
        "-c fast --model.hidden=[3]",
        "-c adapter-ogwic --model.metric.rank=4",
        "-c adapter-ogwic --model.ridge=1",
        "-c adapter-diswic --model.balanced=true",
        "-c linear-ogwic --model.bottleneck=8",
        "-c linear-ogwic --model.warm_up=8",
        "-c linear-ogwic --data.held_out=0.3",
        "-c linear-ogwic --optimizer=SGD --model.learning_rate=0.1",
        "-c baseline-ogwic --model.learning_rate=0.1",
    ],
)
def test_a_key_that_does_nothing_is_refused(wickit, tiny, flags):
    key = flags.split("--")[-1].split("=")[0]
    error = wickit("fit", *flags.split(), "--data.encoder.name", tiny, fails=True).err
    assert key.split(".")[1] in error and "init_args" not in error
    assert not Path("runs").exists()


def test_the_schedule_is_logged_and_rises_and_falls(metric_run):
    found = rates(metric_run) / 1.5e-3
    assert found[:15] == pytest.approx(np.arange(1, 16) / 15)
    assert found[15:] == pytest.approx(np.arange(15, 0, -1) / 15)
    assert LinearSchedule(100, 10, 0.25)(100) == 0.25


def test_lightnings_optimizer_and_scheduler_flags_take_effect_and_resume(fit, wickit):
    flags = ["--lr_scheduler=ExponentialLR", "--lr_scheduler.gamma=0.5"]
    assert rates(fit("linear-ogwic", *flags)) == pytest.approx([1e-4, 5e-5])
    run = fit("linear-ogwic", *flags, "--optimizer=SGD", "--optimizer.lr=0.2")
    assert rates(run) == pytest.approx([0.2, 0.1])
    assert config(run)["optimizer"]["class_path"] == "torch.optim.SGD"
    resume = ["fit", "--ckpt_path", run / "checkpoints/last.ckpt"]
    assert "was trained with --optimizer" in wickit(*resume, fails=True).err
    wickit(*resume, "--config", run / "config.yaml", "--trainer.max_epochs=3")
    assert rates(run.with_name("version_2")) == pytest.approx([0.05])


def test_a_baseline_takes_no_step_and_has_no_spare_parameter(fit):
    checkpoint = torch.load(fit("baseline-ogwic") / "checkpoints/best.ckpt")
    assert (checkpoint["global_step"], checkpoint["state_dict"]) == (0, {})


def test_a_baseline_is_solved_without_validation_too(fit):
    tables = [
        table(fit("baseline-ogwic", *flags) / "predictions.tsv")
        for flags in ([], ["--trainer.limit_val_batches=0"])
    ]
    pd.testing.assert_frame_equal(*tables)


def test_a_checkpoint_without_cuts_predicts_nothing(metric_run, wickit):
    torch.save(torch.load(metric_run / "checkpoints/last.ckpt") | {"solved": False}, "early.ckpt")
    assert "no cuts yet" in wickit("predict", "--ckpt_path=early.ckpt", fails=True).err
    assert "average" in wickit("validate", "--ckpt_path=early.ckpt").out


def test_fit_and_its_report_take_other_column_titles(fit, wickit):
    corpus = read_corpus(SAMPLE)
    pairs, uses = corpus.pairs.dropna(subset="rating"), corpus.uses
    marked = [
        f"{u.context[: u.start]}<t>{u.context[u.start : u.end]}</t>" for u in uses.itertuples()
    ]
    sides = {title: np.take(marked, pairs[f"use{n}"]) for n, title in ((1, "eins"), (2, "zwei"))}
    pairs[["lemma", "language", "rating"]].assign(**sides).to_csv("study.csv", index=False)
    flags = ["--data.path=study.csv", "--data.columns=context1=eins,context2=zwei"]
    wickit("report", run := fit("baseline-ogwic", *flags))
    assert (run / "report.html").is_file()


def test_predict_replaces_a_persons_file_only_by_force(metric_run, wickit):
    Path("mine.tsv").write_text("mine")
    command = ["predict", "--ckpt_path", metric_run / "checkpoints/best.ckpt", "--out=mine.tsv"]
    assert "--force" in wickit(*command, fails=True).err
    assert Path("mine.tsv").read_text() == "mine"
    wickit(*command, "--force")
    assert "rating" in table("mine.tsv")
