"""One function a command. Data is read before torch is imported, so its faults show at once."""

import logging
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from lightning_app import atomic, outputs
from lightning_app.cli.printing import (
    print_accuracy,
    print_check,
    print_evaluation,
    print_json,
    print_progress,
    print_rows,
    print_scores,
    print_sense_scores,
)
from lightning_app.corpus.formats import axolotl
from lightning_app.corpus.formats.dictionary import read_dictionary
from lightning_app.corpus.keys import read_key, read_splits
from lightning_app.corpus.labels import warn_if_all_agreed
from lightning_app.corpus.pairing import pair_uses, sample_uses, with_pairs
from lightning_app.corpus.periods import date_problems
from lightning_app.corpus.predictions import (
    check_output,
    write_judgments,
    write_predictions,
)
from lightning_app.corpus.read import inspect_corpus, read_corpus
from lightning_app.corpus.scored import read_scored
from lightning_app.corpus.splits import with_splits
from lightning_app.corpus.statistics import totals
from lightning_app.corpus.tables import Corpus
from lightning_app.corpus.texts import concordance as texts
from lightning_app.encoding.folder import cache_contents, cache_root, clear_cache
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.ensemble.settings import EnsembleSettings
from lightning_app.errors import WickitError
from lightning_app.inference.manifest import Manifest
from lightning_app.metrics.accuracy import accuracy, decide, scored_split
from lightning_app.metrics.dictionary import dictionary_scores
from lightning_app.metrics.scores import all_scores
from lightning_app.metrics.senses import sense_scores
from lightning_app.resources import default_model, find_model
from lightning_app.wording import counted

if TYPE_CHECKING:
    from lightning_app.inference.model import Model

log = logging.getLogger(__name__)


def check(args: Namespace) -> int:
    corpus = inspect_corpus(
        args.data, args.split, None, args.language, lemma=args.lemma, columns=args.columns
    )
    problems = sorted({*corpus.problems, *date_problems(corpus.uses)})
    problems = [problem for problem in problems if problem.severity != "consequence"]
    if args.json:
        print_json({**totals(corpus), "problems": [asdict(problem) for problem in problems]})
    else:
        print_check(corpus, problems)
    return int(any(problem.severity == "error" for problem in problems))


def score(args: Namespace) -> None:
    gold = _with_dev(_read(args, args.predictions), args)
    gold, predicted = read_scored(args.predictions, gold, args.task)
    if args.split and not (gold.pairs.split == args.split).any():
        raise WickitError(f"{args.predictions}: has no predictions for the {args.split} split")
    if not (scores := all_scores(gold.pairs, predicted)):
        raise WickitError(f"{gold.name}: has no labels for what is predicted")
    if "rho" in scores:
        warn_if_all_agreed(gold.pairs)
    if args.json:
        print_json(scores)
    else:
        print_evaluation(gold, predicted, scores)


def score_senses(args: Namespace) -> None:
    if axolotl.is_gold_table(args.gold):
        _score_tagged(args)
        return
    gold, key = read_key(args.gold).first, read_key(args.key)
    splits = read_splits(args.splits) if args.splits else {}
    names = [(lemma, instance) for lemma, senses in gold.items() for instance in senses]
    missing = sum(instance not in key.first.get(lemma, {}) for lemma, instance in names)
    if missing == len(names):
        raise WickitError(f"{args.key}: has none of the gold's instances")
    if missing:
        log.warning(
            "Warning: %d of the gold's %d instances are not in the key", missing, len(names)
        )
    if args.json:
        print_json(sense_scores(gold, key, next(iter(splits.values()), [])))
    else:
        print_sense_scores(gold, key, splits)


def _score_tagged(args: Namespace) -> None:
    if args.splits:
        raise WickitError("--splits is for SemEval's keys, and the gold is a table")
    gold, predicted = axolotl.read_gold(args.gold), axolotl.read_predicted(args.key)
    missing = ~gold.identifier[gold.grouping == "new"].isin(predicted.index)
    if missing.all():
        raise WickitError(f"{args.key}: has none of the gold's new uses")
    if missing.any():
        log.warning(
            "Warning: %d of the gold's %d new uses are not tagged", sum(missing), len(missing)
        )
    scores = dictionary_scores(gold, predicted)
    if args.json:
        print_json(scores)
    else:
        print("\n".join(f"{name:22}{value:.3f}" for name, value in scores.items()))


