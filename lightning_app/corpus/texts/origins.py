"""The grouping and the date that a text's folder and file names give."""

import logging
import re
from collections.abc import Sequence
from typing import NamedTuple

from lightning_app.corpus.tabular.files import File

YEAR = r"(?:1[0-9]|20)\d\d"
DAY = r"(?:0[1-9]|1[0-2])(?:[-_]?(?:0[1-9]|[12]\d|3[01]))?"
DATE = re.compile(rf"(?<!\d){YEAR}(?:[-–_]{YEAR}|s|[-_]{DAY}|(?=\d{{4}}){DAY})?(?!\d)")
MOST_NAMED = 8  # more undated files in one folder are documents, and not groupings
log = logging.getLogger(__name__)


class Origin(NamedTuple):
    """`source` is the path from where the files' paths part."""

    source: str
    grouping: str = ""
    date: str = ""


def origins(files: Sequence[File]) -> list[Origin]:
    """The first folder in which the paths differ is the grouping. The date is the innermost."""
    paths = [file.parts for file in files]
    depth = min(map(len, paths)) - 1
    shared = next((n for n in range(depth) if len({path[n] for path in paths}) > 1), depth)
    paths = [path[shared:] for path in paths]
    serial = [p[-1] for p in paths if re.search(r"\d{4}", p[-1]) and not DATE.search(p[-1])]
    if serial and any(DATE.search(path[-1]) for path in paths):
        log.warning("Warning: %s has no year, so numbers in file names are no dates", serial[0])
    dates = [_date(path[:-1] if serial else path) for path in paths]
    by_file = 1 < len(paths) <= MOST_NAMED and not any(dates) and max(map(len, paths)) == 1
    groupings = [p[0] if len(p) > 1 else p[0].split(".")[0] if by_file else "" for p in paths]
    return list(map(Origin, map("/".join, paths), groupings, dates, strict=True))


def _date(names: Sequence[str]) -> str:
    found = (DATE.search(name) for name in reversed(names))
    return next((date[0].replace("_", "-") for date in found if date), "")
