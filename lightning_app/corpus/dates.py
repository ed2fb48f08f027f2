"""Dates as people and corpora spell them."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import NamedTuple

from dateutil import parser

UNDATED = {"", "na", "n/a", "nan", "nat", "none", "null", "unknown", "undated", "no date"}
UNDATED |= {"?", "-", "–", "n.d.", "nd", "s.d.", "o.j.", "0", "0000"}
BEFORE_CHRIST = re.compile(r"\bb\.?c\.?e?\b|\bv\. ?chr|\ba\. ?c\.|до н")
CENTURY = re.compile(r"(\d\d?)(?:st|nd|rd|th|\.|e)?[ -]*(?:c\b|cent|jh|jahrh|siècle|век|в\.)")
DECADE = re.compile(r"(?<![\d])(\d\d)?(\d0)(?:['’]?s\b|er\b|-tal|-е)")
PART_OF_YEAR = re.compile(r"(?<![a-z])([qh])([1-4])(?!\d)|(?<!\d)([1-4])([qh])(?![a-z])")
SEASONS = {"spring": 4, "summer": 7, "autumn": 10, "fall": 10}
RANGE = re.compile(r"[\[(]?(-?\d{1,4}) ?, ?(-?\d{1,4})[\])]|(\d{3,4})\s*(?:[-–—/_]|to)\s*(\d{3,4})")
# Four digits that are no time zone, as +0100 is.
YEAR = re.compile(r"(?<![\d+])(?<![\s:]-)(?<!:\d\d-)(\d{4})(?!\d)")
DAY_AND_MONTH = re.compile(r"(\d\d?)[/-](\d\d?)[/-]\d{4}")


class Moment(NamedTuple):
    """The middle of a stretch of time. The month and the day are 0 where they are not known."""

    year: int
    month: int = 0
    day: int = 0

    @property
    def years(self) -> float:
        within = (self.month - 1 + (self.day or 15) / 32) / 12 if self.month else 0.5
        return self.year + within


def is_undated(text: str) -> bool:
    return text.strip().lower() in UNDATED


def read_dates(texts: Iterable[str]) -> dict[str, Moment | None]:
    """Read a column's distinct cells together, since some only make sense beside the others."""
    tidy = {text: text.strip().lower() for text in texts}
    # 03/04/2020 may be March or April. The column decides if it has a day above 12.
    numbers = [found.groups() for x in tidy.values() if (found := DAY_AND_MONTH.match(x))]
    first, second = (any(int(pair[n]) > 12 for pair in numbers) for n in (0, 1))
    day_first = first if first != second else None
    # "20s" comes before "30s" in the last century, and after "10s" in this one.
    last_century = any(re.fullmatch(r"'?[345]0'?s", text) for text in tidy.values())
    return {
        text: None
        if x in UNDATED
        else _by_number(x) or _named(x, last_century) or _day(x, day_first)
        for text, x in tidy.items()
    }


def _by_number(text: str) -> Moment | None:
    if re.fullmatch(r"-?\d{3,4}(\.0)?|-\d\d?", text):
        return Moment(int(float(text)))
    if re.fullmatch(r"1\d{9}(\d{3})?", text):  # seconds since 1970, or milliseconds
        return Moment(*datetime.fromtimestamp(int(text[:10]), UTC).timetuple()[:3])
    if found := re.fullmatch(r"(\d{4})-?([01]\d)(?:-?([0-3]\d)(?:[ t].*|\d{6})?)?", text):
        year, month, day = (int(part or 0) for part in found.groups())
        return Moment(year, month, day) if month <= 12 else Moment(year)
    if found := RANGE.fullmatch(text):
        return Moment(sum(int(year) for year in found.groups() if year) // 2)
    return None


def _named(text: str, last_century: bool) -> Moment | None:
    """Centuries, decades, quarters, seasons and eras."""
    sign = -1 if BEFORE_CHRIST.search(text) else 1
    if (found := CENTURY.search(text)) and not YEAR.search(text):
        return Moment(sign * (100 * int(found[1]) - 50))
    if found := DECADE.search(text):
        century = int(found[1] or (19 if last_century or int(found[2]) > 20 else 20))
        return Moment(100 * century + int(found[2]))
    if (sign < 0 or re.search(r"\b(a\.?d|c\.?e)\b", text)) and (found := re.search(r"\d+", text)):
        return Moment(sign * int(found[0]))
    if not (year := YEAR.search(text)):
        return None
    if found := PART_OF_YEAR.search(text):
        months = 3 if "q" in found[0] else 6
        return Moment(int(year[1]), min(months * int(found[2] or found[3]) - 1, 12))
    seasons = [month for name, month in SEASONS.items() if name in text]
    return Moment(int(year[1]), seasons[0]) if seasons else None


def _day(text: str, day_first: bool | None) -> Moment | None:
    if not (year := YEAR.search(text)):
        return None
    if day_first is None and (found := DAY_AND_MONTH.match(text)) and found[1] != found[2]:
        return Moment(int(year[1]))
    day_first = not text.startswith(year[1]) and (bool(day_first) or "." in text[:3])
    try:
        # The library fills what is missing from a default. Two of those show what that was.
        one, other = (
            parser.parse(text, default=default, dayfirst=day_first, ignoretz=True).date()
            for default in (datetime(4, 1, 1), datetime(8, 3, 3))
        )
    except ValueError, OverflowError:  # such as "ca. 1850", or a month in another language
        return Moment(int(year[1]))
    return _agreed(one, other) if one.year == other.year == int(year[1]) else Moment(int(year[1]))


def _agreed(one: date, other: date) -> Moment:
    month = one.month if one.month == other.month else 0
    return Moment(one.year, month, one.day if month and one.day == other.day else 0)
