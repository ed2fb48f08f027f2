"""Cuts and curves from rated pairs. The similarity must not have learned from their lemmas."""

import numpy as np
import pandas as pd

from lightning_app.corpus.labels import vote_shares
from lightning_app.corpus.tables import Corpus
from lightning_app.metrics.curves import PROBABILITIES, Curves, fit_curve
from lightning_app.metrics.cuts import ANY_LANGUAGE, search_cuts
from lightning_app.metrics.readout import Readout

# With so many lemmas, a language's own pairs weigh as much as those of all languages together.
# Lemmas count and not pairs, as one word's pairs err together.
PRIOR_LEMMAS = 10
# With so many pairs, a study's own fit weighs as much as the one that it starts from.
PRIOR_PAIRS = 100
KINDS = 5  # of pair: without an agreed rating, and rated 1 to 4

Shares = dict[str, np.ndarray]  # by language, the share of each kind of pair


def rating_shares(pairs: pd.DataFrame) -> Shares:
    return {
        str(language): np.bincount(_kinds(rows), minlength=KINDS) / len(rows)
        for language, rows in pairs.groupby("language")
    }


def fit_readout(corpus: Corpus, similarity: np.ndarray, shares: Shares | None = None) -> Readout:
    """Fit all languages together, and each with the others' help.

    Args:
        corpus: The pairs.
        similarity: Of each pair.
        shares: How common each rating is in each language, from any lemmas. A few lemmas tell that
            badly, so their pairs are weighted to match. By default it is the pairs' own.
    """
    pairs, targets = corpus.pairs, _targets(corpus)
    shares, kinds = rating_shares(pairs) | (shares or {}), _kinds(pairs)
    languages = pairs.language.unique()
    even = 1 / pairs.groupby("language").language.transform("size").to_numpy()
    cuts, curves = _fit(similarity, targets, even)
    readout = Readout({ANY_LANGUAGE: cuts} if cuts else {}, {ANY_LANGUAGE: curves})
    for language in languages:
        own = (pairs.language == language).to_numpy()
        borrowed = PRIOR_LEMMAS / (PRIOR_LEMMAS + pairs.lemma[own].nunique())
        weights = even * ((1 - borrowed) * own + borrowed / len(languages))
        weights *= shares[language][kinds] / np.bincount(kinds, weights)[kinds]
        cuts, own_curves = _fit(similarity, targets, weights)
        readout.cuts |= {language: cuts} if cuts else {}
        readout.curves[language] = curves | own_curves
    return readout


def adapt_readout(corpus: Corpus, similarity: np.ndarray, start: Readout) -> Readout:
    """Fit each language on its own pairs alone, drawn towards `start`."""
    targets, readout = _targets(corpus), Readout(dict(start.cuts), dict(start.curves))
    for language in corpus.pairs.language.unique():
        rows = (corpus.pairs.language == language).to_numpy()
        cuts, curves = _fit(similarity, targets, rows.astype(float))
        if cuts:
            readout.cuts[language] = _blend(start.cuts_for(language), cuts, targets["rating"][rows])
        readout.curves[language] = {
            name: _blend(old, curves.get(name, old), targets[name][rows])
            for name, old in start.curves_for(language).items()
        }
    return readout


def _kinds(pairs: pd.DataFrame) -> np.ndarray:
    return pairs.rating.fillna(0).to_numpy(int)


def _targets(corpus: Corpus) -> dict[str, np.ndarray]:
    targets = dict(zip(PROBABILITIES, vote_shares(corpus).T, strict=True))
    return targets | {name: corpus.pairs[name].to_numpy() for name in ("disagreement", "rating")}


def _fit(
    similarity: np.ndarray, targets: dict[str, np.ndarray], weights: np.ndarray
) -> tuple[list[float], Curves]:
    cuts: list[float] = []
    curves = {}
    for name, values in targets.items():
        if (known := ~np.isnan(values) & (weights > 0)).any():
            if name == "rating":
                cuts = search_cuts(similarity[known], values[known], weights[known])
            else:
                curves[name] = fit_curve(name, similarity[known], values[known], weights[known])
    return cuts, curves


def _blend(old: list[float], new: list[float], labels: np.ndarray) -> list[float]:
    """A mean in which the new values weigh as many as the labels that they were fitted on."""
    weights = [PRIOR_PAIRS, int(np.isfinite(labels).sum())]
    return list(np.average(np.array([old, new]), axis=0, weights=weights).round(6).tolist())
