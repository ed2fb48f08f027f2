"""Sense-tagged text and yes-or-no pairs as things to learn from."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lightning_app import Model, WickitError, read_corpus
from lightning_app.corpus.formats.tagged import read_tagged, with_definitions
from lightning_app.resources import SAMPLE
from lightning_app.training.objectives.tagged import draw_uses, tagged_pairs

HEADER = "language\tlemma\tpos\tentry\tsense\tdefinition\tcontext\tspan\n"
SENSES = [("1", "bird", "a tall bird", "flew"), ("2", "machine", "it lifts", "lifted steel")]


def trained_model(run):
    """The run's own model, also where it kept the one that it started from."""
    return Model.load(run / "tuned" if (run / "tuned").exists() else run / "model")


def tagged_file(lemmas=("crane", "kite"), name="tagged.tsv"):
    rows = [
        f"en\t{lemma}\tn\t{entry}\t{sense}\t{definition}\t"
        f"{opening} {lemma} {verb}.\t4:{4 + len(lemma)}\n"
        for lemma in lemmas
        for entry, sense, definition, verb in SENSES
        for opening in ("The", "One", "Our")
    ]
    Path(name).write_text(HEADER + "".join(rows))
    return name


def test_a_definition_is_one_more_use_of_its_sense():
    uses = with_definitions(read_tagged([tagged_file(["crane"])]))
    assert uses[uses.defines].context.tolist() == ["crane: a tall bird", "crane: it lifts"]
    assert {use.context[use.start : use.end] for use in uses.itertuples()} == {"crane"}


def test_na_is_no_entry_and_no_definition():
    path = Path(tagged_file(["crane"]))
    path.write_text(path.read_text().replace("1\tbird\ta tall bird", "NA\tbird\tn/a"))
    uses = with_definitions(read_tagged([path]))
    assert (set(uses.entry), uses.defines.sum()) == ({"", "2"}, 1)


def test_a_span_still_covers_its_word_after_the_accents_were_decomposed():
    row = "de\tBär\tn\t1\tTier\t\tDer Ba\u0308r ruht.\t4:7\n"
    Path("tagged.tsv").write_text(HEADER + row, encoding="utf-8")
    (use,) = read_tagged(["tagged.tsv"]).itertuples()
    assert use.context[use.start : use.end] == "Bär"


def test_a_senses_name_counts_only_within_its_file():
    assert read_tagged([tagged_file(name="a.tsv"), tagged_file(name="b.tsv")]).word.nunique() == 4


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("4:9", "4:99", "2: impossible span"), ("\tbird\t", "\t\t", "2: the sense is empty")],
)
def test_a_faulty_row_is_named(old, new, message):
    path = Path(tagged_file())
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(WickitError, match=f"tagged.tsv:{message}"):
        read_tagged([path])


def test_pairs_are_rated_by_sense_and_entry():
    uses = pd.DataFrame(
        {
            "word": [0, 0, 0, 0, 0, 1],
            "sense": [*"aabcda"],
            "entry": ["1", "1", "1", "2", "", "1"],
            "defines": [False, True, True, False, False, False],
        }
    )
    sides, relatedness = tagged_pairs(uses)
    found = dict(zip(map(tuple, sides.T.tolist()), relatedness.tolist(), strict=True))
    assert [found[0, other] for other in (1, 2, 3, 4)] == [4, 2, 1, 1.5]
    assert (1, 2) not in found and 5 not in sides


@given(seed=st.integers(0, 999), of_a_word=st.integers(1, 9), of_a_sense=st.integers(1, 3))
def test_a_draw_has_two_senses_of_each_word_with_their_definitions(seed, of_a_word, of_a_sense):
    random = np.random.default_rng(seed)
    uses = pd.DataFrame({"word": np.repeat(range(3), 30), "sense": random.integers(0, 5, 90)})
    table = pd.concat([uses.assign(defines=False), uses.drop_duplicates().assign(defines=True)])
    drawn = draw_uses(table.reset_index(drop=True), of_a_word, of_a_sense, random)
    senses = drawn.groupby(["word", "sense"]).defines
    assert (senses.sum() == 1).all() and senses.size().between(2, of_a_sense + 1).all()
    assert (drawn.groupby("word").sense.nunique() >= 2).sum() == 3
    assert drawn.groupby("word").size().max() <= max(of_a_word + of_a_sense, 2 * of_a_sense + 2)


