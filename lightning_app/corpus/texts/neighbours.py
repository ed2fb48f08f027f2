"""The words that stand next to each headword. Counting needs no encoder, so it sees many uses."""

import heapq
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from lightning_app.corpus.texts.concordance import Line

MOST_COUNTED = 1000  # uses of a word in a grouping


class Neighbours:
    """A sample of the uses is kept: those with the lowest hashes, so that a repeat counts once."""

    def __init__(self) -> None:
        # By lemma and grouping, then by the use's hash: the word before it and the word after it.
        self._seen: dict[tuple[str, str], dict[int, tuple[str, str]]] = defaultdict(dict)

    def noting(self, lines: Iterable[Line]) -> Iterator[Line]:
        """Pass the lines on, and note each one's neighbours."""
        for line in lines:
            start, end = map(int, line.span.split(":"))
            before = line.context[:start].rsplit(None, 1)[-1:]
            after = line.context[end:].split(None, 1)[:1]
            seen = self._seen[key := (line.lemma, line.grouping)]
            seen[zlib.crc32(line.context.encode(), start)] = _word(before), _word(after)
            if len(seen) > 2 * MOST_COUNTED:
                self._seen[key] = self._sample(key)
            yield line

    def counts(self, lemma: str, groupings: Sequence[str]) -> Iterator[np.ndarray]:
        """For the words before the lemma, and then for those after it: [groupings, words]."""
        samples = [self._sample((lemma, grouping)).values() for grouping in groupings]
        for side in (0, 1):
            found = [Counter(words[side] for words in sample) for sample in samples]
            words = sorted(set().union(*found))
            yield np.array([[counts[word] for word in words] for counts in found])

    def _sample(self, key: tuple[str, str]) -> dict[int, tuple[str, str]]:
        return dict(heapq.nsmallest(MOST_COUNTED, self._seen[key].items()))


def _word(found: list[str]) -> str:
    """It is empty at the edge of a sentence. Equal words share their memory."""
    return sys.intern("".join(found).lower())
