"""What a network is given in a step."""

from typing import NamedTuple

from torch import Tensor


class Batch(NamedTuple):
    """Pairs, with each of their uses once. A missing label is NaN."""

    row: Tensor  # the pairs' places in their data set
    vectors: Tensor  # [uses, layers, width], or `encoding.states`
    sides: Tensor  # [2, pairs]: rows of `vectors`
    rating: Tensor
    disagreement: Tensor
    mean: Tensor  # of a pair's judgments
    language: Tensor  # numbered within the data set
    lemma: Tensor  # likewise, and a language's lemmas have consecutive numbers

    @property
    def e1(self) -> Tensor:
        return self.vectors[self.sides[0]]

    @property
    def e2(self) -> Tensor:
        return self.vectors[self.sides[1]]
