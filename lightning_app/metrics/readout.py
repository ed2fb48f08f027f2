"""From what a system computes to the columns that users get: rating, disagreement and the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lightning_app.corpus.languages import language_name
from lightning_app.metrics.curves import KNOTS, PROBABILITIES, Curves
from lightning_app.metrics.cuts import ANY_LANGUAGE, Cuts, apply_cuts

COLUMNS = ["rating", "relatedness", "disagreement", *PROBABILITIES]
# The cuts land halfway between ratings, so that relatedness rounds to the rating.
RELATEDNESS = [1, 1.5, 2.5, 3.5, 4]


@dataclass
class Readout:
    """What a similarity means: cuts that give the rating, and curves for the other columns.

    Both are by language. Those of `ANY_LANGUAGE` serve a language that has none.
    """

    cuts: Cuts = field(default_factory=dict)
    curves: dict[str, Curves] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # A stored model may have a language under the code that its data gave, such as "ja".
        self.cuts = {name and language_name(name): cuts for name, cuts in self.cuts.items()}
        self.curves = {name and language_name(name): each for name, each in self.curves.items()}

    def cuts_for(self, language: str) -> list[float]:
        return self.cuts.get(language, self.cuts[ANY_LANGUAGE])

    def curves_for(self, language: str) -> Curves:
        return self.curves.get(language, self.curves.get(ANY_LANGUAGE, {}))


def join_outputs(batches: Sequence[Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def read_out(
    outputs: Mapping[str, np.ndarray], languages: np.ndarray, readout: Readout
) -> pd.DataFrame:
    """Return ``rating relatedness disagreement p1 p2 p3 p4``, as far as the outputs give them.

    Args:
        outputs: Any of ``probabilities`` [pairs, 4], ``cosine`` and ``disagreement``.
        languages: Each pair's language, which chooses the cuts and curves for its cosine.
        readout: The cuts and curves. A column that another output gives is taken from that.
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
        rows = codes == code
        found = {
            name: np.interp(cosine[rows], KNOTS, curve)
            for name, curve in readout.curves_for(language).items()
        }
        if "p1" in found:
            total = sum(found[name] for name in PROBABILITIES)
            found |= {name: found[name] / total for name in PROBABILITIES}
        if readout.cuts:
            found["rating"] = apply_cuts(cosine[rows], readout.cuts_for(language))
            found["relatedness"] = np.interp(cosine[rows], anchors(readout, language), RELATEDNESS)
        for name, values in found.items():
            kind = int if name == "rating" else np.float32
            columns.setdefault(name, np.empty(len(cosine), kind))[rows] = values
    return columns
