"""The three `stats` tables of a word usage graph release, with its titles and definitions."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from lightning_app.metrics import change
from lightning_app.metrics.agreement import ordinal_alpha, spearman_rho
from lightning_app.metrics.annotators import votes_alpha
from lightning_app.senses import graph
from lightning_app.senses.change import sense_change
from lightning_app.senses.result import Senses
from lightning_app.senses.word import WordSenses

MOST_COMPARED = 100  # pairs of annotators that get columns: those with the most in common
WORST_LOSS = 1.5  # of one edge


def cluster_stats(senses: Senses, word: WordSenses, judgments: pd.DataFrame) -> dict[str, Any]:
    """A row of ``stats.csv``, from the word's rows of `one_for_each_annotator`."""
    clusters, edges = senses.clusters(word), graph.edges_among(senses.edges, word.rows)
    edges = edges[(clusters[edges.use1] >= 0) & (clusters[edges.use2] >= 0)]
    ends = np.sort(clusters[edges[["use1", "use2"]].to_numpy()], axis=1)
    together, related = ends[:, 0] == ends[:, 1], edges.weight.to_numpy() >= 0
    conflicts = together != related
    loss = float(edges.weight[conflicts].abs().sum())
    sizes = np.bincount(clusters[clusters >= 0])
    compared = set(map(tuple, ends.tolist()))
    apart = [x for x in combinations(np.flatnonzero(sizes).tolist(), 2) if x not in compared]
    per_edge = judgments.groupby(["use1", "use2"]).size()
    fractions = per_edge.value_counts(normalize=True).sort_index()
    return {
        "loss": loss,
        "loss_normalized": loss / (WORST_LOSS * max(len(edges), 1)),
        "conflicts": int(conflicts.sum()),
        "conflicts_normalized": conflicts.sum() / max(len(edges), 1),
        "conflicts_between_clusters": int((conflicts & ~together).sum()),
        "conflicts_within_clusters": int((conflicts & together).sum()),
        "uncompared_cluster_combinations": len(apart),
        "uncompared_multi_cluster_combinations": sum(min(sizes[[a, b]]) > 1 for a, b in apart),
        "excluded_nodes": int((clusters < 0).sum()),
        "judgments_per_edge": per_edge.mean(),
        "edgeshares": ",".join(f"{count}={part:.2f}" for count, part in fractions.items()),
        "nodes": len(word.rows),
        "judgments_total": len(judgments),
    }


def grouping_stats(senses: Senses, word: WordSenses) -> list[dict[str, Any]]:
    """Its rows of ``stats_groupings.csv``: one for each two periods."""
    clusters, edges = senses.clusters(word), graph.edges_among(senses.edges, word.rows)
    period, names = senses.period.cat.codes.to_numpy()[word.rows], senses.period.cat.categories
    ends = np.sort(period[edges[["use1", "use2"]].to_numpy()], axis=1)
    counted = clusters >= 0
    rows = []
    for first, second in combinations(np.unique(period[counted & (period >= 0)]), 2):
        sides = {"": counted, "1": counted & (period == first), "2": counted & (period == second)}
        counts = {
            n: np.bincount(clusters[x], minlength=clusters.max() + 1) for n, x in sides.items()
        }
        row: dict[str, Any] = {"grouping": f"{names[first]}_{names[second]}", "nodes": len(period)}
        row |= {"nodes1": (period == first).sum(), "nodes2": (period == second).sum()}
        row |= {f"cluster_freq_dist{n}": str(x.tolist()) for n, x in counts.items()}
        for n, x in counts.items():
            row[f"cluster_prob_dist{n}"] = str([round(p, 3) for p in (x / x.sum()).tolist()])
        scores = sense_change(counts["1"], counts["2"])
        for name in ("change_binary", "change_binary_gain", "change_binary_loss", "change_graded"):
            row[name] = scores[name]
        if not senses.period.cat.ordered:
            row["change_binary_gain"] = row["change_binary_loss"] = np.nan
        for n in "12":
            row[f"k{n}"], row[f"n{n}"] = change.thresholds(int(counts[n].sum()))
        kinds = {"EARLIER": (first, first), "LATER": (second, second), "COMPARE": (first, second)}
        for name, periods in kinds.items():
            row[name] = edges.weight[(ends == periods).all(axis=1)].mean() + graph.NEUTRAL
        rows.append(row)
    return rows


def one_for_each_annotator(judgments: pd.DataFrame) -> pd.DataFrame:
    """``use1 use2 annotator judgment``, with the median of a person's ratings of a pair, or 0."""
    rated = judgments.judgment.where(judgments.judgment > 0)
    medians = rated.groupby([judgments.use1, judgments.use2, judgments.annotator]).median()
    return medians.fillna(0).reset_index()


def agreement_stats(judgments: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """``stats_agreement.csv``, from each lemma's rows of `one_for_each_annotator`."""
    everything = pd.concat(judgments.values())
    people = sorted(set(everything.annotator))
    couples = side_by_side(everything).couple.value_counts().index[:MOST_COMPARED].sort_values()
    parts = [("full", everything), *judgments.items()]
    return pd.DataFrame([{"data": name} | _agreement(x, people, couples) for name, x in parts])


def side_by_side(judgments: pd.DataFrame) -> pd.DataFrame:
    """``couple judgment1 judgment2``: a row for each pair and each two people who rated it."""
    rated = _rated(judgments)
    both = rated.merge(rated, on=["use1", "use2"], suffixes=("1", "2"))
    both = both[both.annotator1 < both.annotator2]
    return both.assign(couple=both.annotator1 + "," + both.annotator2)


def overall_alpha(judgments: pd.DataFrame) -> float:
    """Krippendorff's ordinal α over all annotators."""
    votes = _rated(judgments).groupby(["use1", "use2", "judgment"]).size().unstack(fill_value=0)
    return votes_alpha(votes.reindex(columns=[1.0, 2.0, 3.0, 4.0], fill_value=0).to_numpy())


def _rated(judgments: pd.DataFrame) -> pd.DataFrame:
    """A median between two ratings is no point on the scale, and the releases leave it out."""
    return judgments[judgments.judgment.isin([1, 2, 3, 4])]


def _agreement(judgments: pd.DataFrame, people: list[str], couples: pd.Index) -> dict[str, Any]:
    measures = {"kri": ordinal_alpha, "spr": spearman_rho, "ham": lambda a, b: np.mean(a == b)}
    groups = side_by_side(judgments).groupby("couple")
    overlap = groups.size()
    row = {
        "avg_judgment_no": judgments.groupby(["use1", "use2"]).size().mean(),
        "kri_full": overall_alpha(judgments),
    }
    for name, measure in measures.items():
        found = {couple: measure(x.judgment1, x.judgment2) for couple, x in groups}
        scores = pd.Series(found, dtype=float).dropna()
        if name != "kri":
            weights = overlap[scores.index] / overlap[scores.index].sum()
            row[f"{name}_mean_weighted"] = (scores * weights).sum(min_count=1)
            row[f"{name}_mean"] = scores.mean()
        row |= scores.reindex(couples).add_prefix(f"{name}_").to_dict()
    row |= overlap.reindex(couples, fill_value=0).add_prefix("overlap_").to_dict()
    by_person, by_value = judgments.annotator.value_counts(), judgments.judgment.value_counts()
    row |= {f"judgments_{name}": by_person.get(name, 0) for name in people}
    row["judgments_total"] = len(judgments)
    return row | {f"judgment_{n}": by_value.get(n, 0) for n in (1.0, 2.0, 3.0, 4.0, 0.0)}
