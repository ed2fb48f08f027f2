"""`fit`: from a job to a model folder, once or for each fold."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from lightning_app.corpus.predictions import write_predictions
from lightning_app.corpus.splits import lemma_folds
from lightning_app.corpus.tables import Corpus
from lightning_app.encoding.devices import rank_and_world_size
from lightning_app.encoding.encoder import Encoder
from lightning_app.errors import WickitError
from lightning_app.inference.model import Model
from lightning_app.metrics.scores import Scores, official_scores
from lightning_app.report import dashboard
from lightning_app.resources import SAMPLE
from lightning_app.runs.finish import save_trained
from lightning_app.runs.job import Job
from lightning_app.training.checkpoints import read_checkpoint
from lightning_app.training.datamodule import PairDataModule
from lightning_app.training.module import PairModule
from lightning_app.wording import counted

# The shipped models learned from thousands of words. With few, a metric learns just those.
FEW_LEMMAS = 100
MARKER = "updates.marker"
log = logging.getLogger(__name__)


@dataclass
class Run:
    """What `fit` ends in.

    Attributes:
        model: None after cross-validation, where each fold has its own.
        predictions: For the dev split, or for every fold's held-out pairs.
        scores: Of those predictions.
    """

    folder: Path
    model: Model | None
    predictions: pd.DataFrame
    scores: Scores


def fit_model(job: Job) -> Run | None:
    """Train, and write the model folder and its dev predictions. Other ranks return nothing."""
    _train(job)
    if not job.trainer.is_global_zero:
        return None
    original = Model.load(job.config.init) if job.config.init else None
    dev, cache = job.data.part("dev"), job.data.cache
    model = save_trained(job.module, job.data, job.folder, job.config.ensemble, original)
    run = _judged(model, dev, job)
    if original and original.manifest.tasks >= model.manifest.tasks:
        original.encoder = Encoder(original.manifest.encoder, job.data.encoder.device)
        run = _better_of(run, _judged(original, dev, job), job.config.init)
    write_predictions(run.predictions, job.predictions)
    if job.wandb and run.model:
        with dashboard.finishing(job.wandb):
            cosine = run.model.cosines(dev, cache)
            dashboard.log_predictions(job.wandb, dev, run.predictions, cosine, job.config.wandb)
            dashboard.log_model(job.wandb, job.folder / "model", run.scores)
    if job.data.paths == [str(SAMPLE)]:
        log.info("The sample is model-labelled, and too small to measure anything.")
    return run


def cross_validate(
    corpus: Corpus, folds: int, folder: Path, new_job: Callable[[Corpus, Path], Job]
) -> Run | None:
    """Predict each fold of the lemmas by a run on the others. A test split is left alone.

    Each run holds out its own dev lemmas, so that a fold has no say in the choice of its epoch.
    """
    corpus = corpus.select(corpus.pairs.split != "test")
    fold_of_pair, tables = lemma_folds(corpus.pairs, folds), []
    for fold in range(folds):
        log.info("Fold %d of %d", fold + 1, folds)
        pairs = corpus.pairs.assign(split=np.where(fold_of_pair == fold, "test", ""))
        job = new_job(replace(corpus, pairs=pairs), folder / f"fold_{fold + 1}")
        if (run := fit_model(job)) and run.model:
            table = run.model.judge(corpus.select(fold_of_pair == fold), cache=job.data.cache)
            tables.append(table.set_axis(np.flatnonzero(fold_of_pair == fold)))
    if not tables:
        return None
    predictions = pd.concat(tables).sort_index()
    write_predictions(predictions, folder / "predictions.tsv")
    return Run(folder, None, predictions, official_scores(corpus.pairs, predictions))


def start_from(name: str, module: PairModule, data: PairDataModule) -> None:
    """Give the module the weights of a finished model."""
    original, encoder = Model.load(name), Encoder(data.settings, torch.device("cpu"))
    weights = original.network.state_dict()
    if MARKER not in module.network.state_dict():  # as with `--model.marker false`
        weights.pop(MARKER, None)
    try:
        encoder.source.verify(original.manifest.fingerprints)
        if encoder.layers != Encoder(original.manifest.encoder, encoder.device).layers:
            raise WickitError("it reads other layers")
        module.network.load_state_dict(weights)
    except (RuntimeError, WickitError) as error:
        raise WickitError(
            f"--init {name} has another encoder or network than these settings; "
            "without a preset, its own are taken"
        ) from error
    module.trained = True


def _train(job: Job) -> None:
    network, data = job.module.network, job.data
    if network.learns:
        _warn_of_few_lemmas(job)
        job.run("fit")
        job.module.solve()  # a resumed run may have had no step left
        if job.trainer.is_global_zero and job.best.path.is_file():
            best = read_checkpoint(job.best.path)
            job.module.on_load_checkpoint(best)
            job.module.load_state_dict(best["state_dict"])
            log.info("Keeping epoch %d, the best on dev", best["epoch"] + 1)
    elif network.tasks:
        job.run("validate", ckpt_path=None, verbose=False)  # which solves it first
        job.module.solve()  # if validation is turned off
        for name in ("best", "last") if job.trainer.checkpoint_callbacks else ():
            job.trainer.save_checkpoint(job.best.path.with_stem(name), weights_only=False)
    elif data.cache:  # Lightning starts no processes for boosters alone
        devices = 1 if rank_and_world_size()[1] > 1 else job.trainer.num_devices
        frozen = Model.of(Encoder(data.settings, data.encoder.device), network)
        for part in (data.part("train"), data.part("dev")):
            frozen.embed(part.paired_uses()[0], devices)


def _warn_of_few_lemmas(job: Job) -> None:
    has_more = job.config.init or job.config.ckpt_path or job.data.objectives[0].needs_metric
    if job.module.network.is_metric and not has_more and job.trainer.is_global_zero:
        lemmas = job.data.part("train").pairs.groupby(["language", "lemma"]).ngroups
        if lemmas < FEW_LEMMAS:
            log.warning(
                "Warning: the plain encoder learns little from %s. In place of the preset, "
                "`--init fast` or `--init accurate` starts from a finished model.",
                counted(lemmas, "lemma"),
            )


def _judged(model: Model, dev: Corpus, job: Job) -> Run:
    table = model.judge(dev, cache=job.data.cache)
    return Run(job.folder, model, table, official_scores(dev.pairs, table))


def _better_of(tuned: Run, original: Run, name: str) -> Run:
    """Fine-tuning on little data can do harm. The run's model is then the one it started from."""
    after, before = (
        np.nan_to_num([run.scores[measure]["average"] for measure in tuned.scores]).mean()
        for run in (tuned, original)
    )
    log.info("The dev score is %.3f after training, and %.3f for %s.", after, before, name)
    if after > before or not original.model:
        return tuned
    (tuned.folder / "model").rename(tuned.folder / "tuned")
    original.model.save(tuned.folder / "model")
    log.info("Keeping %s as it was. The tuned model is %s", name, tuned.folder / "tuned")
    return original
