"""What `check` and `score` tell the people who run a study."""

import krippendorff
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lightning_app.corpus.read import read_corpus
from lightning_app.metrics.annotators import against_the_rest, votes_alpha
from lightning_app.metrics.intervals import RESAMPLED, intervals
from lightning_app.metrics.scores import MEASURES, official_scores
from lightning_app.resources import SAMPLE
from tests.test_wug import JUDGMENTS, release


@given(st.lists(st.lists(st.integers(0, 3), min_size=4, max_size=4), min_size=1, max_size=12))
def test_agreement_equals_the_krippendorff_package(votes):
    votes = np.array(votes)
    assume(np.count_nonzero(votes[votes.sum(axis=1) > 1].sum(axis=0)) > 1)
    expected = krippendorff.alpha(value_counts=votes, level_of_measurement="ordinal")
    assert votes_alpha(votes) == pytest.approx(expected)


def test_each_annotator_is_compared_with_the_other_people():
    table = against_the_rest(read_corpus(release(judgments=JUDGMENTS + "c\tNA\tmodel:x\t4\n")))
    assert table.offset.to_dict() == {"ann": -1, "bob": 0, "cy": 2, "model:x": 2}
    assert table.loc["bob", ["judgments", "undecided", "shared pairs"]].tolist() == [2, 1, 1]


@pytest.mark.parametrize("name", MEASURES)
@given(seed=st.integers(0, 1000))
def test_a_resample_scores_as_its_repeated_rows_would(name, seed):
    random = np.random.default_rng(seed)
    (gold, predicted), lemma = random.integers(1, 5, (2, 30)), random.integers(0, 4, 30)
    draw = random.multinomial(4, [0.25] * 4)
    expected = MEASURES[name][1](gold.repeat(draw[lemma]), predicted.repeat(draw[lemma]))
    np.testing.assert_allclose(
        RESAMPLED[name](gold, predicted, lemma, draw[None]), expected, atol=1e-9
    )


def test_intervals_follow_lemmas_and_not_pairs():
    def width(copies, lemmas):
        random = np.random.default_rng(0)
        pairs = pd.DataFrame(
            {"lemma": np.arange(400) % lemmas, "rating": random.integers(1, 5, 400)}
        )
        pairs = pd.concat([pairs.assign(language="english")] * copies, ignore_index=True)
        predicted = pairs[["rating"]].mask(pairs.lemma % 2 == 0, 5 - pairs[["rating"]], axis=0)
        low, high = intervals(pairs, predicted, official_scores(pairs, predicted))["alpha"][
            "average"
        ]
        return high - low

    assert width(10, 10) == pytest.approx(width(1, 10), rel=0.05)
    assert width(1, 100) < width(1, 10) / 2


def test_score_prints_intervals_baselines_and_the_confusion(wickit):
    pairs = read_corpus(SAMPLE / "train").pairs.fillna({"rating": 1})
    pairs.to_csv("p.csv")
    lines = [line.split() for line in wickit("score", SAMPLE / "train", "p.csv").out.splitlines()]
    assert " ".join(lines[0]) == "alpha 95% interval commonest rating annotators pairs lemmas"
    assert lines[6][:5] == ["average", "1.000", "1.000", "to", "1.000"]
    assert float(lines[6][5]) < 0 < float(lines[6][6]) < 1
    assert lines[-1] == ["gold", "4", "0", "0", "0", str((pairs.rating == 4).sum())]
