"""What wickit writes, it reads back the same; and several inputs lose nothing."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lightning_app import WickitError, calibrate, read_corpus, score, suggest
from lightning_app.corpus.durel import write_upload
from lightning_app.corpus.pairing import with_pairs
from lightning_app.corpus.predictions import prediction_table, write_judgments, write_predictions
from lightning_app.corpus.scored import read_predictions
from lightning_app.corpus.tabular.writing import write_table
from lightning_app.resources import SAMPLE
from tests.test_corpus import targets
from tests.test_training import table
from tests.test_wug import write

AWKWARD = st.text("'\"=+-@,;|\t\n\r 07aé😀<ſ_", max_size=6)
NAMES = st.text("'\"=+-@,;07aé😀", min_size=1, max_size=4)
USES = st.lists(
    st.tuples(NAMES, AWKWARD, AWKWARD), min_size=2, max_size=3, unique_by=lambda x: x[0]
)
FORMATS = ["tsv", "csv", "xlsx", "jsonl"]
COLUMNS = ["identifier", "lemma", "context", "start", "end"]


def corpus_of(uses):
    rows = [
        (name, "bank", f"{left} bank {right}", f"{len(left) + 1}:{len(left) + 5}", right)
        for name, left, right in uses
    ]
    columns = ["identifier", "lemma", "context", "span", "=note"]
    return with_pairs(read_corpus(pd.DataFrame(rows, columns=columns), language="en"))


def judged(corpus):
    return prediction_table(corpus, corpus.pairs[[]].assign(rating=2, relatedness=2.25))


def sides(corpus):
    rows = corpus.pairs[["use1", "use2"]].to_numpy().ravel()
    return corpus.uses.loc[rows, COLUMNS].to_numpy().tolist()


@pytest.mark.parametrize("suffix", FORMATS)
@settings(max_examples=15)
@given(uses=USES)
def test_a_table_of_predictions(suffix, uses):
    corpus, path = corpus_of(uses), Path(f"out.{suffix}")
    write_predictions(judged(corpus), path)
    again = read_corpus(path)
    assert sides(again) == sides(corpus)
    assert again.pairs["own:=note2"].tolist() == corpus.pairs["own:=note2"].tolist()
    assert again.pairs.rating.isna().all()
    corpus.pairs["rating"] = 1.0
    assert read_predictions(path, corpus).rating.eq(2).all()


@settings(max_examples=15)
@given(uses=USES)
def test_a_submission(uses):
    corpus = corpus_of(uses)
    write_predictions(judged(corpus), Path("answer.zip"), "ogwic")
    corpus.pairs["rating"] = 1.0
    assert read_predictions(Path("answer.zip"), corpus).rating.eq(2).all()


@settings(max_examples=15)
@given(uses=USES)
def test_a_durel_upload_with_a_models_judgments(uses):
    corpus = corpus_of(uses)
    shutil.rmtree("durel", ignore_errors=True)
    write_upload(corpus, corpus.pairs, Path("durel"))
    write_judgments(judged(corpus), Path("durel/bank_judgments.csv"), "m")
    again = read_corpus("durel")
    assert again.uses.identifier.tolist() == corpus.uses.identifier.tolist()
    assert (set(targets(again)), len(again.judgments)) == ({"bank"}, len(corpus.pairs))
    cells = [c for path in Path("durel").iterdir() for c in path.read_text("utf-8").split("\t")]
    assert not any(cell.startswith(("=", "@")) for cell in cells)
    for row in Path("durel/bank_uses.csv").read_text("utf-8").splitlines()[1:]:
        context, target, sentence = row.split("\t")[6:]
        units, (start, end) = context.encode("utf-16-le"), map(int, target.split(":"))
        assert units[2 * start : 2 * end].decode("utf-16-le") == "bank"
        assert sentence == f"0:{len(units) // 2}" and "ſ" not in context


@pytest.mark.parametrize("data", [SAMPLE / "dev", "dash.csv", "pairs.csv"])
def test_tagged_uses_have_their_sentences_and_read_back(wickit, metric, data):
    write(
        {"dash.csv": "lemma,context,span,year\nbank,- The bank lent.,6:10,1900\nbank,bank,0:4,\n"}
    )
    write({"pairs.csv": "lemma,context1,context2,date1,date2\nbank,=a bank,the bank,1850,1990\n"})
    wickit("senses", data, "--model", metric, "--out", "out")
    before, after = (read_corpus(path).uses for path in (data, "out/tagged.tsv"))
    columns = [*COLUMNS, "language", "date"]
    pd.testing.assert_frame_equal(after[columns], before[columns])


OPEN = "lemma,context1,context2\nbank,a bank,the bank\ncell,a cell,the cell\n"


def test_predictions_never_become_gold_and_peoples_labels_stay(wickit, metric):
    write(
        {"a.csv": "lemma,context1,context2,rating\nbank,a bank,the bank,3\ncell,a cell,one cell,\n"}
    )
    for source, out in (("a.csv", "b.tsv"), ("b.tsv", "c.tsv")):
        wickit("judge", source, "--model", metric, "--out", out)
        assert read_corpus(out).pairs.rating.fillna(0).tolist() == [3, 0]
    with pytest.raises(WickitError, match="has 1 judged pair"):
        calibrate("c.tsv", metric)


def test_judgments_that_were_a_row_each_survive_judge(wickit, metric):
    rows = "bank,a bank,the bank,ann,3\nbank,a bank,the bank,bo,4\n"
    write({"a.csv": "lemma,context1,context2,annotator,judgment\n" + rows})
    wickit("judge", "a.csv", "--model", metric, "--out", "b.tsv")
    assert read_corpus("b.tsv").judgments.equals(read_corpus("a.csv").judgments)


def test_suggestions_that_people_filled_in_are_read_as_theirs(metric):
    pairs = pd.DataFrame([{"lemma": "bank", "context1": " a  bank", "context2": "the bank"}])
    suggest(pairs.assign(span1="4:8"), metric, out="round")
    table("round/suggested.tsv").assign(judgments="4;4").to_csv("filled.csv", index=False)
    filled = read_corpus("filled.csv")
    assert (filled.pairs.rating.tolist(), targets(filled)) == ([4], ["bank"] * 2)


def test_a_pair_that_another_file_has_judged_is_not_suggested(metric):
    write(
        {
            "open.csv": OPEN,
            "done.csv": "lemma,context1,context2,judgments\ncell,the cell,a cell,2;2",
        }
    )
    assert suggest(["open.csv", "done.csv"], metric, count=9).lemma.tolist() == ["bank"]


@pytest.mark.parametrize("identifier", ["note", "id"])
def test_several_tables_of_uses_lose_no_row(identifier):
    for year, other in (("1850", "a bank"), ("1990", "my bank")):
        rows = f"1,bank,the bank,{year}\n2,bank,{other},{year}\n"
        write({f"{year}.csv": f"{identifier},lemma,context,date\n{rows}"})
    uses = read_corpus(["1850.csv", "1990.csv"], language="en").uses
    assert (uses.date.tolist(), uses.identifier.nunique()) == (["1850"] * 2 + ["1990"] * 2, 4)


def test_uses_beside_pairs_are_not_passed_over(wickit, metric):
    write({"open.csv": OPEN, "uses.csv": "lemma,context\nbank,my bank\n"})
    command = ["judge", "open.csv", "uses.csv", "--model", metric, "--out", "p.tsv"]
    assert "uses.csv: has only uses" in wickit(*command, fails=True).err
    wickit(*command, "--pairs", "all")
    assert len(table("p.tsv")) == 4


def test_calibrate_leaves_a_test_split_alone(metric):
    corpus = read_corpus(SAMPLE)
    whole, without = (
        calibrate(x, metric) for x in (corpus, corpus.select(corpus.pairs.split != "test"))
    )
    assert whole.model.manifest.readout == without.model.manifest.readout
    assert whole.scores.equals(without.scores)


def test_score_takes_a_runs_own_predictions(wickit, metric_run):
    predictions = metric_run / "predictions.tsv"
    assert score(SAMPLE, predictions) == score(SAMPLE / "dev", predictions)
    assert "dev pairs" in wickit("score", SAMPLE, predictions).err


def test_a_run_that_held_out_lemmas_is_scored_on_those(wickit, fit):
    run = fit("baseline-ogwic", "--data.path", SAMPLE / "train")
    count = len(table(run / "predictions.tsv"))
    assert (
        f"for {count} train pairs" in wickit("score", SAMPLE / "train", run / "predictions.tsv").err
    )


@given(
    st.lists(st.tuples(st.text('ab,\t"\n é'), st.floats(width=32), st.integers(-9, 9)), max_size=5),
    st.sampled_from([(".csv", ","), (".tsv", "\t")]),
    st.integers(1, 3),
)
def test_a_table_is_written_as_pandas_writes_it(rows, kind, width):
    table = pd.DataFrame(rows, columns=['a "b"', "c,d", "e"]).astype({'a "b"': "str", "c,d": "f4"})
    table, path = table.iloc[:, :width], Path(f"table{kind[0]}")
    write_table(table, path)
    assert path.read_bytes().decode() == table.to_csv(sep=kind[1], index=False, lineterminator="\n")
