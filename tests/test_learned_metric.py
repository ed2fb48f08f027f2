"""The learned metric: its tuning, its batches, its cuts and curves."""

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer
from transformers import AutoModel

from lightning_app import Model, WickitError, read_corpus
from lightning_app.corpus.linked import thinned
from lightning_app.encoding.encoder import Encoder
from lightning_app.metrics.agreement import ordinal_alpha, spearman_rho
from lightning_app.metrics.curves import PROBABILITIES
from lightning_app.metrics.cuts import apply_cuts, search_cuts
from lightning_app.metrics.readout import read_out
from lightning_app.metrics.readout_fit import fit_readout
from lightning_app.nn.batch import Batch, Text
from lightning_app.nn.losses import RankingLoss
from lightning_app.nn.metric import LearnedMetric, MetricSettings
from lightning_app.resources import SAMPLE
from lightning_app.training.objectives.rated import linked
from tests.conftest import ROUNDING
from tests.test_encoding import USES, encoder
from tests.test_training import table, weights
from tests.tiny import SIZES, make_encoder


def tuned_at_random(tunable):
    torch.manual_seed(0)
    network = LearnedMetric(tunable.sizes, metric=MetricSettings(rank=2, dropout=0))
    for parameter in network.updates.parameters():
        torch.nn.init.normal_(parameter, std=0.2)
    return network


@pytest.mark.parametrize("family", SIZES)
def test_merged_updates_give_what_training_saw_and_all_get_gradients(tmp_path, family):
    tunable = encoder(make_encoder(tmp_path / family, family), layers=[1, 2], tuned=1)
    network, plain = tuned_at_random(tunable), tunable.encode(USES)
    trained = tunable.tune(USES, network.updates)
    torch.testing.assert_close(tunable.merged(network.updates).encode(USES), trained)
    torch.testing.assert_close(trained[:, 0], plain[:, 0])  # below the tuned block
    assert (trained[:, 1] - plain[:, 1]).abs().max() > 0.1
    assert torch.equal(tunable.encode(USES), plain)
    (network.embed(Text(tunable, USES)) * torch.randn(len(USES), 16)).sum().backward()
    assert all(parameter.grad.any() for parameter in network.updates.parameters())


def test_an_update_acts_as_if_added_to_the_hugging_face_weights(tiny):
    tunable = encoder(tiny, layers=[3], tuned=1)
    updates, reference = tuned_at_random(tunable).updates, AutoModel.from_pretrained(tiny)
    block, matrices = reference.encoder.layer[2], updates.blocks[0]
    attention = block.attention.self
    layers = [attention.query, attention.key, attention.value, block.attention.output.dense]
    changes = [*matrices["joined"].matrix().chunk(3)]
    changes += [matrices[name].matrix() for name in ("mixed", "up", "down")]
    layers += [block.intermediate.dense, block.output.dense]
    for layer, change in zip(layers, changes, strict=True):
        layer.weight.data += change
    (window,) = tunable.windows(USES[:1])
    target = torch.zeros(len(window.ids), 1)
    target[window.first : window.last] = 1
    block.register_forward_pre_hook(lambda _, x: (x[0] + target * updates.marker, *x[1:]))
    states = reference(torch.tensor([window.ids])).last_hidden_state[0]
    expected = states[window.first : window.last].mean(dim=0)
    torch.testing.assert_close(tunable.tune(USES[:1], updates)[0, 0], expected)


@pytest.mark.parametrize("family", ["xlm-roberta", "distilbert"])
@pytest.mark.parametrize("precision", ["fastest", "bfloat16"])
def test_tuning_over_reduced_blocks_stays_close(tmp_path, family, precision):
    folder = make_encoder(tmp_path / family, family)
    exact, reduced = (encoder(folder, tuned=1, precision=p) for p in ("float32", precision))
    updates = tuned_at_random(exact).updates
    expected, found = exact.tune(USES, updates), reduced.tune(USES, updates)
    for vectors in (found, reduced.merged(updates).encode(USES)):
        assert torch.cosine_similarity(vectors, expected, dim=-1).min() > 0.98
    found.square().sum().backward()
    assert all(parameter.grad.any() for parameter in updates.parameters())


