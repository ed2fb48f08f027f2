"""Cuts and curves from few lemmas, on made-up similarities whose right cuts are known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lightning_app import read_corpus
from lightning_app.metrics.readout import read_out
from lightning_app.metrics.readout_fit import fit_readout, rating_shares
from lightning_app.resources import SAMPLE

USUAL = [0.1, 0.1, 0.1, 0.7]


def rated(random, *studies):
    """Each study is a language, its lemmas, its pairs, each rating's share, and a shift."""
    tables = []
    for language, lemmas, pairs, shares, shift in studies:
        rating = random.choice([1, 2, 3, 4], pairs, p=shares)
        tables.append(pd.DataFrame({
            "language": language,
            "lemma": [f"w{'a' * (n % lemmas)}" for n in range(pairs)],
            "judgments": [str([int(r)] * 2) for r in rating],
            "similarity": 0.1 + 0.12 * rating + shift + random.normal(0, 0.08, pairs),
        }))  # fmt: skip
    table = pd.concat(tables, ignore_index=True)
    marked = "<t>" + table.lemma + "</t> " + table.index.astype(str)
    texts = table.drop(columns="similarity").assign(context1=marked, context2=marked + " b")
    return read_corpus(texts), table.similarity.to_numpy()


def predicted(readout, similarity, language):
    return read_out({"cosine": similarity}, np.full(len(similarity), language), readout)


@settings(max_examples=5)
@given(st.integers(0, 999))
def test_lemmas_with_unusual_ratings_give_cuts_and_curves_for_the_usual_ones(seed):
    random = np.random.default_rng(seed)
    usual, similarity = rated(random, ("english", 2, 1500, USUAL, 0))
    odd = rated(random, ("english", 2, 1500, [0.4, 0.25, 0.2, 0.15], 0))
    told, untold = (
        predicted(fit_readout(*odd, shares), similarity, "english")
        for shares in (rating_shares(usual.pairs), None)
    )
    assert (told.rating == 4).mean() == pytest.approx(0.7, abs=0.06)
    assert told.p4.mean() == pytest.approx(0.7, abs=0.06)
    assert untold.p4.mean() < 0.6


def test_a_language_follows_its_own_pairs_as_far_as_it_has_lemmas():
    def top_cut(lemmas):
        studies = ("german", 40, 800, USUAL, 0), ("swedish", lemmas, 800, USUAL, 0.2)
        return fit_readout(*rated(np.random.default_rng(0), *studies)).cuts["swedish"][2]

    assert top_cut(60) > top_cut(1) + 0.05


def test_a_rating_that_a_language_s_few_lemmas_lack_is_learned_from_the_others():
    random = np.random.default_rng(0)
    studies = ("german", 20, 800, USUAL, 0), ("chinese", 3, 800, [0, 0, 0.2, 0.8], 0)
    readout = fit_readout(*rated(random, *studies), {"chinese": np.array([0, *USUAL])})
    found = predicted(readout, np.array([0.15, 0.7]), "chinese")
    assert found.rating.tolist() == [1, 4] and found.p1[0] > 0.5


def test_a_run_takes_the_shares_from_its_whole_train_split(fit, monkeypatch):
    given = []

    def spy(corpus, similarity, shares):
        given.append(shares)
        return fit_readout(corpus, similarity, shares)

    monkeypatch.setattr("lightning_app.nn.metric.fit_readout", spy)
    fit("fast")
    np.testing.assert_equal(given[-1], rating_shares(read_corpus(SAMPLE, "train").pairs))
