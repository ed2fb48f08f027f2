"""The shipped models. These download their three encoders."""

import re
from pathlib import Path

import pandas as pd
import pytest
import torch

from lightning_app import Model, WickitError, induce_senses, read_corpus
from lightning_app.encoding.encoder import Encoder
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.inference.manifest import Manifest
from lightning_app.resources import MODELS, SAMPLE
from lightning_app.runs.layers import NETWORK, config_layer
from lightning_app.runs.sections import read_section


@pytest.fixture(scope="module")
def fast():
    return Model.load("fast")


@pytest.mark.parametrize(
    "presets", [["accurate", "accurate-wide"], ["english"], ["fast", "fast-senses"]]
)
def test_a_shipped_model_is_small_and_follows_its_recipe(presets):
    name = presets[0]
    assert sum(path.stat().st_size for path in MODELS[name].iterdir()) <= 25e6
    manifest, recipe = Manifest.read(MODELS[name]), config_layer(name).settings
    assert manifest.encoder == read_section(EncoderSettings, "data.encoder", presets, [])
    assert manifest.network["class_path"] == recipe["model.network.class_path"]
    assert manifest.network["init_args"]["marker"] == recipe.get(NETWORK + "marker", True)
    assert manifest.network["init_args"]["metric"]["rank"] == recipe[NETWORK + "metric.rank"]


# Model-labelled: a use, one in the same sense, and one of a homonym.
WORDS = [
    ("en", "bank", "The bank approved my loan.", "Her bank charges high fees.",
     "We had a picnic on the bank of the river."),
    ("en", "crane", "A crane waded through the marsh.", "The cranes fly south every autumn.",
     "A crane lifted the steel beam onto the roof."),
    ("en", "bat", "Bats hang upside down in the cave.", "A bat was hunting moths at dusk.",
     "He swung the bat and missed the ball."),
    ("en", "match", "She struck a match and lit the candle.", "The matches were too damp to burn.",
     "Our team lost the match by two goals."),
    ("en", "seal", "A seal was basking on the rocks.", "Seals dive for fish under the ice.",
     "He broke the wax seal and read the letter."),
    ("en", "pupil", "The teacher praised her best pupil.", "The pupils ran out of the classroom.",
     "His pupils narrowed in the bright light."),
    ("en", "spring", "The trees blossom in spring.", "We married in the spring of that year.",
     "A steel spring holds the lid shut."),
    ("en", "jam", "She spread jam on her toast.", "This jam is made of plums and sugar.",
     "We sat in a traffic jam for two hours."),
    ("de", "Schloss", "Der König wohnt in einem Schloss.", "Wir besichtigten das Schloss im Park.",
     "Der Schlüssel steckt noch im Schloss."),
    ("es", "vela", "Encendió una vela en la oscuridad.", "Sopló las velas de la tarta.",
     "El viento hinchó la vela del barco."),
    ("ru", "лук", "Нарежь лук и положи в суп.", "На грядке растёт лук.",
     "Охотник натянул лук и выпустил стрелу."),
    ("fr", "avocat", "Mon avocat plaide demain.", "L'avocat a défendu son client au tribunal.",
     "Coupez un avocat bien mûr dans la salade."),
]  # fmt: skip


# They get 4, 1 and 5 pairs wrong, which the card names. For the last two, one more may tip on
# another CPU.
@pytest.mark.parametrize(("name", "most_wrong"), [("accurate", 4), ("english", 2), ("fast", 6)])
def test_plain_homonyms_and_same_senses_mostly_come_out_right(name, most_wrong, fast):
    model = fast if name == "fast" else Model.load(name)
    words = pd.DataFrame(WORDS, columns=["language", "lemma", "context1", "same", "homonym"])
    if name == "english":
        words = words[words.language == "en"]
    same, homonyms = (
        model.judge(words.iloc[:, :3].assign(context2=words[kind])) for kind in ("same", "homonym")
    )
    wrong = [*same.lemma[same.rating < 3], *homonyms.lemma[homonyms.rating > 2]]
    assert len(wrong) <= most_wrong and "bank" not in wrong, wrong


def test_fast_reads_a_marked_word_whatever_its_lemma_is_called(fast):
    texts = ("Two <t>banks</t> failed.", "We sat on the <t>bank</t> of the river.", "en")
    assert fast.judge_pair("bank", *texts) == fast.judge_pair("banck", *texts)


def test_english_refuses_other_languages_and_takes_an_unnamed_one():
    model, pair = Model.load("english"), ("Bank", "Die Bank ist zu.", "Er sitzt auf der Bank.")
    with pytest.raises(WickitError, match=r"uses in german, .* knows only English"):
        model.judge_pair(*pair, language="de")
    assert model.judge_pair("bank", "The bank shut.", "Our bank is closed.")["rating"] == 4


def test_the_readme_prints_what_it_says(capsys):
    readme = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    code = next(code for code in re.findall(r"(?s)```python\n(.*?)```", readme) if "print" in code)
    exec(code, {})
    said, printed = code.rpartition("# ")[2].split(), capsys.readouterr().out.split()
    # Other processors round the encoder's products differently.
    assert list(map(float, printed)) == pytest.approx(list(map(float, said)), abs=0.06)


def test_cached_uses_need_neither_weights_nor_tokenizer_and_new_ones_check_it(fast):
    pair = pd.DataFrame({"lemma": ["bank"], "context1": "a bank", "context2": "the bank"})
    expected, warm, other = fast.judge(pair, "en"), Model.load("fast"), Model.load("fast")
    pd.testing.assert_frame_equal(warm.judge(pair, "en"), expected)
    assert not warm.embedder.below._loaded
    assert "tokenizer" not in vars(warm.encoder.source)
    other.manifest.fingerprints["tokenizer"] = "another"
    with pytest.raises(WickitError, match="not the tokenizer"):
        other.judge(pair, "en")


def test_senses_of_short_sentences(fast):
    animal = ["The cat caught a mouse.", "A mouse ate the cheese.", "Owls hunt mice at night."]
    device = ["Click the left mouse button.", "Plug the mouse and keyboard into the laptop."]
    uses = pd.DataFrame({"lemma": "mouse", "context": animal + device})
    assert induce_senses(uses, fast, "en").tagged.sense.tolist() == [1, 1, 1, 2, 2]


def test_the_fastest_precision_is_close_to_float32_and_ignores_the_batch():
    fastest, exact = (
        Encoder(
            EncoderSettings(layers=[6], special_tokens=True, precision=precision),
            torch.device("cpu"),
        )
        for precision in ("fastest", "float32")
    )
    uses = exact.uses(read_corpus(SAMPLE).uses)[::6]
    found, expected = fastest.encode(uses), exact.encode(uses)
    mean, deviation = expected.mean(dim=0), expected.std(dim=0)
    cosines = torch.cosine_similarity(*((e - mean) / deviation for e in (found, expected)), dim=-1)
    assert cosines.mean() > 0.98
    torch.testing.assert_close(fastest.encode(uses[:2]), found[:2], atol=0.02, rtol=0)