@pytest.mark.parametrize("name", ["accurate", "english"])
def test_the_two_stages_run_from_their_presets(fit, name):
    data = tagged_file(["crane", "kite", "Bank"])  # the sample's dev or test lemmas stay out
    flags = [f"--data.objectives.path={data}", "--data.objectives.scored=[]"]
    scored = Path("scored.tsv")
    scored.write_text("lemma\tcontext\nbank_nn\ta <t>bank</t>\n")
    first = fit(f"{name}-senses", *flags, f"--data.objectives.scored=[{scored}]")
    (senses,) = Model.load(first / "model").manifest.trained_on["network"]
    assert senses == {
        "objective": "senses",
        "uses": 12,
        "definitions": 4,
        "words": 2,
        "languages": ["english"],
    }
    replay = flags if name == "english" else []
    second = fit(name, "--init", first / "model", *replay)
    tuned = trained_model(second)
    assert tuned.manifest.trained_on["init"]["network"] == [senses]


def test_lemmas_that_the_run_is_scored_on_are_not_learned_from(fit, sample):
    lemma = pd.read_csv(sample / "dev/english/uses.tsv", sep="\t").lemma[0].split("_")[0]
    flags = [f"--data.objectives.path={tagged_file(['crane', lemma.title()])}"]
    run = fit("accurate-senses", *flags, "--data.objectives.scored=[]")
    assert Model.load(run / "model").manifest.trained_on["network"][0]["words"] == 1


def test_only_the_named_languages_are_learned_from(fit):
    path = Path(tagged_file())
    path.write_text(path.read_text().replace("en\tkite", "de\tkite"))
    run = fit("english-senses", f"--data.objectives.path={path}", "--data.objectives.scored=[]")
    (senses,) = Model.load(run / "model").manifest.trained_on["network"]
    assert (senses["words"], senses["languages"]) == (1, ["english"])


def test_a_student_comes_nearer_to_its_teacher_and_sees_no_scored_lemma(fit, metric):
    flags = [f"--data.objectives.path={SAMPLE}", f"--data.objectives.model={metric}"]
    flags += ["--data.encoder.layers=[1]", "--data.encoder.tuned=1", "--data.held_out=0"]
    train = read_corpus(SAMPLE / "train")
    errors = []
    for epochs in (1, 12):
        length = [f"--trainer.{key}={epochs}" for key in ("max_epochs", "check_val_every_n_epoch")]
        run = fit("fast-distilled", *flags, *length)
        student = Model.load(run / "model")
        errors.append(np.square(student.cosines(train) - Model.load(metric).cosines(train)).mean())
    assert errors[1] < errors[0] / 5
    assert student.manifest.trained_on["network"][0]["words"] == 15  # the train split's


def test_a_teacher_teaches_beside_ratings(fit, metric):
    teacher = f"{{class_path: Teacher, init_args: {{path: {SAMPLE}, model: {metric}, words: 3}}}}"
    run = fit("fast", f"--data.objectives=[{{class_path: RatedPairs}}, {teacher}]")
    learned = Model.load(run / "model").manifest.trained_on["network"]
    assert [part["objective"] for part in learned] == ["ratings", "teacher"]


@pytest.mark.parametrize("presets", [("fast", "fast-senses"), ("accurate", "accurate-replay")])
def test_a_last_stage_learns_ratings_and_senses_in_the_targets_own_form(fit, metric, presets):
    flags = [f"--data.objectives.path={tagged_file()}", "--data.objectives.scored=[]"]
    run = fit(presets[0], "--config", presets[1], "--init", metric, *flags)
    tuned = trained_model(run)
    learned = [part["objective"] for part in tuned.manifest.trained_on["network"]]
    assert learned == ["ratings", "senses"]
    assert tuned.manifest.encoder.target == "form" and tuned.network.updates.marker is None


@pytest.mark.parametrize(
    "flags", [[], ["--trainer.max_epochs=1", "--trainer.limit_train_batches=0"]]
)
def test_a_stage_of_no_steps_keeps_the_weights_and_claims_no_training(fit, metric, flags):
    run = fit("accurate", "--config", "accurate-wide", "--init", metric, *flags)
    before, after = Model.load(metric), trained_model(run)
    assert (before.manifest.encoder.window, after.manifest.encoder.window) == (40, 64)
    torch.testing.assert_close(after.network.state_dict(), before.network.state_dict())
    assert after.manifest.trained_on.keys() == {"run", "init", "cuts and curves"}


def test_yes_or_no_pairs_train_beside_ratings_and_pose_as_no_language(fit):
    rows = "kite\tN\t2\t6\t4\t8\tA kite flew.\tThe kite dived.\t{}\n"
    Path("train_en.txt").write_text(rows.format(1) + rows.format(0).replace("flew", "tore"))
    run = fit("fast", "--data.extra=[train_en.txt]", "--trainer.log_every_n_steps=1")
    manifest = Model.load(run / "model").manifest
    extra = manifest.trained_on["network"][1]
    assert (extra["objective"], extra["pairs"], extra["languages"]) == ("yes or no", 2, ["english"])
    assert set(manifest.readout.cuts) == {"", *manifest.trained_on["network"][0]["languages"]}
    assert pd.read_csv(run / "metrics.csv")["train/loss/2 yes or no/ranking"].max() > 0
