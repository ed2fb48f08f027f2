"""Files to upload to the DURel annotation tool, which checks columns by their position."""

import re
import unicodedata
from pathlib import Path

import pandas as pd

from lightning_app.corpus.periods import years
from lightning_app.corpus.tables import PAIR, Corpus
from lightning_app.corpus.tabular.formulas import is_live
from lightning_app.corpus.tabular.writing import file_name, write_unquoted

UNKNOWN = " "
# DURel makes these changes without moving the offsets, so they are made here, and those are moved.
REWRITTEN = {
    **{plain + "\u0364": umlaut for plain, umlaut in zip("aouAOU", "äöüÄÖÜ", strict=True)},
    **{"ſ": "s", "ꝛ": "r", "m\u0303": "mm", "æ": "ae", "Æ": "Ae"},
    **dict.fromkeys("\t\r\n", " "),
}
REWRITE = re.compile("|".join(REWRITTEN))


def write_upload(corpus: Corpus, pairs: pd.DataFrame, folder: Path) -> None:
    """Write ``<lemma>_uses.csv`` and ``<lemma>_instances.csv`` for each lemma of these pairs."""
    words, asked = corpus.uses.groupby(["language", "lemma"]), pairs.groupby(["language", "lemma"])
    taken: set[str] = set()
    names = {}
    for word in asked.groups:
        name = re.sub(r"[\s,-]", "_", word[1])  # DURel's lemmas have none of these
        while name.casefold() in taken:
            name += "_"
        taken.add(name.casefold())
        names[word] = name
    stems = _sorting_alike(list(names.values()))
    for (word, lemma), stem in zip(names.items(), stems, strict=True):
        rows = asked.get_group(word)
        sides = corpus.pairs.loc[rows.index, ["use1", "use2"]].to_numpy().ravel()
        uses = corpus.uses.loc[sorted({*words.groups.get(word, []), *sides})]
        write_unquoted(uses_table(uses, lemma, for_upload=True), folder / f"{stem}_uses.csv")
        instances = rows[PAIR].assign(lemma=lemma)[["lemma", *PAIR]]
        write_unquoted(instances, folder / f"{stem}_instances.csv")


def _sorting_alike(lemmas: list[str]) -> list[str]:
    """DURel pairs the two kinds of file by their order, and "take_part" sorts between "take"'s."""
    taken: set[str] = set()
    stems = [file_name(lemma, taken) for lemma in lemmas]
    clash = any(stem.casefold().startswith(other + "_") for stem in stems for other in taken)
    width = len(str(len(stems)))
    return [f"{n:0{width}}_{stem}" for n, stem in enumerate(stems, start=1)] if clash else stems


def uses_table(uses: pd.DataFrame, lemma: str, for_upload: bool) -> pd.DataFrame:
    """A usage graph's ``uses.csv``. Only an upload has DURel's own spelling and offsets."""
    cells = map(
        _uploaded if for_upload else _released, uses.context, uses.start, uses.end, strict=True
    )
    contexts, targets, sentences = zip(*cells, strict=True)
    columns = {
        "lemma": lemma,
        "pos": UNKNOWN,
        "date": years(uses).map("{:.0f}".format).replace("nan", UNKNOWN),
        "grouping": uses.grouping.replace("", UNKNOWN),
        "identifier": uses.identifier,
        "description": UNKNOWN,
        "context": contexts,
        "indexes_target_token": targets,
        "indexes_target_sentence": sentences,
    }
    return pd.DataFrame(columns)


def _released(context: str, start: int, end: int) -> tuple[str, str, str]:
    text = re.sub(r"[\t\r\n]", " ", context)
    shift = is_live(text)  # `write_unquoted` puts an apostrophe in front of a formula
    return text, f"{start + shift}:{end + shift}", f"0:{len(text) + shift}"


def _uploaded(context: str, start: int, end: int) -> tuple[str, str, str]:
    while end < len(context) and unicodedata.combining(context[end]):  # it goes with its letter
        end += 1
    left, target, right = map(_rewritten, (context[:start], context[start:end], context[end:]))
    text = left + target + right
    start, end, length = (_units(part) + is_live(text) for part in (left, left + target, text))
    return text, f"{start}:{end}", f"0:{length}"


def _rewritten(text: str) -> str:
    while REWRITE.search(text):
        text = REWRITE.sub(lambda found: REWRITTEN[found[0]], text)
    return text


def _units(text: str) -> int:
    """DURel counts in UTF-16, where an emoji takes two."""
    return len(text.encode("utf-16-le")) // 2
