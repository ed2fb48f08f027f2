import json
import shutil
from pathlib import Path

import pytest

from lightning_app.corpus.read import inspect_corpus, read_corpus
from lightning_app.corpus.statistics import totals
from lightning_app.errors import WickitError
from tests.test_corpus import content, targets

USES = """lemma	identifier	context	indexes_target_token	grouping	identifier_system
bank	NA	"A bank, he said.	3:7	1	11
bank	007	the ""bank"" went"	6:10	2	12
bank	c	"bank"	1:5	2	13
"""
JUDGMENTS = """identifier1	identifier2	annotator	judgment	comment	lemma
NA	007	ann	4.0	"unsure	bank
007	NA	bob	4		bank
NA	c	ann	1		bank
NA	c	bob	0		bank
c	NA	cy	3		bank
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())


def release(uses=USES, judgments=JUDGMENTS, at="dwug_en"):
    write({f"{at}/data/bank/uses.csv": uses, f"{at}/data/bank/judgments.csv": judgments})
    return at


def test_quotation_marks_are_text_pairs_are_unordered_and_zeros_are_no_rating():
    corpus = read_corpus(release())
    assert totals(corpus) == {"lemmas": 1, "uses": 3, "pairs": 2, "judgments": 5}
    assert targets(corpus) == ["bank"] * 3
    assert corpus.uses.grouping.tolist() == ["1", "2", "2"]
    found = corpus.pairs[["identifier1", "identifier2", "language", "rating", "disagreement"]]
    assert found.fillna(-1).to_numpy().tolist() == [
        ["NA", "007", "english", 4, 0],
        ["NA", "c", "english", -1, 2],
    ]


def test_only_the_data_folder_counts():
    expected = content(read_corpus(release()))
    release(USES.replace("NA", "x"), at="dwug_en/misc/old")
    write({"dwug_en/misc/bank/judgments.csv": JUDGMENTS})
    assert content(read_corpus("dwug_en")) == expected


def test_a_durel_download_reads_alike_by_either_identifier():
    by_system = JUDGMENTS.replace("NA", "11").replace("007", "12").replace("\tc\t", "\t13\t")
    write(
        {
            "project/bank_uses.csv": USES.replace("\n", "\r\n"),
            "project/bank_instances.csv": "lemma\tidentifier1\tidentifier2\nbank\tNA\t007\n",
            "project/bank_annotations.csv": by_system.replace("\nc\t", "\n13\t"),
        }
    )
    archive = shutil.make_archive("download", "zip", "project")
    assert content(read_corpus(archive, language="en")) == content(read_corpus(release()))


def test_identifiers_that_fit_both_columns_are_not_guessed():
    uses = USES.replace("\t11", "\tc").replace("\t13", "\tNA").replace("\t12", "\t007")
    with pytest.raises(WickitError, match="fit both identifier and identifier_system"):
        read_corpus(release(uses))


def test_all_problems_are_listed_and_can_be_skipped_into_a_file():
    uses = USES.replace("1:5", "0:0") + "bank\td\tdown by the bank\t8:11\t1\t14\n"
    path = release(uses, JUDGMENTS + "NA\t007\tcy\t5\t\tbank\nNA\tzz\tcy\t2\t\tbank\n")
    found = [(Path(p.file).stem, p.line, p.severity) for p in inspect_corpus(path).problems]
    assert found == [
        *(("judgments", line, "consequence") for line in (4, 5, 6)),
        ("judgments", 7, "error"),
        ("judgments", 8, "error"),
        ("uses", 4, "error"),
        ("uses", 5, "warning"),
    ]
    corpus = read_corpus(path, skip_bad="skipped.jsonl")
    assert totals(corpus) == {"lemmas": 1, "uses": 3, "pairs": 1, "judgments": 2}
    skipped = [json.loads(line) for line in Path("skipped.jsonl").read_text().splitlines()]
    assert len(skipped) == 6
    assert skipped[4]["row"] == "NA\tzz\tcy\t2\t\tbank"
    with pytest.raises(WickitError, match="is an input"):
        read_corpus(path, skip_bad=f"{path}/data/bank/uses.csv")


def test_a_models_judgments_never_become_gold():
    with_model = release(judgments=JUDGMENTS + "NA\t007\tmodel:x\t1\t\tbank\n", at="a/dwug_en")
    assert content(read_corpus(with_model)) == content(read_corpus(release()))
