"""A model's cuts and curves, adapted to a study's judgments."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from lightning_app.corpus.labels import SCALE, count_votes, is_rated, vote_shares
from lightning_app.corpus.read import Data, as_corpus
from lightning_app.corpus.tables import Corpus
from lightning_app.errors import WickitError
from lightning_app.inference.model import Model
from lightning_app.metrics.curves import PROBABILITIES
from lightning_app.metrics.readout import Readout, read_out
from lightning_app.metrics.readout_fit import adapt_readout
from lightning_app.metrics.scores import official_scores
from lightning_app.wording import counted

FOLDS = 5
FEWEST_PAIRS = 30
# The curves that are replaced if a score gains. α decides on the cuts.
CURVES_OF = {"alpha": [], "rho": ["disagreement"], "log likelihood": PROBABILITIES}
log = logging.getLogger(__name__)


@dataclass
class Calibration:
    """The calibrated model, and a table of how it scores on pairs that were held out.

    The table's columns are ``language score before after kept``.
    """

    model: Model
    scores: pd.DataFrame


def calibrate(
    data: Data | Corpus, model: Model | str | Path | None = None, language: str | None = None
) -> Calibration:
    """Refit a model's cuts and curves. Each is kept as it was unless it gains when held out.

    A test split is left alone, so that it can still score the result.
    """
    corpus = as_corpus(data, language)
    rated, test = is_rated(corpus), (corpus.pairs.split == "test").to_numpy()
    corpus = corpus.select(rated & ~test)
    if len(corpus.pairs) < FEWEST_PAIRS:
        judged = counted(len(corpus.pairs), "judged pair")
        judged += " outside its test split" if test.any() else ""
        raise WickitError(f"{corpus.name}: has {judged}, and it takes {FEWEST_PAIRS}")
    original = Model.given(model, corpus.language)
    old = original.manifest.readout
    if not old.cuts or original.manifest.boosters:
        raise WickitError("calibrating takes a model that cuts a cosine, as the shipped ones do")
    if (rated & test).any():
        log.info("The test split (%s) is left alone.", counted(int((rated & test).sum()), "pair"))
    # Studies often judge a pair once, and that judgment is then the best rating there is.
    votes = count_votes(corpus.judgments, len(corpus.pairs))
    rating = corpus.pairs.rating.mask(votes.sum(axis=1) == 1, votes[:, 1:] @ SCALE)
    corpus = replace(corpus, pairs=corpus.pairs.assign(rating=rating))
    cosine = original.outputs(corpus)["cosine"]

    readout, rows = Readout(dict(old.cuts), dict(old.curves)), []
    for name in corpus.pairs.language.unique():
        in_language = (corpus.pairs.language == name).to_numpy()
        part, part_cosine = corpus.select(in_language), cosine[in_language]
        if len(part.pairs) < FOLDS:
            continue
        languages = part.pairs.language.to_numpy()
        before = _scores(part, read_out({"cosine": part_cosine}, languages, old))
        after = _scores(part, _held_out(part, part_cosine, old))
        new = adapt_readout(part, part_cosine, old)
        for score, value in before.items():
            if gains := after[score] > value:
                if score == "alpha":
                    readout.cuts[name] = new.cuts_for(name)
                changed = {column: new.curves[name][column] for column in CURVES_OF[score]}
                readout.curves[name] = readout.curves_for(name) | changed
            rows.append((name, score, value, after[score], "calibrated" if gains else "original"))
    trained_on = original.manifest.trained_on | {"calibration": corpus.describe()}
    manifest = replace(original.manifest, readout=readout, trained_on=trained_on)
    scores = pd.DataFrame(rows, columns=["language", "score", "before", "after", "kept"])
    return Calibration(Model(manifest, original.network, original.folder), scores)


def _held_out(corpus: Corpus, cosine: np.ndarray, start: Readout) -> pd.DataFrame:
    """Predict each fold from the others. Folds are lemmas if there are enough, and else pairs."""
    groups = corpus.pairs.groupby("lemma").ngroup().to_numpy()
    if groups.max() + 1 < FOLDS:
        groups = np.arange(len(groups))
    folds = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % FOLDS
    parts = []
    for out in (folds == fold for fold in range(FOLDS)):
        readout = adapt_readout(corpus.select(~out), cosine[~out], start)
        predicted = read_out(
            {"cosine": cosine[out]}, corpus.pairs.language.to_numpy()[out], readout
        )
        parts.append(predicted.set_axis(np.flatnonzero(out)))
    return pd.concat(parts).sort_index()


def _scores(corpus: Corpus, predicted: pd.DataFrame) -> dict[str, float]:
    official = official_scores(corpus.pairs, predicted)
    scores = {name: by_language["average"] for name, by_language in official.items()}
    if "p1" in predicted:
        likelihoods = vote_shares(corpus) * np.log(predicted[PROBABILITIES].to_numpy())
        scores["log likelihood"] = float(likelihoods.sum(axis=1).mean())
    return scores
