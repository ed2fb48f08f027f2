"""From paths or a DataFrame to a corpus, whatever the format."""

import logging
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from lightning_app import outputs
from lightning_app.corpus.formats import comedi, phitag, semeval, wic, workbook, wug
from lightning_app.corpus.formats.plain import table as plain
from lightning_app.corpus.formats.plain.titles import Columns, parse_columns
from lightning_app.corpus.languages import checked_language
from lightning_app.corpus.merge import merge
from lightning_app.corpus.problems import raise_errors, summary
from lightning_app.corpus.tables import Corpus, Split, Task
from lightning_app.corpus.tabular.files import File, list_files
from lightning_app.corpus.tabular.sheets import raw_rows
from lightning_app.corpus.tabular.writing import check_table_name, write_table
from lightning_app.errors import WickitError
from lightning_app.wording import counted

type Data = str | Path | Sequence[str | Path] | pd.DataFrame
ADVICE = "; `wickit check` lists them"
log = logging.getLogger(__name__)


def read_corpus(
    data: Data,
    split: Split | None = None,
    task: Task | None = None,
    language: str | None = None,
    skip_bad: str | Path | None = None,
    *,
    lemma: str | None = None,
    columns: Columns | None = None,
    force: bool = False,
) -> Corpus:
    """Read any of the formats in docs/formats.md. Stop at any error.

    Args:
        data: A file, folder or zip archive, several of them, or a DataFrame.
        split: Read only this split.
        task: Where CoMeDi has a folder for each subtask, read only this one's.
        language: The language of all of it, in place of what the data says.
        skip_bad: Leave out the rows in error, and write them to this table.
        lemma: The word that all of it is on, in place of what the data says.
        columns: A plain table's title for each of our columns, as in ``{"context": "Satz"}``.
        force: Whether `skip_bad` may replace a file that is not as wickit wrote it.
    """
    corpus = inspect_corpus(data, split, task, language, lemma=lemma, columns=columns)
    if skip_bad is None:
        raise_errors(corpus.problems, ADVICE)
    else:
        _write_skipped(corpus, Path(skip_bad), force)
    if warnings := [problem for problem in corpus.problems if problem.severity == "warning"]:
        log.warning("Warning: %s", summary(warnings, ADVICE))
    if corpus.uses.empty:
        raise WickitError(f"{corpus.name}: there are no uses")
    if corpus.pairs.empty and corpus.paired:
        raise WickitError(f"{corpus.name}: there are no pairs")
    return corpus


def as_corpus(data: Data | Corpus, language: str | None = None) -> Corpus:
    """Read the data, unless it is a corpus already."""
    if isinstance(data, Corpus):
        return _in_language(data, language)
    return read_corpus(data, language=language)


def inspect_corpus(
    data: Data,
    split: Split | None = None,
    task: Task | None = None,
    language: str | None = None,
    *,
    lemma: str | None = None,
    columns: Columns | None = None,
) -> Corpus:
    """Like `read_corpus`, but faults are only listed in ``problems``."""
    options = plain.Options(
        checked_language(language) if language else "",
        unicodedata.normalize("NFC", lemma or "").strip(),
        parse_columns(columns),
    )
    if isinstance(data, pd.DataFrame):
        corpus = merge(plain.read([data], options))
    else:
        roots = [data] if isinstance(data, str | Path) else data
        paths = list(dict.fromkeys(Path(root).expanduser() for root in roots))
        workbooks, others = workbook.set_apart({path: list_files(path) for path in paths})
        corpus = merge(_read_paths(others, split, task, options))
        corpus = workbook.add_judgments(corpus, workbooks)
    if split:
        if not (corpus.uses.split == split).any():
            raise WickitError(f"{corpus.name}: there is no {split} split")
        corpus = corpus.select(corpus.pairs.split == split).without_uses(corpus.uses.split != split)
    return _in_language(corpus, language)


def _in_language(corpus: Corpus, language: str | None) -> Corpus:
    if not language:
        return corpus
    name = checked_language(language)
    uses, pairs = (t.assign(language=name) for t in (corpus.uses, corpus.pairs))
    return replace(corpus, uses=uses, pairs=pairs)


def _read_paths(
    roots: dict[Path, list[File]], split: Split | None, task: Task | None, options: plain.Options
) -> list[Corpus]:
    folders: list[comedi.Folder] = []
    graphs: list[wug.Graph] = []
    projects: list[phitag.Project] = []
    releases: list[wic.Release] = []
    tables: list[File] = []
    documents: list[File] = []
    for root, files in roots.items():
        alone = [file for file in files if file.name.endswith(plain.SUFFIXES)]
        if options.columns and root.is_file() and alone == [File(root)]:
            tables += alone
        elif found_projects := phitag.find_projects(files):
            projects += found_projects
        elif found_graphs := wug.find_graphs(files):
            graphs += found_graphs
        elif found_releases := wic.find_releases(files):
            releases += found_releases
        elif len(alone) == 1 and (root.is_file() or alone[0].name != "uses.tsv"):
            tables += alone
        elif found_folders := comedi.find_folders(files, task):
            folders += found_folders
        elif found_documents := semeval.find_files(files):
            documents += found_documents
        else:
            raise WickitError(
                f"{root}: not CoMeDi, word usage graphs, a DURel or PhiTag download, a WiC set, "
                f"SemEval's XML or one table ({', '.join(plain.SUFFIXES)}); "
                "for plain text, `concordance` and `senses` take --words"
            )
    if split and folders:
        folders = [folder for folder in folders if folder.split == split] or folders[:1]
    if split and releases:
        releases = [release for release in releases if release.split == split] or releases[:1]
    corpora = [
        *([comedi.read(folders)] if folders else []),
        *([wug.read(graphs)] if graphs else []),
        *([phitag.read(projects)] if projects else []),
        *map(wic.read, releases),
        *map(semeval.read, documents),
    ]
    if options.columns and not tables:
        raise WickitError("--columns is for plain tables, and the data has none")
    return [*(_on_lemma(corpus, options.lemma) for corpus in corpora), *plain.read(tables, options)]


def _on_lemma(corpus: Corpus, lemma: str) -> Corpus:
    if not lemma:
        return corpus
    if (count := corpus.uses.lemma.nunique()) > 1:
        raise WickitError(f"{corpus.name}: has {count} lemmas, and --lemma names the only one")
    uses, pairs = (table.assign(lemma=lemma) for table in (corpus.uses, corpus.pairs))
    return replace(corpus, uses=uses, pairs=pairs)


def _write_skipped(corpus: Corpus, path: Path, force: bool) -> None:
    check_table_name(path, corpus.files, force=force)
    skipped = [problem for problem in corpus.problems if problem.severity != "warning"]
    names = {problem.file for problem in skipped}
    faulty = [file for file in corpus.files if any(name.startswith(str(file)) for name in names)]
    raw = {place: text for file in faulty for place, text in raw_rows(file).items()}
    rows = [(p.file, p.line, p.message, raw.get((p.file, p.line), "")) for p in skipped]
    write_table(pd.DataFrame(rows, columns=["file", "line", "problem", "row"]), path)
    outputs.remember(path)
    if skipped:
        log.warning("Skipped %s: %s", counted(len({row[:2] for row in rows}), "row"), path)
