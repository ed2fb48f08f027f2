"""The Funzac paper's Figure 1: how well the raw cosine separates the four ratings."""

import numpy as np
from matplotlib.figure import Figure

NAMES = {1: "1 unrelated", 2: "2 distantly related", 3: "3 closely related", 4: "4 identical"}


def cosine_densities(cosine: np.ndarray, rating: np.ndarray) -> Figure:
    """Draw the density of the cosine for each median rating, with its quartiles."""
    shown = [value for value in NAMES if (rating == value).any()]
    figure = Figure(figsize=(7, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.violinplot(
        [cosine[rating == value] for value in shown],
        shown,
        orientation="horizontal",
        widths=0.9,
        showextrema=False,
        quantiles=[[0.25, 0.5, 0.75]] * len(shown),
        points=2000,
        bw_method=0.03,  # the default follows the outliers, and blurs the peak
    )
    axes.set_yticks(shown, [f"{NAMES[v]}\n{(rating == v).sum():,} pairs" for v in shown])
    axes.set_xlim(np.quantile(cosine, 0.02), 1)  # the long tail would squeeze the rest
    axes.set_xlabel("cosine of the two vectors (lines: quartiles)")
    axes.set_ylabel("median rating")
    axes.spines[["top", "right"]].set_visible(False)
    return figure
