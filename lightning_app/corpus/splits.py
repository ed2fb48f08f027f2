"""Training and dev sets that share no lemma."""

import logging
from dataclasses import replace

import numpy as np

from lightning_app.corpus.tables import Corpus

DEV_SHARE = 0.15
log = logging.getLogger(__name__)


def with_splits(corpus: Corpus, seed: int = 0) -> Corpus:
    """Train on pairs that name no split. Without a dev split, hold out lemmas of each language."""
    pairs = corpus.pairs.assign(split=corpus.pairs.split.replace("", "train"))
    if not (pairs.split == "dev").any():
        random = np.random.default_rng(seed)
        for _, rows in pairs[pairs.split == "train"].groupby("language"):
            lemmas = sorted(set(rows.lemma))
            count = min(max(1, round(DEV_SHARE * len(lemmas))), len(lemmas) - 1)
            held_out = rows.lemma.isin(random.permutation(lemmas)[:count])
            pairs.loc[rows.index[held_out], "split"] = "dev"
        if held := (pairs.split == "dev").sum():
            log.info("The data has no dev split, so whole lemmas (%d pairs) are held out.", held)
    return replace(corpus, pairs=pairs)
