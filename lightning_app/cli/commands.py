"""One function a command. Data is read before torch is imported, so its faults show at once."""

import logging
from argparse import Namespace
from dataclasses import asdict
from typing import TYPE_CHECKING

from lightning_app import atomic
from lightning_app.cli.printing import print_json, print_scores, print_statistics
from lightning_app.corpus.languages import language_name
from lightning_app.corpus.predictions import check_output, read_predictions, write_predictions
from lightning_app.corpus.read import inspect_corpus, read_corpus
from lightning_app.corpus.splits import with_splits
from lightning_app.corpus.statistics import totals
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.ensemble.settings import EnsembleSettings
from lightning_app.errors import WickitError
from lightning_app.inference.manifest import Manifest
from lightning_app.metrics.scores import official_scores

if TYPE_CHECKING:
    from lightning_app.inference.model import Model

log = logging.getLogger(__name__)


def check(args: Namespace) -> int:
    corpus = inspect_corpus(args.data, args.split)
    problems = sorted(set(corpus.problems))
    if args.json:
        print_json({**totals(corpus), "problems": [asdict(problem) for problem in problems]})
    else:
        print_statistics(corpus, problems)
    return int(any(problem.severity == "error" for problem in problems))


def score(args: Namespace) -> None:
    gold = read_corpus(args.data, args.split, args.task)
    scores = official_scores(gold.pairs, read_predictions(args.predictions, gold, args.task))
    if not scores:
        raise WickitError(f"{args.data[0]}: has no labels for what is predicted")
    if args.json:
        print_json(scores)
    else:
        print_scores(scores)


def judge(args: Namespace) -> None:
    corpus = read_corpus(args.data, args.split, args.task)
    check_output(args.out, args.task, corpus.files)
    tasks = Manifest.read(args.model).tasks
    if args.task and args.task not in tasks:
        raise WickitError(f"{args.model}: the model does not predict {args.task}")
    if args.language:
        corpus.pairs["language"] = language_name(args.language)
    from lightning_app.inference.model import Model

    write_predictions(Model.load(args.model).judge(corpus), args.out, args.task)
    log.info("Judged %d pairs: %s", len(corpus.pairs), args.out)


def embed(args: Namespace) -> None:
    corpus = read_corpus(args.data, args.split)
    encoder = _chosen_model(args).encoder
    from lightning_app.encoding.cache import cache_root
    from lightning_app.encoding.pairs import PairVectors

    log.info("%d uses are cached in %s", len(PairVectors(corpus, encoder).uses), cache_root())


def export(args: Namespace) -> None:
    corpus = with_splits(read_corpus(args.data, args.split))
    atomic.check_new_folder(args.out)
    _chosen_model(args).export(corpus, args.out)
    log.info("Exported %d pairs: %s", len(corpus.pairs), args.out)


def boost(args: Namespace) -> None:
    from lightning_app.cli.config import read_section
    from lightning_app.inference.boost import boost

    settings = read_section(EnsembleSettings, "ensemble", args.config, args.overrides)
    print_scores(boost(args.features, args.out, settings), "dev")
    print(f"Model: {args.out}")


def _chosen_model(args: Namespace) -> "Model":
    from lightning_app.cli.config import read_section

    if args.model and (args.config or args.overrides):
        raise WickitError("--model brings its own encoder settings, and takes no others")
    settings = read_section(EncoderSettings, "data.encoder", args.config, args.overrides)
    from lightning_app.inference.model import Model

    return Model.load(args.model) if args.model else Model.untrained(settings)
