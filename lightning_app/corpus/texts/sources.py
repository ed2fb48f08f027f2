"""The text of files, folders, archives and tables, a paragraph at a time."""

import gzip
import io
import json
import logging
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import groupby
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

import pandas as pd

from lightning_app.corpus.formats.plain.table import SUFFIXES
from lightning_app.corpus.formats.plain.titles import Choices, column_names
from lightning_app.corpus.problems import Problem, raise_errors, summary
from lightning_app.corpus.tabular.files import File, list_files
from lightning_app.corpus.tabular.formulas import is_our_output
from lightning_app.corpus.tabular.sheets import Layout, read_sheets
from lightning_app.corpus.texts.origins import Origin, origins
from lightning_app.errors import WickitError
from lightning_app.wording import listed

type Texts = str | Path | Sequence[str | Path] | pd.DataFrame
PLAIN = (".txt", ".text", ".md", "")
LONGEST = 2**18  # characters held at once; a longer paragraph is cut at a space
WRAPPED = range(50, 101)  # the lengths of lines that were broken to fit a page
DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError)
log = logging.getLogger(__name__)


class Paragraph(NamedTuple):
    """Its text keeps its line breaks. In a table, `line` is the row's and the text has none."""

    text: str
    line: int
    origin: Origin


class Gzipped(File):
    """A compressed table, which reads as the table does."""

    @property
    def name(self) -> str:
        return super().name.removesuffix(".gz")

    def read(self, size: int = -1) -> bytes:
        return gzip.GzipFile(fileobj=io.BytesIO(super().read())).read(size)


class Sources:
    """Texts that can be gone through more than once. A table is read whole; all else streams."""

    def __init__(self, texts: Texts, columns: Choices = (), skip: Iterable[Path] = ()) -> None:
        names = partial(column_names, chosen=columns)
        self.layout = Layout([["context"]], None, "if consistent", names)
        self.table = texts if isinstance(texts, pd.DataFrame) else None
        self.files = [] if self.table is not None else _text_files(texts, skip)
        self.origins = origins(self.files) if self.files else []
        self._said: set[str] = set()

    def __iter__(self) -> Iterator[Paragraph]:
        if self.table is not None:
            yield from self._rows(self.table, Origin("DataFrame"))
        files = zip(self.files, self.origins, strict=True)
        for path, members in groupby(files, lambda pair: pair[0].path):
            with ExitStack() as stack:
                archive = None  # opened once, as it may hold many thousand texts
                for file, origin in members:
                    if file.member and archive is None:
                        archive = stack.enter_context(zipfile.ZipFile(path))
                    try:
                        yield from self._read(file, archive, origin)
                    except DAMAGE as error:
                        raise WickitError(f"{file}: cannot be unpacked: {error}") from error

    def _read(
        self, file: File, archive: zipfile.ZipFile | None, origin: Origin
    ) -> Iterator[Paragraph]:
        packed = file.name.endswith(".gz")
        if _suffix(file) not in PLAIN:
            yield from self._rows(Gzipped(file.path, file.member) if packed else file, origin)
            return
        with archive.open(file.member) if archive else file.path.open("rb") as raw:
            stream: Any = gzip.GzipFile(fileobj=raw) if packed else raw
            encoding = json.detect_encoding(stream.peek(4)[:4])
            text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
            for line, paragraph in _paragraphs(text, str(file)):
                yield Paragraph(paragraph, line, origin)

    def _rows(self, table: File | pd.DataFrame, origin: Origin) -> Iterator[Paragraph]:
        problems: list[Problem] = []
        try:
            sheets = read_sheets(table, self.layout, problems)
        except WickitError as error:
            if "missing column" not in str(error):
                raise
            message = f"{error}; name the texts' column with --columns context=TITLE"
            if len(self.files) < 2:
                raise WickitError(message) from error
            self._say_once(f"a table is left out: {message}")  # it may only describe the texts
            return
        raise_errors(problems)
        if problems:
            self._say_once(summary(problems))
        for sheet in sheets:
            if self.files[1:] and is_our_output(sheet.header.titles):
                self._say_once(f"{sheet.name} is an output of wickit, and is left out")
                continue
            used = ("context", "grouping", "date")
            if unused := [title for name, title in sheet.titles.items() if name not in used]:
                self._say_once(f"these columns are not used: {listed(unused)}")
            for row, line in enumerate(sheet.lines):
                given = {x: sheet.columns[x][row].strip() for x in used[1:] if x in sheet.columns}
                for _, text in _paragraphs(io.StringIO(sheet.columns["context"][row]), sheet.name):
                    yield Paragraph(text.replace("\n", " "), line, origin._replace(**given))

    def _say_once(self, message: str) -> None:
        if message not in self._said:
            log.warning("Warning: %s", message)
        self._said.add(message)


def _suffix(file: File) -> str:
    return PurePath(file.name.removesuffix(".gz")).suffix


def _text_files(texts: str | Path | Sequence[str | Path], skip: Iterable[Path]) -> list[File]:
    roots = [Path(x).expanduser() for x in ([texts] if isinstance(texts, str | Path) else texts)]
    skipped = {path.resolve() for path in skip} - {root.resolve() for root in roots}
    files = list(dict.fromkeys(file for root in roots for file in list_files(root)))
    kept = [
        file
        for file in files
        if _suffix(file) in (*PLAIN, *SUFFIXES)
        and file.name.split(".")[0] not in ("readme", "license", "licence")
        and file.path.resolve() not in skipped
    ]
    if not kept:
        names = ", ".join(map(str, roots))
        raise WickitError(f"{names}: there is no plain text (.txt, .md) and no table")
    if others := sorted(map(str, set(files) - set(kept))):
        log.warning("Warning: not read as texts: %s", listed(others))
    return kept


def _paragraphs(stream: IO[str], name: str) -> Iterator[tuple[int, str]]:
    """A line break ends one, unless the line was wrapped or the next goes on in lower case."""
    held: list[str] = []
    first = number = 1
    size = 0
    for line in iter(partial(stream.readline, LONGEST), ""):
        _check_text(line, f"{name}:{number}")
        ended = bool(held) and held[-1].endswith("\n")
        goes_on = ended and (len(held[-1]) in WRAPPED or line.lstrip()[:1].islower())
        if ended and (line.isspace() or not goes_on):
            yield first, "".join(held)
            held, size = [], 0
        if held or not line.isspace():
            first = first if held else number
            held.append(line)
            size += len(line)
        if size >= LONGEST:
            text = "".join(held)
            cut = max(text.rfind(". "), text.rfind(".\n")) + 1
            cut = cut if cut > len(text) // 2 else text.rfind(" ") + 1 or len(text)
            yield first, text[:cut]
            held, size, first = [text[cut:]], len(text) - cut, first + text.count("\n", 0, cut)
        number += line.endswith("\n")
    if held:
        yield first, "".join(held)


def _check_text(line: str, place: str) -> None:
    try:
        line.encode()
    except UnicodeEncodeError as error:
        raise WickitError(f"{place}: not UTF-8 text; save the file as UTF-8") from error
