"""Uses that are linked by many pairs. Encoding costs by the use, and learning goes by the pair."""

import numpy as np

from lightning_app.corpus.tables import Corpus


def linked_order(sides: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Choose up to `count` of the uses in these pairs, each the best linked to those before it."""
    uses, sides = np.unique(sides, return_inverse=True)
    sides = sides.reshape(-1, 2)
    links = random.random(len(uses))  # the fraction settles ties
    chosen = []
    for _ in range(min(count, len(uses))):
        use = int(links.argmax())
        chosen.append(use)
        links[use] = -np.inf
        links[sides[:, ::-1][sides == use]] += 1
    return uses[chosen]


def thinned(corpus: Corpus, uses_per_lemma: int) -> Corpus:
    """Keep the pairs among so many linked uses of each lemma. A higher limit keeps those too."""
    sides = corpus.pairs[["use1", "use2"]].to_numpy()
    kept = np.zeros(len(corpus.uses), dtype=bool)
    for rows in corpus.pairs.groupby(["language", "lemma"]).indices.values():
        kept[linked_order(sides[rows], uses_per_lemma, np.random.default_rng(0))] = True
    return corpus.select(kept[sides].all(axis=1))
