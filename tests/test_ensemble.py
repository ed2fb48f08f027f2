import subprocess
import sys
from pathlib import Path

import catboost
import numpy as np
import pandas as pd
import pytest
import xgboost

from lightning_app.ensemble import boosters
from lightning_app.resources import SAMPLE
from tests.test_training import SHARES, table
from tests.tiny import WIDTH

SHORT = ["--ensemble.iterations", "5"]


@pytest.fixture
def features(wickit, tiny):
    wickit("export", SAMPLE, "--out", "features", "--data.encoder.name", tiny)
    return np.load("features/features.npy")


def test_the_boosters_are_combined_with_the_papers_weights(wickit, features):
    wickit("boost", "features", "--out", "model", *SHORT)
    wickit("judge", SAMPLE, "--model", "model", "--out", "judged.tsv")

    def both(task, kind):
        cat = catboost.CatBoost().load_model(f"model/{task}-catboost.cbm").predict(features, kind)
        return cat, xgboost.Booster(model_file=f"model/{task}-xgboost.ubj").inplace_predict(
            features
        )

    judged = table("judged.tsv")
    cat, xgb = both("ogwic", "Probability")
    np.testing.assert_allclose(judged[SHARES], (0.4 * cat + 0.3 * xgb) / 0.7, atol=1e-6)
    cat, xgb = both("diswic", "RawFormulaVal")
    np.testing.assert_allclose(judged.disagreement, 0.4 * cat + 0.6 * xgb, atol=1e-6)
    assert {path.name for path in Path().iterdir()} == {"features", "model", "judged.tsv"}


@pytest.mark.parametrize("missing", [2, 4])
def test_ratings_with_a_gap_give_four_probabilities(wickit, features, missing):
    pairs = table("features/pairs.tsv").replace({"rating": {missing: 3}})
    pairs.to_csv("features/pairs.tsv", sep="\t", index=False)
    wickit(
        "boost", "features", "--out", "model", "-c", "ensemble-ogwic", "--ensemble.iterations=40"
    )
    wickit("judge", SAMPLE, "--model", "model", "--out", "judged.tsv")
    judged = table("judged.tsv")
    np.testing.assert_allclose(judged[SHARES].sum(axis=1), 1, atol=1e-5)
    assert set(judged.rating) == {1, 2, 3, 4} - {missing}
    assert (judged.rating == pairs.rating)[pairs.split == "train"].mean() > 0.8


def test_balancing_divides_by_the_ratings_shares(wickit, features):
    for balanced in ("false", "true"):
        wickit("boost", "features", "--out", balanced, *SHORT, "--ensemble.balanced", balanced)
        wickit("judge", SAMPLE, "--model", balanced, "--out", f"{balanced}.tsv")
    counts = table("features/pairs.tsv").query("split == 'train'").rating.value_counts()
    weighted = table("false.tsv")[SHARES] / counts.sort_index().to_numpy()
    expected = weighted.div(weighted.sum(axis=1), axis=0)
    np.testing.assert_allclose(table("true.tsv")[SHARES], expected, atol=1e-5)


def test_boosting_a_networks_f_a_keeps_its_other_head(fit, wickit):
    run = fit("multitask-shared")
    wickit("export", SAMPLE, "--model", run / "model", "--out", "features")
    assert np.load("features/features.npy").shape == (375, 6 * WIDTH + 3)
    wickit("boost", "features", "--out", "model", "--config", "ensemble-diswic", *SHORT)
    wickit("judge", SAMPLE / "dev", "--model", "model", "--out", "judged.tsv")
    network, boosted = table(run / "predictions.tsv"), table("judged.tsv")
    pd.testing.assert_frame_equal(boosted[SHARES], network[SHARES])
    assert not np.allclose(boosted.disagreement, network.disagreement)


def test_a_finished_booster_is_not_trained_again_unless_its_settings_change(wickit, features):
    def trained(out, *flags):
        result = wickit("boost", "features", "--out", out, "-c", "ensemble-diswic", *SHORT, *flags)
        return result.err.count("Training")

    assert [trained("a"), trained("b"), trained("c", "--ensemble.bins", "8")] == [2, 0, 2]


def test_dev_and_test_labels_do_not_reach_the_boosters(wickit, features):
    wickit("boost", "features", "--out", "a", *SHORT)
    pairs = pd.read_csv("features/pairs.tsv", sep="\t", dtype=str)
    pairs.loc[pairs.split != "train", ["rating", "disagreement"]] = "1"
    pairs.to_csv("features/pairs.tsv", sep="\t", index=False)
    assert "Training" not in wickit("boost", "features", "--out", "b", *SHORT).err


def test_boost_does_not_load_torch(features):
    code = "import sys; from lightning_app.cli.main import main; "
    code += "sys.exit(main(sys.argv[1:]) or 'torch' in sys.modules)"
    subprocess.run(
        [sys.executable, "-c", code, "boost", "features", "--out", "m", *SHORT], check=True
    )


def test_beside_torch_on_macos_the_boosters_use_one_thread(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert boosters._threads() == 1