def ranking_loss(cosine, relatedness, pool):
    relatedness, pool = torch.tensor(relatedness), torch.tensor(pool)
    batch = Batch(None, None, None, None, relatedness, pool, torch.zeros(len(pool)))
    return RankingLoss()({"cosine": torch.tensor(cosine)}, batch).item()


def test_the_ranking_loss_compares_only_within_a_pool():
    cosine, gold = [-1.0, -0.5, 0.5, 1.0], [1.0, 4.0, 1.0, 4.0]
    assert ranking_loss(cosine, gold, [0, 0, 1, 1]) < 0.01
    assert ranking_loss(cosine, gold, [0, 0, 0, 0]) > 1


def test_a_pair_with_only_a_disagreement_label_is_left_out_of_the_loss():
    expected = ranking_loss([0.1, 0.3, 0.2], [1.0, 2.0, 4.0], [0] * 3)
    found = ranking_loss([0.1, 0.3, 0.2, 0.9], [1.0, 2.0, 4.0, np.nan], [0] * 4)
    assert found == pytest.approx(expected)


def test_training_fits_its_pairs_and_tunes_the_blocks(fit, metric):
    run = fit(
        "fast",
        "--trainer.max_epochs=4",
        "--trainer.check_val_every_n_epoch=4",
        "--model.learning_rate=0.003",
        "--model.metric.dropout=0",
    )
    train = read_corpus(SAMPLE / "train")
    train = train.select(train.has_label(["ogwic"]))
    short, long = (Model.load(folder).cosines(train) for folder in (metric, run / "model"))
    assert spearman_rho(train.pairs.rating, long) > spearman_rho(train.pairs.rating, short) + 0.1
    assert all(w.any() for name, w in weights(run).items() if name.endswith(".b"))


def test_order_and_neighbours_do_not_matter(metric, tmp_path, monkeypatch):
    model, corpus = Model.load(metric), read_corpus(SAMPLE)
    whole = model.judge(corpus).select_dtypes("number")
    part = corpus.select(corpus.pairs.index % 37 == 0)
    part.pairs[["use1", "use2"]] = part.pairs[["use2", "use1"]].to_numpy()
    np.testing.assert_allclose(model.judge(part).select_dtypes("number"), whole[::37], atol=1e-4)
    alone = model.cosines(part, cache=False)
    np.testing.assert_allclose(alone, model.cosines(corpus)[::37], atol=ROUNDING)
    np.testing.assert_allclose(whole[PROBABILITIES].sum(axis=1), 1, atol=1e-6)
    assert (np.floor(whole.relatedness + 0.4999) == whole.rating).all()


def test_cached_uses_are_judged_without_loading_the_encoder(metric, monkeypatch):
    expected = Model.load(metric).judge(SAMPLE)
    monkeypatch.delattr(Encoder, "load")
    pd.testing.assert_frame_equal(Model.load(metric).judge(SAMPLE), expected)


def test_cuts_come_from_lemmas_that_training_never_drew(metric):
    trained_on = Model.load(metric).manifest.trained_on
    (learned,), cut = trained_on["network"], trained_on["cuts and curves"]
    assert (learned["lemmas"], cut["lemmas"]) == (10, 5)  # the sample's train split has 15


def test_a_checkpoint_predicts_as_its_model_folder_does(metric_run, wickit):
    flags = ["--data.path", SAMPLE / "dev", "--out", "predicted.tsv"]
    wickit("predict", "--ckpt_path", metric_run / "checkpoints/best.ckpt", *flags)
    expected = table(metric_run / "predictions.tsv")
    pd.testing.assert_frame_equal(table("predicted.tsv"), expected, atol=1e-4)


def test_boosters_on_a_metric_learn_from_the_held_out_lemmas(fit):
    model = Model.load(fit("fast", "--ensemble.tasks=[diswic]") / "model")
    trained_on = model.manifest.trained_on
    assert trained_on["boosters"] == trained_on["cuts and curves"]
    assert "p4" in model.judge(SAMPLE / "dev")


@given(seed=st.integers(0, 99), size=st.integers(2, 9))
def test_batches_keep_to_their_uses(seed, size):
    random = np.random.default_rng(seed)
    lemma = random.integers(0, 4, 60)
    pairs = pd.DataFrame(
        random.integers(0, 12, (60, 2)) + 12 * lemma[:, None], columns=["use1", "use2"]
    )
    pairs = pairs.assign(language="a", lemma=lemma)
    sides = pairs[["use1", "use2"]].to_numpy()
    for rows in linked(pairs, 2, size, random)[:3]:
        assert 2 <= len(np.unique(sides[rows])) <= 2 * size
        assert set(rows) == set(np.flatnonzero(np.isin(sides, sides[rows]).all(axis=1)))


