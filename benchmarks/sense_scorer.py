"""Compare the sense scorer with the results of SemEval-2010's official scorers.

python -m benchmarks.sense_scorer data/raw/semeval2010
"""

import sys
from pathlib import Path

import pandas as pd

from lightning_app.corpus.keys import read_key, read_splits
from lightning_app.metrics.senses import sense_scores, word_classes

COLUMNS = {
    "v_measure": "v_measure",
    "paired_f": "paired_f",
    "supervised_recall": "sup_recall_80_20",
}


def main(folder: Path) -> None:
    gold = word_classes(read_key(folder / "evaluation/unsup_eval/keys/all.key").first)
    splits = read_splits(folder / "evaluation/sup_eval/80_20")["80_20"]
    reference = pd.read_csv(folder / "reference/scores.tsv", sep="\t")
    matching = 0
    for name, rows in reference.groupby("key"):
        path = folder / name
        key = read_key(path.parent if "*" in name else path)
        for row in rows.to_dict("records"):
            scores = sense_scores(gold[row["subset"]], key, splits)
            gaps = {ours: abs(scores[ours] - row[theirs]) for ours, theirs in COLUMNS.items()}
            if off := {measure: gap for measure, gap in gaps.items() if not gap < 1e-9}:
                print(row["system"], row["subset"], "differs by", off)
            matching += not off
    print(f"{matching} of {len(reference)} rows match to nine places")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
