"""From what a system computes to the columns that users get."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from lightning_app.metrics.cuts import ANY_LANGUAGE, Cuts, apply_cuts

PROBABILITIES = ["p1", "p2", "p3", "p4"]


def join_outputs(batches: Sequence[Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def read_out(outputs: Mapping[str, np.ndarray], languages: np.ndarray, cuts: Cuts) -> pd.DataFrame:
    """Return ``rating relatedness disagreement p1 p2 p3 p4``, as far as the outputs give them.

    Args:
        outputs: Any of ``probabilities`` [pairs, 4], ``cosine`` and ``disagreement``.
        languages: Each pair's language, which chooses the cuts for its cosine.
        cuts: By language.
    """
    columns: dict[str, np.ndarray] = {}
    if "probabilities" in outputs:
        probabilities = outputs["probabilities"]
        columns["rating"] = probabilities.argmax(axis=1) + 1
        columns["relatedness"] = np.clip(probabilities @ np.arange(1, 5, dtype=np.float32), 1, 4)
        columns |= dict(zip(PROBABILITIES, probabilities.T, strict=True))
    elif "cosine" in outputs:
        columns["rating"], columns["relatedness"] = _cut(outputs["cosine"], languages, cuts)
    if "disagreement" in outputs:
        columns["disagreement"] = outputs["disagreement"]
    order = ["rating", "relatedness", "disagreement", *PROBABILITIES]
    return pd.DataFrame({name: columns[name] for name in order if name in columns})


def _cut(cosine: np.ndarray, languages: np.ndarray, cuts: Cuts) -> tuple[np.ndarray, np.ndarray]:
    rating, relatedness = np.empty(len(cosine), dtype=int), np.empty_like(cosine)
    for language in np.unique(languages).tolist():
        rows = languages == language
        own = cuts.get(language, cuts[ANY_LANGUAGE])
        rating[rows] = apply_cuts(cosine[rows], own)
        # The cuts land halfway between ratings, so that relatedness rounds to the rating.
        knots = [min(-1, own[0]), *own, max(1, own[-1])]
        relatedness[rows] = np.interp(cosine[rows], knots, [1, 1.5, 2.5, 3.5, 4])
    return rating, relatedness
