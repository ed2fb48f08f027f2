"""The arguments of the commands that are not Lightning's."""

import argparse
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from lightning_app.errors import WickitError

TRAINER_COMMANDS = {
    "fit": "train a system, and save its model folder",
    "validate": "score a checkpoint on the dev split",
    "test": "score a checkpoint on the test split",
    "predict": "rate pairs with a checkpoint",
}
TASKS = ["ogwic", "diswic"]


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise WickitError(f"{message} (see `{self.prog} --help`)")


def build_parser() -> Parser:
    parser = Parser(
        prog="wickit",
        description="Word meaning in context: how related two uses of a word are, "
        "and how much people would disagree about it.",
    )
    parser.add_argument("--version", action="version", version=f"wickit {version('wickit')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, data: str = "") -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if data:
            own.add_argument(
                "data", metavar=data, type=Path, nargs="+", help="tables, folders or zips"
            )
            own.add_argument("--language", help="of all the data, in place of what it says")
            if name != "check":
                text = "leave out the rows in error, and write them to this table"
                own.add_argument("--skip-bad", type=Path, metavar="FILE", help=text)
            own.add_argument("--split", choices=["train", "dev", "test"], help="read only this one")
        return own

    def configurable(own: argparse.ArgumentParser, example: str) -> None:
        text = f"a preset or YAML file; repeat to stack. Single keys follow it, as in {example}"
        own.add_argument("-c", "--config", action="append", default=[], metavar="NAME", help=text)

    check = command("check", "count what a data set holds, and list its problems", "DATA")
    check.add_argument("--json", action="store_true", help="print JSON")

    judge = command("judge", "rate pairs with a finished model", "DATA")
    judge.add_argument("--model", type=Path, required=True, metavar="DIR", help="a model folder")
    judge.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help=".tsv, .csv, .xlsx, .jsonl or .zip"
    )
    judge.add_argument("--task", choices=TASKS, help="judge this subtask's pairs; a .zip needs it")
    text = (
        "pair the uses within each lemma: all, or a sample of N; the default without pairs is all"
    )
    judge.add_argument("--pairs", type=_pairs, metavar="all|N", help=text)
    judge.add_argument("--seed", type=_natural, default=0, help="for that sample")
    text = "write a word usage graph's judgments.csv, by the annotator model:NAME"
    judge.add_argument("--as-annotator", metavar="NAME", help=text)

    score = command("score", "give the official α and ρ of predictions", "GOLD")
    score.add_argument(
        "predictions", metavar="PREDICTIONS", type=Path, help="a table or submission"
    )
    score.add_argument("--task", choices=TASKS, help="score only this subtask")
    score.add_argument("--json", action="store_true", help="print JSON")

    senses = command("score-senses", "score induced senses as SemEval-2010 Task 14 does")
    senses.add_argument("gold", metavar="GOLD", type=Path, help="the gold key")
    senses.add_argument("key", metavar="KEY", type=Path, help="a key, or a folder of them")
    senses.add_argument("--splits", type=Path, metavar="DIR", help="for the supervised scores")
    senses.add_argument("--json", action="store_true", help="print JSON")

    for name, summary in TRAINER_COMMANDS.items():
        command(name, summary)

    embed = command("embed", "fill the vector cache ahead of time", "DATA")
    export = command("export", "write pair features for `boost`", "DATA")
    export.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    for own in (embed, export):
        own.add_argument("--model", type=Path, metavar="DIR", help="follow this model folder")
        configurable(own, "--data.encoder.window 64")

    boost = command("boost", "train CatBoost and XGBoost on exported features")
    boost.add_argument("features", metavar="FEATURES", type=Path, help="a folder from `export`")
    boost.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new model folder")
    configurable(boost, "--ensemble.iterations 100")

    download = command("download", "fetch a public data set")
    download.add_argument("name", metavar="NAME", nargs="?", help="without one, list them")
    download.add_argument("--out", type=Path, metavar="DIR", help="default: data/raw/NAME")
    return parser


def _natural(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def _pairs(text: str) -> int | str:
    return text if text == "all" else _natural(text)
