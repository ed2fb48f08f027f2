"""Results on stdout, for people or as JSON."""

import json
import math
from typing import Any

import pandas as pd

from lightning_app.corpus.problems import Problem
from lightning_app.corpus.statistics import by_language, totals
from lightning_app.corpus.tables import Corpus
from lightning_app.metrics.scores import Scores


def print_json(value: dict[str, Any]) -> None:
    print(json.dumps(_without_nan(value), indent=2))


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(inner) for key, inner in value.items()}
    return None if isinstance(value, float) and math.isnan(value) else value


def print_scores(scores: Scores, title: str = "") -> None:
    if scores:
        table = pd.DataFrame(scores).rename_axis(columns=title)
        table = table.loc[[*table.index.drop("average"), "average"]]
        print(table.to_string(float_format="{:.3f}".format, na_rep="n/a", col_space=7))


def print_statistics(corpus: Corpus, problems: list[Problem]) -> None:
    for split, table in by_language(corpus).items():
        print(table.map("{:,}".format).rename_axis(columns=split).to_string(), end="\n\n")
    for problem in problems:
        print(f"{problem.file}:{problem.line}: {problem.severity}: {problem.message}")
    counts = {**totals(corpus), "problems": len(problems)}
    print(", ".join(f"{name}: {count:,}" for name, count in counts.items()))
