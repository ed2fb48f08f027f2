"""From what a system computes to the columns that users get."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from lightning_app.metrics.curves import KNOTS, PROBABILITIES, Readout
from lightning_app.metrics.cuts import apply_cuts

COLUMNS = ["rating", "relatedness", "disagreement", *PROBABILITIES]
# The cuts land halfway between ratings, so that relatedness rounds to the rating.
RELATEDNESS = [1, 1.5, 2.5, 3.5, 4]


def join_outputs(batches: Sequence[Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def read_out(
    outputs: Mapping[str, np.ndarray], languages: np.ndarray, readout: Readout
) -> pd.DataFrame:
    """Return ``rating relatedness disagreement p1 p2 p3 p4``, as far as the outputs give them.

    Args:
        outputs: Any of ``probabilities`` [pairs, 4], ``cosine`` and ``disagreement``.
        languages: Each pair's language, which chooses the cuts and curves for its cosine.
        readout: Those. The other outputs go before them.
    """
    columns = _from_cosine(outputs["cosine"], languages, readout) if "cosine" in outputs else {}
    if "probabilities" in outputs:
        probabilities = outputs["probabilities"]
        columns["rating"] = probabilities.argmax(axis=1) + 1
        columns["relatedness"] = np.clip(probabilities @ np.arange(1, 5, dtype=np.float32), 1, 4)
        columns |= dict(zip(PROBABILITIES, probabilities.T, strict=True))
    if "disagreement" in outputs:
        columns["disagreement"] = outputs["disagreement"]
    return pd.DataFrame({name: columns[name] for name in COLUMNS if name in columns})


def anchors(readout: Readout, language: str) -> list[float]:
    """The cosines at which relatedness takes the values of `RELATEDNESS`."""
    cuts = readout.cuts_for(language)
    # A learned metric puts unrelated uses at right angles; a raw cosine may be anything.
    return [min(0 if readout.curves_for(language) else -1, cuts[0] - 0.1), *cuts, max(1, cuts[-1])]


def _from_cosine(
    cosine: np.ndarray, languages: np.ndarray, readout: Readout
) -> dict[str, np.ndarray]:
    columns: dict[str, np.ndarray] = {}
    codes, names = pd.factorize(languages)
    for code, language in enumerate(names):
        own = cosine[rows := codes == code]
        found = {
            name: np.interp(own, KNOTS, curve)
            for name, curve in readout.curves_for(language).items()
        }
        if "p1" in found:
            total = sum(found[name] for name in PROBABILITIES)
            found |= {name: found[name] / total for name in PROBABILITIES}
        if readout.cuts:
            found["rating"] = apply_cuts(own, readout.cuts_for(language))
            found["relatedness"] = np.interp(own, anchors(readout, language), RELATEDNESS)
        for name, values in found.items():
            kind = int if name == "rating" else np.float32
            columns.setdefault(name, np.empty(len(cosine), kind))[rows] = values
    return columns
