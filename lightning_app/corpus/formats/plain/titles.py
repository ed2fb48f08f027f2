"""The titles under which people and programs give each column of a plain table."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from lightning_app.corpus.tabular.cells import column_name
from lightning_app.corpus.tabular.formulas import has_predictions
from lightning_app.errors import WickitError

# Case, spaces and punctuation do not count. Of several titles in one table, the first here wins.
TITLES = {
    "lemma": "lemma headword lempos lexeme stichwort target_lemma target_word word target",
    "context": "context sentence example sent usage text snippet satz beleg kontext hit",
    "left": "left left_context context_left context_before before pre kontext_links links lc "
    "contexte_gauche",
    "keyword": "keyword kwic node hit match query_item key middle center centre pivot treffer "
    "term word_text word_form form token orth",
    "right": "right right_context context_right context_after after post kontext_rechts rechts rc "
    "contexte_droit",
    "span": "span indices_target_token indexes_target_token target_span positions position "
    "offsets offset",
    "start": "start target_start char_start start_char start_index text_start begin "
    "word_location_start",
    "end": "end target_end char_end end_char end_index text_end stop word_location_stop",
    "identifier": "identifier usage_id use_id context_id instance_id example_id data_id id idx",
    "date": "date year datum jahr text_date text_datefrom text_year doc_date doc_year doc_pubyear "
    "pubyear publication_date created_at timestamp",
    "grouping": "grouping period time_period epoch era",
    "language": "language lang",
    "split": "split",
    "judgments": "judgments",
    "judgment": "judgment",
    "annotator": "annotator rater coder annotator_id rater_id worker_id",
    "rating": "rating",
    "disagreement": "disagreement",
    "same_sense": "same_sense label same",
    "sense": "sense sense_id",
    "definition": "definition gloss",
}
# A table of pairs has these twice, as in context1, sentence_a or first.context.
OF_A_USE = [
    *("lemma", "context", "left", "keyword", "right", "span", "start", "end"),
    *("identifier", "date", "grouping"),
]
SIDES = {"1": "1", "2": "2", "a": "1", "b": "2", "first": "1", "second": "2"}
SIDED = [
    re.compile(r"(?P<side>first|second)[._ ](?P<title>.+)"),
    re.compile(r"[a-z]+_?(?P<side>[12])\.(?P<title>.+)"),
    re.compile(r"(?P<title>.+?)(?P<side>[12]|(?<=[_ ])[ab])"),
]
# What a model writes, which must never be taken for what people said.
PREDICTED = ["rating", "relatedness", "disagreement", "same_sense", "p1", "p2", "p3", "p4"]
PREDICTED += ["expected_error"]
UNTITLED = "column "  # with its number, the title of a column that has none
OTHER = "#"  # starts the name of any other column
NAMED = "judgment:"  # starts the name of a column that the user says holds one person's judgments

type Columns = str | Mapping[str, str | Sequence[str]]
type Choices = tuple[tuple[str, str], ...]  # our name, and the title that the user gave


def title_key(title: str) -> str:
    return re.sub(r"[\W_]", "", column_name(title))


KEYS = {name: [title_key(title) for title in titles.split()] for name, titles in TITLES.items()}


def parse_columns(columns: Columns | None) -> Choices:
    """From ``lemma=Stichwort,context=Satz``, or a mapping of the same."""
    if isinstance(columns, str):
        # A title may have a comma, so only one before "name=" ends an item.
        items = [item.partition("=") for item in re.split(r",(?=[\w ]+=)", columns)]
        choices = [(ours, theirs) for ours, _, theirs in items]
    else:
        choices = [
            (ours, title)
            for ours, theirs in (columns or {}).items()
            for title in ([theirs] if isinstance(theirs, str) else theirs)
        ]
    choices = [(column_name(ours), theirs.strip()) for ours, theirs in choices]
    # Nobody titles a column of sentences with a number, so then the table has no titles.
    if any(ours.startswith(("context", "keyword")) and x.isdecimal() for ours, x in choices):
        choices = [(ours, f"{UNTITLED}{x}" if x.isdecimal() else x) for ours, x in choices]
    known = [*TITLES, *(name + side for name in OF_A_USE for side in "12")]
    names = [ours for ours, _ in choices]
    for ours, theirs in choices:
        if ours not in known or not theirs:
            raise WickitError(
                f"--columns takes OURS=THEIRS, and {ours!r} is "
                + ("given no title" if ours in known else f"none of {', '.join(TITLES)}")
            )
        if names.count(ours) > 1 and ours != "judgment":
            raise WickitError(f"--columns names {ours} twice")
    return tuple(choices)


def column_names(titles: Sequence[str], chosen: Choices = ()) -> list[str]:
    """Our name for each column that we know, and one that starts with `OTHER` for the rest."""
    filled = [i for i, title in enumerate(titles) if title.strip()]
    names = [f"{OTHER}{i}" if filled and i <= filled[-1] else "" for i in range(len(titles))]
    if has_predictions(titles):
        predicted = [column_name(title) in PREDICTED for title in titles]
        names = ["" if drop else name for name, drop in zip(names, predicted, strict=True)]
        titles = [title.removeprefix("input_") for title in titles]
    several = sum(ours == "judgment" for ours, _ in chosen) > 1
    for ours, theirs in chosen:
        for i in filled:
            if column_name(titles[i]) == column_name(theirs):
                names[i] = NAMED + theirs if several and ours == "judgment" else ours
    for side in ("1", "2", ""):
        keys = [_key_on(side, title) for title in titles]
        _name_columns(names, keys, side)
    return names


def _name_columns(names: list[str], keys: list[str], side: str) -> None:
    def first(wanted: Sequence[str]) -> str:
        free = {key for key, name in zip(keys, names, strict=True) if name.startswith(OTHER)}
        return next((key for key in wanted if key in free), "")

    wanted = {name: KEYS[name] for name in (OF_A_USE if side else TITLES)}
    sides = all(name + side in names or first(KEYS[name]) for name in ("left", "right"))
    keyword = "keyword" + side in names or first(KEYS["keyword"])
    if sides and (keyword or not first(KEYS["context"])):
        # A concordance has its own context, and "sentence" there is likely a number.
        keywords = [*KEYS["keyword"], "word", "target"]
        wanted = {"keyword": keywords} | wanted | {"keyword": keywords, "context": ["context"]}
    for name, options in wanted.items():
        if name + side not in names and (key := first(options)):
            free = [i for i, each in enumerate(keys) if each == key and names[i].startswith(OTHER)]
            # Two columns under our own title are refused later. Of others, the first serves.
            for i in free if key == title_key(name) else free[:1]:
                names[i] = name + side


@lru_cache(maxsize=2**12)
def _key_on(side: str, title: str) -> str:
    """The title's key without its side, if it is on that side."""
    title = title.strip().lower()[:60]
    for pattern in SIDED:
        if found := pattern.fullmatch(title):
            return title_key(found["title"]) if SIDES[found["side"]] == side else ""
    return "" if side else title_key(title)
