"""Lemmas for a table that names none."""

import logging
from collections.abc import Sequence
from functools import cache

import pandas as pd

from lightning_app.corpus.formats.plain import concordance
from lightning_app.corpus.spans import parse_span
from lightning_app.corpus.words.headwords import common_lemma, headwords

log = logging.getLogger(__name__)


def name_lemmas(uses: pd.DataFrame, notes: Sequence[str], sides: int) -> bool:
    """Set ``lemma`` from the export's query or from the targets. Return whether that works."""
    places = zip(uses.span.tolist(), uses.context.tolist(), uses.keyword.tolist(), strict=True)
    targets = pd.Series(
        [text[slice(*parse_span(span, text))] or keyword for span, text, keyword in places],
        dtype="str",
    ).str.normalize("NFC")
    if lemma := concordance.queried_lemma(notes):
        uses["lemma"] = lemma
    elif len(uses) and (targets == "").all():
        return False
    elif concordance.has_sentences(targets):
        lemma = common_lemma(targets.tolist(), uses.search_language.iloc[0])
        if len(lemma) < 4:  # every sentence may well have "the"
            return False
        uses["lemma"] = lemma
    elif sides == 2:
        first, second = targets.to_numpy().reshape(2, -1)
        lemmas = list(
            map(_of_pair, first, second, uses.search_language.iloc[: len(first)], strict=True)
        )
        uses["lemma"] = pd.array([pair[side] for side in (0, 1) for pair in lemmas], dtype="str")
    else:
        for language, words in targets.groupby(uses.search_language):
            uses.loc[words.index, "lemma"] = words.map(headwords(words.tolist(), str(language)))
    # A row that shows no target is searched for the table's word, if that has only one.
    names = [lemma for lemma in uses.lemma.unique() if lemma]
    if len(names) == 1:
        uses["lemma"] = names[0]
    if names:
        listed = ", ".join(names[:5]) + f" and {len(names) - 5:,} more" * (len(names) > 5)
        log.info("The table names no lemma, so its words are taken to be: %s", listed)
    return True


@cache
def _of_pair(first: str, second: str, language: str) -> tuple[str, str]:
    """One lemma twice, unless the targets are two words, as in a pair across languages."""
    lemmas = headwords([first, second], language)
    return lemmas[first], lemmas[second]
