import json
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lightning_app.metrics.senses import contingency, paired_f, v_measure
from tests.test_wug import write


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("wxyz")), min_size=1, max_size=12)
)
def test_paired_f_equals_counting_the_pairs(instances):
    def pairs(labels):
        alone = {(i, i) for i, label in enumerate(labels) if labels.count(label) == 1}
        return alone | {
            (i, j) for i, j in combinations(range(len(labels)), 2) if labels[i] == labels[j]
        }

    gold, induced = zip(*instances, strict=True)
    expected = 2 * len(pairs(gold) & pairs(induced)) / (len(pairs(gold)) + len(pairs(induced)))
    assert paired_f(contingency(gold, induced)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("induced", "expected"),
    [("xxyy", (1, 1, 1)), ("xxxx", (0, 0, 1)), ("wxyz", (2 / 3, 1, 0.5)), ("xyxy", (0, 0, 0))],
)
def test_v_measure(induced, expected):
    assert v_measure(contingency(list("aabb"), list(induced))) == pytest.approx(expected)


def test_the_command_follows_the_official_scorers(wickit):
    gold = [f"w.n w.n.{i} {sense}\n" for i, sense in enumerate("ababab")]
    key = "w.n w.n.0 x\nw.n w.n.1 y/2 x/0.5\nw.n w.n.2 x/1 y/9\n\nw.n w.n.3 y\nw.n w.n.9 y\n"
    key += "w.n w.n.4 x\nw.n w.n.4 unseen\n"
    write(
        {
            "gold.key": "".join(gold),
            "own.key": key,
            "splits/80_20/all/mapping.1.key": "".join(gold[:2]),
            "splits/80_20/all/test.1.key": "".join(gold[2:]),
        }
    )
    arguments = ["score-senses", "gold.key", "own.key", "--splits", "splits"]
    scores = json.loads(wickit(*arguments, "--json").out)
    # First labels give {0, 2, 4}, {1, 3} and the missing {5}. Of the four tested, 3 is right,
    # 2 is wrong by its weights, and 4 (by its last line) and 5 have no answer.
    assert scores["homogeneity"] == pytest.approx(1)
    assert scores["paired_f"] == pytest.approx(2 * 4 / (6 + 5))
    assert (scores["supervised_recall"], scores["supervised_precision"]) == (0.25, 0.5)
    assert "one cluster" in wickit(*arguments).out
    Path("own.key").write_text(key + "w.n w.n.5 x/much\n")
    assert "own.key:9: the weight" in wickit(*arguments, fails=True).err
    Path("own.key").write_text("v.n v.n.1 x\n")
    assert "none of the gold's instances" in wickit(*arguments, fails=True).err
