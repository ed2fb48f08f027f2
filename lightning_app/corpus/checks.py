"""The checks that turn any reader's rows of strings into uses and pairs."""

import numpy as np
import pandas as pd

from lightning_app.corpus.delimited import to_name
from lightning_app.corpus.problems import Problem, problems_at

SPAN = r"^\s*([0-9]{1,9})\s*:\s*([0-9]{1,9})\s*$"


def check_uses(rows: pd.DataFrame, problems: list[Problem]) -> pd.DataFrame:
    """Give the rows ``start`` and ``end`` from their ``span``, and ``usable``."""
    bounds = rows.span.str.extract(SPAN).astype(float).fillna(-1).astype(int)
    uses = rows.assign(
        identifier=to_name(rows.identifier),
        lemma=to_name(rows.lemma),
        start=bounds[0],
        end=bounds[1],
        length=rows.context.str.len(),
    )
    spans = zip(uses.context.tolist(), uses.start.tolist(), uses.end.tolist(), strict=True)
    uses["target"] = pd.Series([text[a:b] for text, a, b in spans], uses.index, dtype=str)
    faults = {
        "the identifier is empty": uses.identifier == "",
        "identifier {identifier!r} is repeated": uses.identifier.duplicated(),
        "span {span!r} is not start:end": uses.start < 0,
        "impossible span {span}: it is empty or reversed": uses.end <= uses.start,
        "impossible span {span}: the context has {length} characters": uses.end > uses.length,
        "impossible span {span}: it covers only white space": uses.target.str.strip() == "",
    }
    uses["usable"] = True
    for message, found in faults.items():
        problems += problems_at(uses[found & uses.usable], message)
        uses["usable"] &= ~found
    return uses.drop(columns=["span", "length", "target"])


def link_pairs(rows: pd.DataFrame, uses: pd.DataFrame, problems: list[Problem]) -> pd.DataFrame:
    """Give the rows ``use1`` and ``use2``, the labels of their rows in `uses`, and ``usable``."""
    known = uses[~uses.identifier.duplicated()]
    index = pd.Index(known.identifier)
    pairs = rows.assign(usable=True)
    for side in "12":
        column = f"identifier{side}"
        found = index.get_indexer(pd.Index(pairs[column]))
        problems += problems_at(pairs[found < 0], f"unknown identifier {{{column}!r}}")
        # An unknown identifier is found at -1, which picks the appended value.
        pairs[f"use{side}"] = np.append(known.index, -1)[found]
        pairs["usable"] &= np.append(known.usable, False)[found]
    repeated = pairs.duplicated(["identifier1", "identifier2"])
    problems += problems_at(
        pairs[repeated], "pair {identifier1!r}, {identifier2!r} is repeated", "warning"
    )
    return pairs
