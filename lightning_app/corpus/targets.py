"""Finding a target that has no span, as a form of the lemma."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lightning_app.corpus.words.dictionary import UNSPACED, WORD, dictionary_code
from lightning_app.corpus.words.lemmas import bare_lemma, spellings
from lightning_app.corpus.words.morphology import fold, is_form, is_likely_form, is_listed_form

__all__ = ["Target", "TargetError", "bare_lemma", "find_forms", "find_target"]

Span = tuple[int, int]
IsForm = Callable[[str, str, str], bool]
MOST_BETWEEN = 4  # words between the parts of "gave it up"
# Where a verb's first part can stand apart, at the end of the clause: "gab … auf".
SEPARABLE = ("german", "dutch")
CLAUSE_END = re.compile(r"\s*([^\w\s-]|-\s|$|(und|oder|aber|als|wie|en|of|maar)\b)")
REFLEXIVE = {"spanish": ("rse", "r"), "italian": ("rsi", "re")}


class TargetError(ValueError):
    """The target is missing, or could be in several places."""


class Target(NamedTuple):
    """Where it is and, if it could have been elsewhere, a message that says so."""

    start: int
    end: int
    doubt: str = ""


def find_target(context: str, lemma: str, language: str) -> Target:
    """Return the lemma's one occurrence, in any inflected form."""
    spans = find_forms(context, lemma, language)
    if not spans:
        hint = "" if dictionary_code(language) else ", or name the language"
        raise TargetError(f"no form of {lemma!r} found; mark the target as <t>word</t>{hint}")
    if len(spans) > 1:
        forms = ", ".join(repr(context[a:b]) for a, b in spans[:4])
        raise TargetError(f"{lemma!r} occurs {len(spans)} times ({forms}); mark one as <t>word</t>")
    ((start, end),) = spans
    if language in ("english", "russian"):
        words = list(WORD.finditer(context))
        for a, b in _matches(words, spellings(lemma)[0], language, is_listed_form):
            if a != start:
                doubt = f"{context[a:b]!r} can be a form of {lemma!r} too"
                return Target(start, end, f"{context[start:end]!r} is taken, but {doubt}")
    return Target(start, end)


def find_forms(context: str, lemma: str, language: str) -> list[Span]:
    """Where the lemma's surest forms are. Of a target in two parts, that is the inflected one.

    A form that is likelier another word's, as "wound" is for "wind", counts if there is no other.
    """
    names = spellings(lemma)
    if UNSPACED.search(names[0]):
        return [found.span() for found in re.finditer(re.escape(names[-1]), context)]
    if (ending := REFLEXIVE.get(language)) and names[-1].lower().endswith(ending[0]):
        names.append(names[-1][: -len(ending[0])] + ending[1])
    words = list(WORD.finditer(context))
    for belongs in (is_likely_form, is_listed_form, is_form):
        for name in names:
            if spans := list(_matches(words, name, language, belongs)):
                return _in_same_case(spans, context, name, language) if len(spans) > 1 else spans
    return []


def _matches(
    words: list[re.Match[str]], lemma: str, language: str, belongs: IsForm
) -> Iterator[Span]:
    if not (parts := WORD.findall(lemma)):
        return
    first, rest = parts[0], parts[1:]

    def rest_at(place: int) -> bool:
        found = [word[0] for word in words[place : place + len(rest)]]
        return len(found) == len(rest) and all(
            belongs(word, part, language) for word, part in zip(found, rest, strict=True)
        )

    for i, word in enumerate(words):
        if not belongs(word[0], first, language):
            continue
        if rest_at(i + 1):
            yield word.start(), words[i + len(rest)].end()
        elif " " in lemma:
            for place in range(i + 2, min(i + 2 + MOST_BETWEEN, len(words))):
                between = word.string[word.end() : words[place].start()]
                if not re.search(r"[.,;:!?]", between) and rest_at(place):
                    yield word.span()
                    break
    if language in SEPARABLE and not rest and not lemma.istitle():
        yield from _separated(words, fold(lemma), language, belongs)


def _separated(
    words: list[re.Match[str]], lemma: str, language: str, belongs: IsForm
) -> Iterator[Span]:
    for i, particle in enumerate(words):
        text, verb = particle.string, lemma.removeprefix(fold(particle[0]))
        if not (2 < len(verb) < len(lemma) - 1 and CLAUSE_END.match(text, particle.end())):
            continue
        for word in reversed(words[:i]):
            if re.search(r"[.!?;]\s", text[word.end() : particle.start()]):
                break
            if belongs(word[0], verb, language):
                yield word.span()
                break


def _in_same_case(spans: list[Span], context: str, lemma: str, language: str) -> list[Span]:
    """Capitals can tell two words apart: "US" from "us", and "Schloss" from "schloss"."""
    if lemma.isupper():
        alike = [(a, b) for a, b in spans if context[a:b].startswith(lemma)]
    elif language == "german" and lemma.istitle():
        alike = [(a, b) for a, b in spans if context[a].isupper()]
    else:
        alike = []
    return alike or spans
