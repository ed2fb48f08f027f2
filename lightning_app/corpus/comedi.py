"""CoMeDi as it is shipped: ``[<subtask>/][<split>/]<language>/{uses,instances,labels}.tsv``."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lightning_app.corpus.checks import check_uses, link_pairs
from lightning_app.corpus.delimited import read_delimited, to_name, to_number
from lightning_app.corpus.files import File
from lightning_app.corpus.labels import derive_labels
from lightning_app.corpus.languages import language_name
from lightning_app.corpus.problems import Problem, problems_at
from lightning_app.corpus.tables import Corpus, Task
from lightning_app.errors import WickitError

PAIR = ["identifier1", "identifier2"]
STATED = {"rating": "median_cleaned", "disagreement": "mean_disagreement_cleaned"}
SPLIT = re.compile(r"(train|dev|test)([ _-]?(data|(un)?labell?ed))?", re.IGNORECASE)


@dataclass
class Folder:
    """One language of one split of one subtask."""

    parts: tuple[str, ...]
    files: dict[str, File] = field(default_factory=dict)

    @property
    def language(self) -> str:
        return language_name(self.parts[-1])

    @property
    def split(self) -> str:
        named = SPLIT.fullmatch(self.parts[-2]) if len(self.parts) > 1 else None
        return named[1].lower() if named else ""

    @property
    def task(self) -> str:
        """The subtask that the nearest enclosing folder names, if one does."""
        for part in reversed(self.parts[-5:]):
            if len(named := re.findall("ogwic|diswic", part.lower())) == 1:
                return str(named[0])
        return ""


def find_folders(files: list[File], task: Task | None = None) -> list[Folder]:
    """Group the files by folder. Given a task, leave out the other subtask's folders."""
    folders: dict[tuple[str, ...], Folder] = {}
    for file in files:
        if file.name in ("uses.tsv", "instances.tsv", "labels.tsv"):
            parts = file.parts[:-1]
            folders.setdefault(parts, Folder(parts)).files[file.name.removesuffix(".tsv")] = file
    wanted = [folder for folder in folders.values() if not task or folder.task in (task, "")]
    if folders and not wanted:
        raise WickitError(f"the data holds only the other subtask's pairs, not those of {task}")
    return wanted


def read_folder(folder: Folder) -> Corpus:
    files = folder.files
    if "uses" not in files or len(files) < 2:
        needed = "instances.tsv or labels.tsv" if "uses" in files else "uses.tsv"
        raise WickitError(f"{next(iter(files.values()))}: there is no {needed} beside it")
    problems: list[Problem] = []
    columns = ["identifier", "lemma", "context", "indices_target_token"]
    rows = read_delimited(files["uses"], columns, problems)
    uses = check_uses(rows.rename(columns={"indices_target_token": "span"}), problems)
    pairs = _read_pairs(files, problems)
    pairs, judgments = _label(pairs, problems)
    pairs = link_pairs(pairs, uses, problems)
    place = {"language": folder.language, "split": folder.split}
    return Corpus(uses.assign(**place), pairs.assign(**place), judgments, problems)


def _read_pairs(files: dict[str, File], problems: list[Problem]) -> pd.DataFrame:
    """The rows of instances.tsv, in order, with what labels.tsv says of each."""

    def read(name: str, *optional: str) -> pd.DataFrame:
        rows = read_delimited(files[name], [*PAIR, "lemma"], problems, optional)
        return rows.assign(**{column: to_name(rows[column]) for column in (*PAIR, "lemma")})

    if "labels" not in files:
        return read("instances")
    labels = read("labels", "judgments", *STATED.values())
    if not {"judgments", *STATED.values()} & set(labels):
        raise WickitError(f"{files['labels']}:1: missing column judgments")
    if "instances" not in files:
        return labels
    instances = read("instances")
    asked, given = _pair_keys(instances), _pair_keys(labels)
    pair = "pair {identifier1!r}, {identifier2!r}"
    problems += problems_at(labels[~given.isin(asked)], pair + " is not in instances.tsv")
    problems += problems_at(instances[~asked.isin(given)], pair + " has no label", "warning")
    # Problems with a labelled pair are reported where its label is.
    matched = labels.set_axis(given).reindex(asked).set_axis(instances.index)
    return matched.fillna(instances).fillna("").astype({"line": int})


def _pair_keys(rows: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(rows[PAIR].assign(copy=rows.groupby(PAIR).cumcount()))


def _label(pairs: pd.DataFrame, problems: list[Problem]) -> tuple[pd.DataFrame, pd.DataFrame]:
    judgments = _judgments(pairs, problems)
    labels = derive_labels(judgments, len(pairs))
    judged = pairs.index.isin(judgments.pair)
    for label, column in STATED.items():
        if column not in pairs:
            continue
        stated = to_number(pairs[column])
        valid = stated.isin([1, 2, 3, 4]) if label == "rating" else stated.between(0, 3)
        cell = f"{column} {{{column}!r}}"
        filled = pairs[column].str.strip() != ""
        problems += problems_at(pairs[filled & ~valid], f"{cell} is off the scale")
        differs = judged & valid & ~np.isclose(stated, labels[label], atol=0.006)
        problems += problems_at(pairs[differs], cell + " does not follow from {judgments}")
        labels[label] = labels[label].where(judged, stated.where(valid))
    return pairs[[*PAIR, "lemma", "file", "line"]].join(labels), judgments


def _judgments(pairs: pd.DataFrame, problems: list[Problem]) -> pd.DataFrame:
    lists = pairs.get("judgments", pd.Series("", pairs.index, dtype=str))
    one = r"[0-4](\.0+)?"
    valid = lists.str.fullmatch(rf"\s*[\[(]?\s*({one}([,; ]+{one})*)?[, ]*[\])]?\s*")
    problems += problems_at(pairs[~valid], "judgments {judgments!r} are not a list of 0 to 4")
    digits = lists.where(valid, "").str.replace(r"\.0+|[^0-4]", "", regex=True)
    return pd.DataFrame(
        {
            "pair": np.repeat(np.arange(len(pairs)), digits.str.len().to_numpy(int)),
            "annotator": "",  # CoMeDi does not say who gave which
            "judgment": np.array(list("".join(digits.tolist())), dtype=int),
        }
    )
