"""When uses are from: their groupings or, without any, their dates."""

import re

import numpy as np
import pandas as pd

from lightning_app.corpus.problems import problems_at, raise_errors

# Four digits anywhere, as in 12.03.1999, 1990s or 19990312; or an early year on its own.
YEAR = r"(?:^|\D)([0-9]{4})(?:[01][0-9][0-3][0-9])?(?:\D|$)|^([0-9]{3})(?:\.0)?$"
UNDATED = ["", "na", "n/a", "nan", "none", "unknown", "?", "-", "n.d."]


def years(uses: pd.DataFrame) -> pd.Series:
    found = uses.date.str.strip().str.extract(YEAR).astype(float)
    return found[0].fillna(found[1])


def periods(uses: pd.DataFrame, most: int = 2) -> pd.Series:
    """Each use's period, as an ordered categorical; missing where it has none.

    Dates are cut into at most so many periods with about equally many uses.
    """
    groupings, dated = uses.grouping.str.strip(), years(uses)
    if (groupings != "").any():
        return _ordered(groupings.mask(groupings == ""), dated)
    unclear = dated.isna() & ~uses.date.str.strip().str.lower().isin(UNDATED)
    raise_errors(problems_at(uses[unclear], "date {date!r} has no four-digit year"))
    distinct, counts = np.unique(dated.dropna(), return_counts=True)
    if len(distinct) > most:
        shares = counts.cumsum()[:-1] / counts.sum()
        ends = [np.abs(shares - k / most).argmin() for k in range(1, most)]
        distinct = distinct[np.unique([*ends, len(distinct) - 1])]
    period = pd.Series(np.searchsorted(distinct, dated), uses.index).where(dated.notna())
    names = {
        number: f"{own.min():.0f}" + (f"-{own.max():.0f}" if own.nunique() > 1 else "")
        for number, own in dated.groupby(period)
    }
    return period.map(names).astype(pd.CategoricalDtype(list(names.values()), ordered=True))


def _ordered(groupings: pd.Series, dated: pd.Series) -> pd.Series:
    """Earliest first: by the uses' dates, else by the numbers in the names, else as they come."""
    # "Old" and "old" are one grouping, under its first spelling.
    groupings = groupings.groupby(groupings.str.casefold()).transform("first")
    names = groupings.dropna().unique().tolist()
    middle = dated.groupby(groupings).mean()
    if middle.notna().all() and middle.is_unique:
        names = middle.sort_values().index.tolist()
    elif all(re.search("[0-9]", name) for name in names):
        names.sort(key=lambda name: [int(digits) for digits in re.findall("[0-9]+", name)])
    return groupings.astype(pd.CategoricalDtype(names, ordered=True))
