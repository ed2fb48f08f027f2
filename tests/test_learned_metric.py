"""The learned metric: its tuning, its batches, its cuts and curves."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer
from transformers import AutoModel

from lightning_app import Model, WickitError, read_corpus
from lightning_app.corpus.formats.wic import with_extra
from lightning_app.corpus.linked import thinned
from lightning_app.encoding.pieces import Use
from lightning_app.metrics.agreement import ordinal_alpha, spearman_rho
from lightning_app.metrics.curves import PROBABILITIES, fit_readout
from lightning_app.metrics.cuts import apply_cuts, search_cuts
from lightning_app.metrics.readout import read_out
from lightning_app.nn.metric import MetricNetwork, ranking_loss
from lightning_app.nn.tuned import target_paths
from lightning_app.resources import SAMPLE
from lightning_app.training.batches import by_uses, linked
from lightning_app.training.datamodule import PairDataModule
from tests.test_encoding import USES, encoder
from tests.test_training import table, weights
from tests.tiny import make_encoder


def network(own, members=2):
    torch.manual_seed(0)
    made = MetricNetwork(own.sizes, ["ogwic"], {"members": members, "dropout": 0.0})
    made.blocks = own.tuned_blocks
    return made


def test_the_untuned_target_path_is_the_encoders_own(tiny):
    one_piece = [Use("on a bank", 5, 6), Use("the river is wide", 8, 9)]
    tuned = encoder(tiny, layers=[1, 2, 3], tuned=2, window=12)
    untrained = network(tuned).members[0].top
    (path,) = target_paths(tuned.encode(one_piece), tuned.tuned_blocks, [untrained])
    expected = encoder(tiny, layers=[1, 2, 3], window=12).encode(one_piece)
    torch.testing.assert_close(path, expected, atol=0.01, rtol=0)


def test_an_update_acts_as_if_added_to_the_frozen_weight(tiny):
    tuned = encoder(tiny, layers=[3], tuned=1, window=12)
    states, (block,) = tuned.encode(USES), tuned.tuned_blocks
    plain, updated, other = (member.top for member in network(tuned, members=3).members)
    for parameter in [*updated.parameters(), *other.parameters()]:
        torch.nn.init.normal_(parameter, std=0.1)
    found, own = target_paths(states, [block], [plain, updated, other])[1:2], updated[0]
    for update, frozen in [
        (own.query, block.attention.self.query),
        (own.value, block.attention.self.value),
        (own.mixed, block.attention.output.dense),
        (own.up, block.intermediate.dense),
        (own.down, block.output.dense),
    ]:
        frozen.weight.data += update.b @ update.a
    torch.testing.assert_close(found, target_paths(states, [block], [plain]), atol=1e-4, rtol=0)


def test_a_member_learns_nothing_from_the_lemmas_that_it_holds_out(tiny):
    settings = encoder(tiny, layers=[3], tuned=2, window=40).settings
    data = PairDataModule(encoder=settings, linked_uses=4).dataset("train")
    made, batch = network(data.vectors.encoder), data[np.flatnonzero(data.groups[1] % 2 == 0)]
    made.losses(batch)["ranking"].backward()
    assert all(p.grad is not None for p in made.parameters())  # as several devices need
    assert [any(p.grad.any() for p in own.parameters()) for own in made.members] == [False, True]
    before = made.held_out(batch)
    made.members[1].gain.data.normal_()
    assert torch.equal(made.held_out(batch), before)


def test_a_pair_with_only_a_disagreement_label_is_left_out_of_the_loss(tiny):
    settings = encoder(tiny, layers=[3], tuned=1, window=40).settings
    data = PairDataModule(encoder=settings).dataset("train")
    made, batch = network(data.vectors.encoder), data[np.arange(60)]
    batch.mean[50:] = torch.nan
    torch.testing.assert_close(made.losses(batch), made.losses(data[np.arange(50)]))


def test_the_ranking_loss_compares_only_within_a_language():
    gold, ones = torch.tensor([1.0, 4.0, 1.0, 4.0]), torch.ones(4)
    similarity = torch.tensor([-1.0, -0.5, 0.5, 1.0])
    assert ranking_loss(similarity, gold, torch.tensor([0, 0, 1, 1]), ones) < 0.01
    assert ranking_loss(similarity, gold, torch.zeros(4), ones) > 1


def test_training_fits_its_pairs_and_tunes_the_blocks(fit, metric):
    run = fit(
        "fast",
        "--trainer.max_epochs=40",
        "--trainer.check_val_every_n_epoch=40",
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
    swapped = model.judge(part, cache=False).select_dtypes("number")
    np.testing.assert_allclose(swapped, whole[::37], atol=2e-3)
    np.testing.assert_allclose(whole[PROBABILITIES].sum(axis=1), 1, atol=1e-6)
    assert (np.floor(whole.relatedness + 0.4999) == whole.rating).all()


def test_cached_uses_are_judged_without_loading_the_encoder(metric):
    Model.load(metric).judge(SAMPLE)
    warm = Model.load(metric)
    warm.judge(SAMPLE)
    assert not {"transformer", "tuned_blocks"} & set(vars(warm.encoder))


def test_a_checkpoint_predicts_as_its_model_folder_does(metric_run, wickit):
    flags = ["--data.path", SAMPLE / "dev", "--out", "predicted.tsv"]
    wickit("predict", "--ckpt_path", metric_run / "checkpoints/best.ckpt", *flags)
    expected = table(metric_run / "predictions.tsv")
    np.testing.assert_allclose(table("predicted.tsv").relatedness, expected.relatedness, atol=0.02)


def test_boosters_get_features_from_the_member_that_held_the_lemma_out(metric, wickit):
    wickit("export", SAMPLE, "--model", metric, "--out", "features")
    corpus, model = read_corpus(SAMPLE), Model.load(metric)
    members = model.manifest.held_out_by(corpus.pairs)
    assert ((members >= 0) == (corpus.pairs.split == "train")).all()
    mean = np.isclose(2 * np.load("features/features.npy")[:, 0], model.cosines(corpus), atol=1e-6)
    assert mean[members < 0].all() and not mean[members >= 0].all()
    wickit("boost", "features", "--ensemble.iterations", 3, "--out", "boosted")
    assert "p4" in Model.load("boosted").judge(SAMPLE / "dev")


@given(seed=st.integers(0, 99), size=st.integers(2, 9))
def test_batches_keep_to_their_uses(seed, size):
    random = np.random.default_rng(seed)
    lemma = random.integers(0, 4, 60)
    pairs = pd.DataFrame(
        random.integers(0, 12, (60, 2)) + 12 * lemma[:, None], columns=["use1", "use2"]
    )
    pairs = pairs.assign(language="a", lemma=lemma)
    sides, plan = pairs[["use1", "use2"]].to_numpy(), by_uses(pairs, size)
    assert sorted(np.concatenate(plan)) == list(range(60))
    assert max(len(np.unique(sides[rows])) for rows in plan) <= size
    for rows in linked(pairs, 2, size, random):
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


def test_a_marker_encoder_gives_the_mean_of_the_marked_sentence(tiny, tmp_path):
    with pytest.raises(WickitError, match="<t> token"):
        encoder(tiny, target="marked")
    folder = make_encoder(tmp_path / "marker")
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.add_tokens(["<t>", "</t>"])
    tokenizer.save(str(folder / "tokenizer.json"))
    reference = AutoModel.from_pretrained(folder)
    reference.resize_token_embeddings(tokenizer.get_vocab_size(), mean_resizing=False)
    reference.save_pretrained(folder)
    marked, text = encoder(folder, target="marked", special_tokens=True), "She <t>ran</t> off."
    found = marked.encode(
        marked.uses(read_corpus(pd.DataFrame({"lemma": "run", "context": [text]})).uses)
    )
    expected = reference(torch.tensor([tokenizer.encode(text).ids])).last_hidden_state.mean(dim=1)
    torch.testing.assert_close(found[:, 0], expected, atol=1e-5, rtol=0)


def test_each_word_in_context_layout_joins_training_with_its_targets(fit):
    one, two = "The bank shut.", "We sat on a bank ."
    spans = {"start1": "4", "end1": "8", "start2": "12", "end2": "16"}
    files = {
        "a.data": json.dumps(
            [{"id": "x", "lemma": "bank", "sentence1": one, "sentence2": two, **spans}]
        ),
        "a.gold": json.dumps([{"id": "x", "tag": "F"}]),
        "b.data.txt": f"bank\tN\t1-4\t{one}\t{two}\r\n",
        "b.gold.txt": "T\r\n",
        "c.txt": f"bank\tN\t4\t8\t12\t16\t{one}\t{two}\t0\nbank\tN\t1\t2\t4\t5\t{one}\t{two}\t0\n",
        "d.tsv": "context1\tcontext2\tlabel\nThe  <word>bank</word> .\tA  <word>bank</word> .\tT\n",
    }
    for name, text in files.items():
        Path(name).write_bytes(text.encode())
    paths = [name for name in files if "gold" not in name]
    corpus = with_extra(read_corpus(SAMPLE), list(map(Path, paths)))
    extra = corpus.select(corpus.pairs.split == "extra")
    assert extra.pairs.rating.tolist() == [1, 4, 1, 4]
    assert {u.context[u.start : u.end] for u in extra.paired_uses()[0].itertuples()} == {"bank"}
    model = Model.load(fit("fast", "--data.extra", json.dumps(paths)) / "model")
    assert "extra 1" in model.manifest.trained_on["network"]["languages"]
    assert "extra 1" not in model.manifest.readout.cuts
    with pytest.raises(WickitError, match="not a labelled file"):
        with_extra(corpus, [Path("b.gold.txt")])