def judge(args: Namespace) -> None:
    corpus = _read(args)
    if args.pairs is not None:
        corpus = pair_uses(corpus, None if args.pairs == "all" else args.pairs, args.seed)
    corpus = with_pairs(corpus)
    check_output(args.out, args.task, corpus, args.force)
    if args.as_annotator and args.out.suffix.lower() not in (".csv", ".tsv"):
        raise WickitError(f"{args.out}: --as-annotator writes a .csv or .tsv file")
    task = "ogwic" if args.as_annotator else args.task
    folder = find_model(args.model or default_model(corpus.language))
    if task not in {None, *Manifest.read(folder).tasks}:
        raise WickitError(f"{args.model}: the model does not predict {task}")
    from lightning_app.inference.model import Model

    corpus = corpus if args.pairs is not None else _with_dev(corpus, args)
    table = Model.load(folder).judge(corpus, devices=args.devices)
    if corpus.yes_or_no and "relatedness" in table:
        table.insert(4, "same_sense", decide(corpus.pairs, table.relatedness).astype(int))
        if args.split:
            table, corpus = (
                table[corpus.pairs.split == args.split].reset_index(drop=True),
                corpus.select(corpus.pairs.split == args.split),
            )
    if args.as_annotator:
        write_judgments(table, args.out, args.as_annotator)
    else:
        write_predictions(table, args.out, args.task)
    log.info("Judged %s: %s", counted(len(table), "pair"), args.out)
    if "same_sense" in table and scored_split(corpus.pairs) is not None:
        print_accuracy(corpus, accuracy(corpus.pairs, table.same_sense))


def calibrate(args: Namespace) -> None:
    corpus = _read(args)
    atomic.check_new_folder(args.out)
    from lightning_app.inference.calibrate import calibrate

    calibration = calibrate(corpus, args.model)
    calibration.model.save(args.out)
    print_rows(calibration.scores)
    print(f"Model: {args.out}")


def suggest(args: Namespace) -> None:
    corpus = _read(args)
    atomic.check_new_folder(args.out)
    from lightning_app.study.suggest import next_round

    names = ("model", "count", "out", "goal", "annotators", "overlap", "pairs", "seed")
    planned = next_round(corpus, **{name: getattr(args, name) for name in names})
    if planned.progress is not None:
        print_progress(planned.progress)
    table = planned.pairs
    pairs, lemmas = counted(len(table), "pair"), counted(table.lemma.nunique(), "lemma")
    log.info("Suggested %s of %s: %s", pairs, lemmas, args.out)
    if args.annotators:
        log.info("Give each annotator only their workbook in %s", args.out / "sheets")


def concordance(args: Namespace) -> None:
    options = (args.language, args.uses, args.seed, args.columns, args.force)
    count = texts.write_concordance(args.texts, args.words, args.out, *options)
    log.info("Found %s: %s", counted(count, "use"), args.out)


def senses(args: Namespace) -> None:
    atomic.check_new_folder(args.out)
    if args.words:
        if args.lemma or args.split or args.skip_bad:
            raise WickitError("--lemma, --split and --skip-bad are for tables of uses, not --words")
        options = (args.language, args.uses, args.seed, args.columns)
        corpus = read_corpus(texts.concordance(args.data, args.words, *options))
    else:
        corpus = _read(args)
        corpus = sample_uses(corpus, args.uses, args.seed) if args.uses else corpus
    dictionary = read_dictionary(args.dictionary, corpus.language) if args.dictionary else None
    from lightning_app.report.senses import save_senses
    from lightning_app.senses.induce import THRESHOLD, induce_senses

    found = induce_senses(
        corpus,
        args.model,
        threshold=THRESHOLD if args.threshold is None else args.threshold,
        inventory=args.inventory,
        use_judgments=not args.ignore_judgments,
        seed=args.seed,
        devices=args.devices,
        dictionary=dictionary,
    )
    save_senses(found, args.out)
    count = sum(word.weights.shape[1] for word in found.words)
    words = counted(len(found.words), "word")
    log.info("%s of %s: %s", counted(count, "sense"), words, args.out / "report.html")


def discover(args: Namespace) -> None:
    atomic.check_new_folder(args.out)
    from lightning_app.report.senses import save_senses
    from lightning_app.senses.discover import discover

    names = ("model", "language", "vocabulary", "top", "seed", "devices", "columns")
    options = {name: value for name in names if (value := getattr(args, name)) is not None}
    found = discover(args.texts1, args.texts2, **options)
    save_senses(found, args.out)
    print_rows(found.ranking[: len(found.senses.words)])
    log.info("Ranked %s: %s", counted(len(found.ranking), "word"), args.out / "report.html")


