"""Predictions on disk: a table with a row for each pair, or the shared task's submission."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from lightning_app import atomic
from lightning_app.corpus.delimited import read_delimited, to_name, to_number
from lightning_app.corpus.files import File, list_files
from lightning_app.corpus.languages import language_name
from lightning_app.corpus.problems import Problem, problems_at, raise_errors
from lightning_app.corpus.tables import LABEL, Corpus, Task
from lightning_app.errors import WickitError

PAIR = ["identifier1", "identifier2"]
NAMES = [*PAIR, "lemma", "language"]
SEPARATOR = {".tsv": "\t", ".csv": ","}
# A spreadsheet would run such a cell as a formula. An apostrophe in front keeps it text.
FORMULA = r"('*[=+\-@])"


def check_output(path: Path, task: Task | None, inputs: Iterable[Path]) -> None:
    """Refuse a wrong output name before the work, not after it."""
    suffix = path.suffix.lower()
    atomic.check_new_file(path, inputs)
    if suffix not in (*SEPARATOR, ".zip"):
        raise WickitError(f"{path}: the output's name must end in .tsv, .csv or .zip")
    if suffix == ".zip" and task is None:
        raise WickitError(f"{path}: a submission needs --task ogwic or --task diswic")


def prediction_table(corpus: Corpus, predicted: pd.DataFrame) -> pd.DataFrame:
    return corpus.pairs[NAMES].join(predicted)


def write_predictions(table: pd.DataFrame, path: Path, task: Task | None = None) -> None:
    """Write a table or, to a name in .zip, a submission for the task."""
    check_output(path, task, [])
    with atomic.new_file(path) as draft:
        if task and path.suffix.lower() == ".zip":
            _write_submission(table, draft, task)
        else:
            write_table(table, draft, SEPARATOR[path.suffix.lower()])


def write_table(table: pd.DataFrame, path: Path, separator: str = "\t") -> None:
    text = {name: table[name].str.replace(f"^{FORMULA}", r"'\1", regex=True) for name in NAMES}
    table.assign(**text).to_csv(path, sep=separator, index=False, lineterminator="\n")


def _write_submission(table: pd.DataFrame, path: Path, task: Task) -> None:
    if LABEL[task] not in table:
        raise WickitError(f"the model does not predict {LABEL[task]}, which {task} asks for")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for language, rows in table.groupby("language"):
            answer = rows[PAIR].assign(prediction=rows[LABEL[task]])
            content = answer.to_csv(sep="\t", index=False, lineterminator="\n")
            archive.writestr(f"{language}.tsv", content)


def read_predictions(path: Path, gold: Corpus, task: Task | None = None) -> pd.DataFrame:
    """Return the ``rating`` or ``disagreement`` predicted for each gold pair, or both.

    Every gold pair that has the label must be predicted, once. Other rows are ignored.
    """
    problems: list[Problem] = []
    files = [file for file in list_files(path) if path.is_file() or file.name.endswith(".tsv")]
    if not files:
        raise WickitError(f"{path}: holds no predictions")
    rows = pd.concat([_read_file(file, problems) for file in files], ignore_index=True)
    raise_errors(problems)
    if "prediction" in rows:
        rows = rows.rename(columns={"prediction": LABEL[task or _submitted_task(rows, path)]})
    asked = [LABEL[task]] if task else list(LABEL.values())
    if not (labels := [label for label in asked if label in rows]):
        raise WickitError(f"{files[0]}:1: missing column {' or '.join(asked)}")
    rows = _align(rows, gold.pairs, problems)
    predicted = pd.DataFrame(index=gold.pairs.index)
    for label in labels:
        needed, found = gold.pairs[label].notna(), rows.line.notna()
        message = "pair {identifier1!r}, {identifier2!r} has no prediction"
        problems += problems_at(gold.pairs[needed & ~found], message)
        predicted[label] = numbers = to_number(rows[label].fillna(""))
        valid = numbers.isin([1, 2, 3, 4]) if label == "rating" else np.isfinite(numbers)
        expected = "1, 2, 3 or 4" if label == "rating" else "a number"
        wrong = rows[needed & found & ~valid].astype({"line": int})
        problems += problems_at(wrong, f"{label} {{{label}!r}} is not {expected}")
    raise_errors(list(dict.fromkeys(problems)))
    return predicted


def _read_file(file: File, problems: list[Problem]) -> pd.DataFrame:
    rows = read_delimited(file, PAIR, problems, ["language", "prediction", *LABEL.values()])
    for name in {*PAIR, "language"} & set(rows):
        rows[name] = to_name(rows[name]).str.replace(f"^'{FORMULA}", r"\1", regex=True)
    if "language" in rows:
        rows["language"] = rows.language.map(language_name)
    elif file.member:
        rows["language"] = language_name(Path(file.name).stem)
    return rows


def _submitted_task(rows: pd.DataFrame, path: Path) -> Task:
    """Ratings are whole numbers from 1 to 4, so anything far from that is disagreement."""
    if to_number(rows.prediction).isin([1, 2, 3, 4]).all():
        return "ogwic"
    if to_number(rows.prediction).min() < 1 and (to_number(rows.prediction) % 1 > 0).any():
        return "diswic"
    raise WickitError(f"{path}: say with --task which subtask its predictions are for")


def _align(rows: pd.DataFrame, pairs: pd.DataFrame, problems: list[Problem]) -> pd.DataFrame:
    """The row for each pair. Identifiers need the language only where they are ambiguous."""
    shared = len(pairs[PAIR].drop_duplicates()) < len(pairs[[*PAIR, "language"]].drop_duplicates())
    key = (
        [*PAIR, "language"]
        if "language" in rows and (shared or rows.duplicated(PAIR).any())
        else PAIR
    )
    rows = rows.assign(copy=rows.groupby(key).cumcount())
    wanted = pairs[key].assign(copy=pairs.groupby(key).cumcount())
    extra = rows[rows["copy"] > 0].merge(wanted, how="left", indicator=True)
    message = "pair {identifier1!r}, {identifier2!r} is predicted again"
    problems += problems_at(extra[extra["_merge"] == "left_only"], message)
    return wanted.merge(rows, how="left", on=[*key, "copy"])
