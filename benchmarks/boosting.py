"""Time `boost` beside plain CatBoost and XGBoost with the paper's settings, and score both on dev.

python -m benchmarks.boosting data/raw/comedi --pairs 8000

The features are f_e of so many random DisWiC train pairs, from a short window, as that is quick to
encode. Exporting them is not timed.
"""

import argparse
import tempfile
import time
from pathlib import Path

import catboost
import numpy as np
import pandas as pd
import xgboost

from lightning_app import Model, read_corpus
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.ensemble.features import ExportedFeatures
from lightning_app.ensemble.settings import EnsembleSettings
from lightning_app.inference.boost import boost
from lightning_app.metrics.scores import Scores, official_scores
from lightning_app.runs.sections import read_section


def plain(exported: ExportedFeatures) -> Scores:
    train, dev = (exported.pairs[exported.pairs.split == split] for split in ("train", "dev"))
    x, y, asked = exported.features[train.index], train.disagreement, exported.features[dev.index]
    paper = {"learning_rate": 0.05, "max_depth": 6}
    cat = catboost.CatBoostRegressor(500, **paper, silent=True, allow_writing_files=False).fit(x, y)
    xgb = xgboost.train(paper | {"colsample_bytree": 0.8}, xgboost.QuantileDMatrix(x, y), 500)
    predicted = 0.4 * cat.predict(asked) + 0.6 * xgb.inplace_predict(asked)
    return official_scores(dev, pd.DataFrame({"disagreement": predicted}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pairs", type=int, default=8000)
    args, flags = parser.parse_known_args()
    corpus = read_corpus(args.data, task="diswic")
    train = corpus.pairs.index[corpus.pairs.split == "train"]
    drawn = np.random.default_rng(0).choice(train, min(args.pairs, len(train)), replace=False)
    corpus = corpus.select(corpus.pairs.index.isin(drawn) | (corpus.pairs.split == "dev"))
    settings = read_section(EnsembleSettings, "ensemble", ["ensemble-diswic"], flags)
    with tempfile.TemporaryDirectory() as folder:
        frozen = Model.untrained(EncoderSettings(window=40, precision="fastest"))
        frozen.export(corpus, features := Path(folder, "features"))
        for name, work in {
            "boost": lambda: boost(features, Path(folder, "model"), settings),
            "the libraries' defaults": lambda: plain(ExportedFeatures(features)),
        }.items():
            start = time.perf_counter()
            rho = work()["rho"]["average"]
            print(f"{name}: {time.perf_counter() - start:.0f} s, dev ρ {rho:.4f}", flush=True)


if __name__ == "__main__":
    main()
