"""From what the readers give to one corpus."""

import numpy as np
import pandas as pd

from lightning_app.corpus.tables import JUDGMENT_COLUMNS, OWN, PAIR_COLUMNS, USE_COLUMNS, Corpus

SAME_USE = ["language", "split", "lemma", "identifier", "context", "start", "end"]


def merge(corpora: list[Corpus]) -> Corpus:
    """Join them without their unusable rows. What several folders share is kept once."""
    all_uses, all_pairs, all_judgments = [], [], []
    uses_before = pairs_before = 0
    for number, corpus in enumerate(corpora):
        shifted = corpus.pairs[["use1", "use2"]] + uses_before
        all_uses.append(corpus.uses)
        all_pairs.append(corpus.pairs.assign(use1=shifted.use1, use2=shifted.use2, source=number))
        all_judgments.append(corpus.judgments.assign(pair=corpus.judgments.pair + pairs_before))
        uses_before += len(corpus.uses)
        pairs_before += len(corpus.pairs)
    uses = _stack(all_uses, USE_COLUMNS | {"usable": "bool"})
    pairs = _stack(all_pairs, PAIR_COLUMNS | {"usable": "bool", "part": "int", "source": "int"})
    problems = sorted({problem for corpus in corpora for problem in corpus.problems})
    files = list(dict.fromkeys(file for corpus in corpora for file in corpus.files))

    uses = uses[uses.pop("usable")]
    same = uses.groupby(SAME_USE, sort=False).ngroup()
    new_row = np.full(uses_before + 1, -1)
    new_row[uses.index] = same
    uses = uses[~same.duplicated()].reset_index(drop=True)
    usable, part, source = pairs.pop("usable"), pairs.pop("part"), pairs.pop("source")
    pairs[["use1", "use2"]] = new_row[pairs[["use1", "use2"]].to_numpy()]
    # CoMeDi's subtasks are parts of one source, and have pairs in common.
    first = part == part.where(usable).groupby([source, pairs.use1, pairs.use2]).transform("min")
    judgments = _stack(all_judgments, JUDGMENT_COLUMNS)
    paired = any(corpus.paired for corpus in corpora)
    return Corpus(uses, pairs, judgments, problems, files, paired).select(usable & first)


def _stack(tables: list[pd.DataFrame], kinds: dict[str, str]) -> pd.DataFrame:
    table = pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)
    kinds = kinds | {name: "str" for name in table if name.startswith(OWN)}
    text = {name: "" for name, kind in kinds.items() if kind == "str"}
    return table.reindex(columns=list(kinds)).astype(kinds).fillna(text)
