"""What the boosters are trained with."""

from dataclasses import dataclass, field

from lightning_app.corpus.tables import Task
from lightning_app.errors import WickitError


@dataclass
class EnsembleSettings:
    """CatBoost and XGBoost on a network's features. The defaults are the Funzac paper's.

    Args:
        tasks: The tasks that boosters predict, in place of the network's heads.
        iterations: Boosting rounds.
        learning_rate: Of both boosters.
        depth: Of a tree.
        column_share: The share of the features that XGBoost draws for each tree.
        bins: Histogram bins for each feature; fewer is faster. Null is each library's default.
        ogwic_weights: Of CatBoost's and of XGBoost's probabilities.
        diswic_weights: Of CatBoost's and of XGBoost's predictions.
        balanced: Whether to divide each rating's probability by its share of the train split.
        seed: For both boosters.
    """

    tasks: list[Task] = field(default_factory=list)
    iterations: int = 500
    learning_rate: float = 0.05
    depth: int = 6
    column_share: float = 0.8
    bins: int | None = None
    ogwic_weights: tuple[float, float] = (0.4, 0.3)
    diswic_weights: tuple[float, float] = (0.4, 0.6)
    balanced: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        valid = {
            "iterations": self.iterations >= 1,
            "learning_rate": 0 < self.learning_rate <= 1,
            "depth": 1 <= self.depth <= 16,
            "column_share": 0 < self.column_share <= 1,
            "bins": self.bins is None or 2 <= self.bins <= 65535,
            "ogwic_weights": min(self.ogwic_weights) >= 0 < sum(self.ogwic_weights),
            "diswic_weights": min(self.diswic_weights) >= 0 < sum(self.diswic_weights),
        }
        for name, in_range in valid.items():
            if not in_range:
                raise WickitError(f"ensemble.{name} cannot be {getattr(self, name)}")

    def weights(self, task: Task) -> dict[str, float]:
        """By library, leaving out one that has no weight and so need not be trained."""
        weights = self.ogwic_weights if task == "ogwic" else self.diswic_weights
        return {name: w for name, w in zip(("catboost", "xgboost"), weights, strict=True) if w}