def test_a_higher_limit_of_uses_keeps_those_of_a_lower():
    few, more = (thinned(read_corpus(SAMPLE), n).paired_uses()[0] for n in (3, 4))
    assert set(few.groupby("lemma").size()) == {3}
    assert set(few.index) < set(more.index)


@given(st.lists(st.integers(10, 40), min_size=4, max_size=4))
def test_cuts_separate_what_can_be_separated(counts):
    gold = np.repeat([1, 2, 3, 4], counts)
    similarity = np.linspace(0, 1, len(gold))
    cuts = search_cuts(similarity, gold, np.ones(len(gold)))
    assert ordinal_alpha(gold, apply_cuts(similarity, cuts)) > 0.96


def test_curves_recover_the_shares_and_the_peak_of_disagreement():
    random = np.random.default_rng(0)
    similarity = random.random(1000)
    votes = np.where(random.random((1000, 3)) < similarity[:, None], 4, 1)
    texts = {"lemma": "a", "context1": "<t>a</t> b", "context2": "<t>a</t> c"}
    corpus = read_corpus(pd.DataFrame({**texts, "judgments": list(map(str, votes.tolist()))}))
    asked = np.array([0.1, 0.5, 0.9])
    found = read_out({"cosine": asked}, np.array(["welsh"] * 3), fit_readout(corpus, similarity))
    np.testing.assert_allclose(found.p4, asked, atol=0.05)
    np.testing.assert_allclose(found.disagreement, 6 * asked * (1 - asked), atol=0.25)


def test_the_lemma_takes_the_targets_place(tiny):
    rows = pd.DataFrame({"lemma": "run_vb", "context": ["She <t>ran</t> off."]})
    (use,) = encoder(tiny, target="lemma").uses(read_corpus(rows).uses)
    assert use[:3] == ("She run off.", 4, 7)


@pytest.mark.parametrize("lemma", ["BANK", "Bank", "bank-n", "bank (noun)", "bank¹", "bank_nn"])
def test_how_the_lemma_is_typed_changes_no_prediction(metric, lemma):
    model, texts = Model.load(metric), ("The banks shut.", "We sat on the bank.", "en")
    assert model.judge_pair(lemma, *texts) == model.judge_pair("bank", *texts)


@pytest.fixture
def marker_encoder(tmp_path):
    folder = make_encoder(tmp_path / "marker")
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.add_tokens(["<t>", "</t>"])
    tokenizer.save(str(folder / "tokenizer.json"))
    reference = AutoModel.from_pretrained(folder)
    reference.resize_token_embeddings(tokenizer.get_vocab_size(), mean_resizing=False)
    reference.save_pretrained(folder)
    return folder, tokenizer, reference


@pytest.mark.parametrize("preset", ["xl-lexeme", "xl-durel"])
def test_a_tuned_encoder_becomes_a_model_by_cuts_and_curves_alone(wickit, marker_encoder, preset):
    wickit("fit", "--config", preset, "--data.encoder.name", marker_encoder[0])
    model = Model.load(f"runs/{preset}/version_0/model")
    settings = model.manifest.encoder
    assert (settings.layers, settings.window, settings.precision) == ([-1], 128, "auto")
    assert not model.network.state_dict()
    assert {"rating", "disagreement", "p1"} <= set(model.judge(SAMPLE / "dev"))


def test_a_marker_encoder_gives_the_mean_of_the_marked_sentence(tiny, marker_encoder):
    with pytest.raises(WickitError, match="<t> token"):
        encoder(tiny, target="marked")
    folder, tokenizer, reference = marker_encoder
    marked, text = encoder(folder, target="marked", special_tokens=True), "She <t>ran</t> off."
    found = marked.encode(
        marked.uses(read_corpus(pd.DataFrame({"lemma": "run", "context": [text]})).uses)
    )
    expected = reference(torch.tensor([tokenizer.encode(text).ids])).last_hidden_state.mean(dim=1)
    torch.testing.assert_close(found[:, 0], expected, atol=1e-5, rtol=0)