def report(args: Namespace) -> None:
    from lightning_app.report.runs import write_run_report

    out = args.out or args.runs[-1] / "report.html"
    if out.suffix.lower() != ".html":
        raise WickitError(f"{out}: the output's name must end in .html")
    outputs.check_file(out, force=args.force)
    write_run_report(args.runs, out, args.data)
    outputs.remember(out)
    print(out)


def cache(args: Namespace) -> None:
    contents = cache_contents()
    if args.clear:
        clear_cache()
    elif len(contents):
        print_rows(contents.round({"MB": 0}).astype({"MB": int}))
    print(f"{contents.MB.sum():,.0f} MB {'cleared from' if args.clear else 'in'} {cache_root()}")


def embed(args: Namespace) -> None:
    corpus = _read(args)
    only_pairs = corpus.paired and not corpus.unpaired and corpus.handed_out.empty
    uses = corpus.paired_uses()[0] if only_pairs else corpus.uses
    _chosen_model(args).embed(uses, args.devices)
    log.info("Cached %s in %s", counted(len(uses), "use"), cache_root())


def export(args: Namespace) -> None:
    corpus = with_splits(with_pairs(_read(args)))
    atomic.check_new_folder(args.out)
    _chosen_model(args).export(corpus, args.out)
    log.info("Exported %s: %s", counted(len(corpus.pairs), "pair"), args.out)


def export_encoder(args: Namespace) -> None:
    atomic.check_new_folder(args.out)
    from lightning_app.inference.model import Model

    Model.load(args.model).export_encoder(args.out)
    print(args.out)


def download(args: Namespace) -> None:
    from lightning_app.corpus.download import DATA_SETS, download, find_data_set

    if not args.name:
        print("\n".join(f"{name:14}{data_set.terms}" for name, data_set in DATA_SETS.items()))
        return
    data_set, folder = find_data_set(args.name), args.out or Path("data/raw", args.name.lower())
    log.info("Terms of %s: %s", args.name, data_set.terms)
    download(data_set, folder)
    print(folder)


def boost(args: Namespace) -> None:
    from lightning_app.inference.boost import boost
    from lightning_app.report import dashboard
    from lightning_app.runs.sections import read_section

    settings = read_section(EnsembleSettings, "ensemble", args.config, args.overrides)
    wanted = read_section(dashboard.WandbSettings, "wandb", args.config, [])
    print_scores(scores := boost(args.features, args.out, settings), "dev")
    if wanted.project:
        group = Manifest.read(args.out).trained_on.get("run", args.features.name)
        options = {"job_type": "boost", "config": asdict(settings)}
        if run := dashboard.start(wanted, args.features, group, **options):
            with dashboard.finishing(run):
                dashboard.log_model(run, args.out, scores)
    print(f"Model: {args.out}")


def _read(args: Namespace, *other_inputs: Path) -> Corpus:
    if args.skip_bad:
        atomic.check_new_file(args.skip_bad, other_inputs)
        if "out" in args and args.skip_bad.resolve() == args.out.resolve():
            raise WickitError("--skip-bad and --out must name different files")
    task = args.task if "task" in args else None
    options = {"lemma": args.lemma, "columns": args.columns, "force": args.force}
    return read_corpus(args.data, args.split, task, args.language, args.skip_bad, **options)


def _with_dev(corpus: Corpus, args: Namespace) -> Corpus:
    """A yes-or-no set's cut is chosen on its dev split, so `--split test` needs that too."""
    if not corpus.yes_or_no or args.split != "test":
        return corpus
    whole = inspect_corpus(
        args.data, language=args.language, lemma=args.lemma, columns=args.columns
    )
    labelled = corpus.pairs.same_sense.notna().any() or args.command == "judge"
    return whole.select(whole.pairs.split.isin(["dev", "test"])) if labelled else corpus


def _chosen_model(args: Namespace) -> Model:
    from lightning_app.runs.sections import read_section

    if args.model and (args.config or args.overrides):
        raise WickitError("--model brings its own encoder settings, and takes no others")
    settings = read_section(EncoderSettings, "data.encoder", args.config, args.overrides)
    from lightning_app.inference.model import Model

    return Model.load(args.model) if args.model else Model.untrained(settings)
