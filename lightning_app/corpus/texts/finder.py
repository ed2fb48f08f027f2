"""Where many headwords stand in a sentence. Each distinct word is looked up only once."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate, compress

from lightning_app.corpus.targets import SEPARABLE, find_forms
from lightning_app.corpus.words.dictionary import UNSPACED, WORD, is_known
from lightning_app.corpus.words.lemmas import spellings
from lightning_app.corpus.words.morphology import (
    english_forms,
    fold,
    is_form,
    likely_lemmas,
    listed_lemmas,
)

Hit = tuple[str, int, int]  # the headword, and its span
# In one token: each headword, the word that must be in the sentence as well, and the span.
Matches = tuple[tuple[str, str, int, int], ...]
REMEMBERED = 2**18  # distinct words


class _Remembered(dict[str, Matches]):
    """A function's results. Each token is looked up here, and `lru_cache` takes twice as long."""

    def __init__(self, function: Callable[[str], Matches]) -> None:
        self.function = function

    def __missing__(self, token: str) -> Matches:
        if len(self) == REMEMBERED:
            self.clear()
        self[token] = self.function(token)
        return self[token]


class Finder:
    """Finds every form that can be a headword's. No tagger tells "rose" from "rose"."""

    def __init__(self, headwords: Sequence[str], language: str) -> None:
        self.language = language
        self.unspaced: list[tuple[str, re.Pattern[str]]] = []
        # By the lemma that starts it: the headword, and the word that must be there as well.
        self.starts: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for headword in headwords:
            word = spellings(headword)[0]
            parts = [fold(part) for part in WORD.findall(word)]
            if UNSPACED.search(word) or not parts:
                self.unspaced.append((headword, re.compile(re.escape(word))))
                continue
            self.starts[parts[0]].append((headword, parts[-1] if parts[1:] else ""))
            if language in SEPARABLE and word.islower() and not parts[1:]:
                for cut in range(2, len(word) - 3):
                    if is_known(word[:cut], language) and is_known(word[cut:], language):
                        self.starts[fold(word[cut:])].append((headword, fold(word[:cut])))
        self._started_by = lru_cache(REMEMBERED)(self._look_up)
        self._in_token = _Remembered(self._search_token).__getitem__
        # An English form that is not listed starts as its lemma does, so few need looking up.
        self._stems = tuple(lemma[: max(len(lemma) - 2, 1)] for lemma in self.starts)
        self._listed = set().union(
            *map(english_forms, self.starts if language == "english" else [])
        )

    def __call__(self, sentence: str) -> list[Hit]:
        hits: list[Hit] = []
        phrases: dict[tuple[str, str], None] = {}
        # Only the tokens with a headword in them reach the loop, which is the slow part.
        tokens = sentence.split(" ")
        found = list(map(self._in_token, tokens))
        for spaces, letters in compress(enumerate(accumulate(map(len, tokens), initial=0)), found):
            for headword, other_part, start, end in found[spaces]:
                if other_part:
                    phrases[headword, other_part] = None
                else:
                    hits.append((headword, spaces + letters + start, spaces + letters + end))
        if phrases:
            present = set().union(*map(self._lemmas, WORD.findall(sentence)))
            for headword in dict.fromkeys(name for name, part in phrases if part in present):
                hits += [(headword, *x) for x in find_forms(sentence, headword, self.language)]
        for headword, pattern in self.unspaced:
            hits += [(headword, *match.span()) for match in pattern.finditer(sentence)]
        return list(dict.fromkeys(hits))

    def _search_token(self, token: str) -> Matches:
        words = WORD.finditer(token)
        return tuple(
            (*entry, *word.span()) for word in words for entry in self._started_by(word[0])
        )

    def _lemmas(self, word: str) -> frozenset[str]:
        return likely_lemmas(word, self.language) | listed_lemmas(word, self.language)

    def _look_up(self, word: str) -> tuple[tuple[str, str], ...]:
        folded = fold(word)
        if self.language == "english" and not (
            folded.startswith(self._stems) or folded in self._listed
        ):
            return ()
        lemmas = set(self._lemmas(word) & self.starts.keys())
        if self.language != "english":  # whose list of forms has no gaps to fill by analogy
            alike = (lemma for lemma in self.starts if lemma[:1] == folded[:1])
            lemmas.update(lemma for lemma in alike if is_form(word, lemma, self.language))
        entries = (entry for lemma in sorted(lemmas) for entry in self.starts[lemma])
        return tuple(entry for entry in entries if self._in_its_case(word, entry[0]))

    def _in_its_case(self, word: str, headword: str) -> bool:
        """Capitals tell "US" from "us", and German "Schloss" from "schloss"."""
        name = spellings(headword)[0]
        if name.isupper() and len(name) <= 3:  # a longer one is likelier a dictionary's style
            return word[: len(name)].isupper()
        return not (self.language == "german" and name.istitle() and word[0].islower())
