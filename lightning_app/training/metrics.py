"""α and ρ as torchmetrics metrics."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from lightning_app.metrics.agreement import ordinal_alpha, spearman_rho
from lightning_app.metrics.scores import Measure, by_language


class ByLanguage(Metric):
    """A measure for each language of a data set, and their average.

    Neither measure is a mean over batches, and a distributed sampler repeats rows to fill its
    last batch. So predictions are kept with their row, gathered, and scored once each.

    Args:
        gold: The whole set's labels, NaN where missing.
        languages: The whole set's languages.
    """

    higher_is_better = True
    full_state_update = False
    measure: Measure
    rows: list[Tensor]
    predicted: list[Tensor]

    def __init__(self, gold: np.ndarray, languages: np.ndarray, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.gold, self.languages = gold, languages
        self.add_state("rows", [], dist_reduce_fx="cat")
        self.add_state("predicted", [], dist_reduce_fx="cat")

    def update(self, predicted: Tensor, rows: Tensor) -> None:
        self.rows.append(rows)
        self.predicted.append(predicted.detach().float())

    def compute(self) -> dict[str, Tensor]:
        rows, first = np.unique(dim_zero_cat(self.rows).cpu().numpy(), return_index=True)
        predicted = dim_zero_cat(self.predicted).cpu().numpy()[first]
        scores = by_language(self.measure, self.gold[rows], predicted, self.languages[rows])
        return {name: torch.tensor(score, dtype=torch.float64) for name, score in scores.items()}


class OrdinalAlpha(ByLanguage):
    """Krippendorff's ordinal α of ratings."""

    measure = staticmethod(ordinal_alpha)


class SpearmanRho(ByLanguage):
    """Spearman's ρ. That of torchmetrics gives 0 on constants and overflows on many ties."""

    measure = staticmethod(spearman_rho)
