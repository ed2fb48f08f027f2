from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lightning_app import WickitError, discover
from lightning_app.corpus.texts.concordance import Line
from lightning_app.corpus.texts.neighbours import MOST_COUNTED, Neighbours
from lightning_app.metrics.change import sure_association
from tests.test_senses import planted  # noqa: F401
from tests.test_training import table

NOUNS = "bank tree river horse table garden window letter market bridge"


def texts(senses, count=70):
    """A sentence's first letter is its word's sense."""
    lines = [
        senses.get(noun, "AB")[n % 2] + f" {n} {n}a {n}b the {noun}{'s' * (n % 3 == 0)} {n}c Bush."
        for noun in NOUNS.split()
        for n in range(count if noun != "tree" else 70)
    ]
    return pd.DataFrame({"text": lines})


def test_a_changed_word_leads_and_only_the_leaders_get_many_uses(planted):  # noqa: F811
    found = discover(texts({}), texts({"horse": "CC"}, 140), planted, "en", top=1)
    ranking = found.ranking
    assert set(ranking.lemma) == set(NOUNS.split()) and ranking.score.is_monotonic_decreasing
    assert ranking.lemma[0] == "horse" and (ranking.q_value < 0.05).tolist() == [True] + [False] * 9
    assert ranking.loc[0, ["count1", "count2"]].tolist() == [70, 140]
    assert sorted(ranking.uses1) == [10] * 7 + [24] * 2 + [60]
    assert found.senses.change[["lemma", "change_binary_gain"]].to_numpy().tolist() == [
        ["horse", 1]
    ]


def test_new_neighbours_show_a_change_that_the_model_misses(planted):  # noqa: F811
    later = texts({})
    later["text"] = later.text.str.replace("the garden", "a garden")
    # Repeats are no evidence, and nor is a higher frequency.
    more = ["A a river."] * 300 + [f"{line} Again." for line in later.text if "table" in line]
    later = pd.concat([later, pd.DataFrame({"text": more})])
    ranking = discover(texts({}), later, planted, "en", top=1).ranking
    assert ranking.loc[0, ["lemma", "uses1"]].tolist() == ["garden", 60]
    assert (ranking.score > 0).tolist() == [True] + [False] * 9


def test_neighbours_are_sampled_evenly_in_bounded_memory():
    neighbours = Neighbours()
    contexts = (f"{'Old' if n < 9000 else 'new'} x {n}" for n in range(12_000))
    for _ in neighbours.noting(Line("x", text, "4:5", "", "1", "", "") for text in contexts):
        assert len(neighbours._seen["x", "1"]) <= 2 * MOST_COUNTED
    before, after = neighbours.counts("x", ["1"])
    np.testing.assert_allclose(before / MOST_COUNTED, [[0.25, 0.75]], atol=0.05)
    assert after.tolist() == [[1] * MOST_COUNTED]


def test_association_is_beyond_chance_only_where_the_shares_differ():
    random, shares = np.random.default_rng(0), 1 / np.arange(1, 301)
    shares /= shares.sum()

    def found(first, second):
        counts = np.stack([random.multinomial(200, first), random.multinomial(900, second)])
        return sure_association(counts[:, counts.any(axis=0)])

    assert np.mean([found(shares, shares) > 0 for _ in range(300)]) <= 0.01
    assert 0.3 < found(shares, shares[::-1]) < 1
    assert sure_association(np.array([[10**6, 0], [0, 10**6]])) == pytest.approx(1, abs=1e-4)


def test_the_command_writes_the_ranking_and_the_top_words_senses(wickit, metric):
    for name in ("old.txt", "new.txt"):
        Path(name).write_text("\n".join(texts({}, 12).text))
    flags = ["--model", metric, "--language", "en", "--vocabulary", 3, "--top", 2, "--out"]
    wickit("discover", "old.txt", "new.txt", *flags, "out")
    ranking = table("out/ranking.tsv")
    assert len(ranking) == 3 and ranking.p_value.between(0, 1).all()
    assert table("out/change.tsv").lemma.tolist() == ranking.lemma[:2].tolist()
    assert "in both" in wickit("discover", "old.txt", "old.txt", *flags, "x", fails=True).err


def test_one_sentence_said_often_is_too_little(planted):  # noqa: F811
    same = pd.DataFrame({"text": ["A bank."] * 30})
    with pytest.raises(WickitError, match="10 different uses"):
        discover(same, same, planted, "en")
