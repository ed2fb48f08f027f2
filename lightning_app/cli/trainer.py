"""`fit`, `validate`, `test` and `predict`: the Lightning CLI, with presets and run folders."""

import logging
import sys
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NoReturn

from jsonargparse import Namespace
from jsonargparse.typing import PositiveFloat
from lightning.pytorch import Callback, Trainer
from lightning.pytorch.callbacks import ProgressBar, TQDMProgressBar
from lightning.pytorch.cli import LightningArgumentParser, LightningCLI
from lightning.pytorch.loggers import WandbLogger
from lightning.pytorch.utilities.exceptions import MisconfigurationException
from lightning.pytorch.utilities.warnings import PossibleUserWarning
from omegaconf.errors import OmegaConfBaseException

from lightning_app.cli.config import load_config, one_line
from lightning_app.cli.printing import print_scores
from lightning_app.cli.stored import StoreSettings, storable
from lightning_app.corpus.predictions import check_output, write_predictions
from lightning_app.corpus.tables import Split, Task
from lightning_app.encoding.devices import launched_share
from lightning_app.encoding.encoder import Encoder
from lightning_app.ensemble.settings import EnsembleSettings
from lightning_app.errors import WickitError
from lightning_app.inference.finish import save_trained
from lightning_app.inference.manifest import run_name
from lightning_app.inference.model import Model
from lightning_app.metrics.scores import official_scores
from lightning_app.report import dashboard
from lightning_app.resources import find_config
from lightning_app.training import run
from lightning_app.training.callbacks import (
    FiniteLoss,
    LanguageScores,
    ValidateLastEpoch,
    early_stopping,
)
from lightning_app.training.checkpoints import (
    BestCheckpoint,
    LastCheckpoint,
    WholeCheckpoints,
    read_checkpoint,
)
from lightning_app.training.datamodule import PairDataModule
from lightning_app.training.module import PairModule
from lightning_app.training.writer import PredictionWriter

TRAINER_DEFAULTS = {
    "max_epochs": 10,
    "devices": 1,
    "default_root_dir": "runs",
    "num_sanity_val_steps": 0,
    "enable_model_summary": False,
}
# Lightning's advice on things that are meant so here.
EXPECTED_WARNINGS = (
    r"Be aware that when using `ckpt_path`",
    r".*configure_optimizers` returned `None`",
    r".*Experiment logs directory .* exists",
    r".*isinstance\(treespec, LeafSpec\)",
    r".*recommended to use `self.log\(",
)

log = logging.getLogger(__name__)


def run_trainer(arguments: list[str]) -> None:
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PossibleUserWarning)
        for message in EXPECTED_WARNINGS:
            warnings.filterwarnings("ignore", message)
        try:
            WickitCLI(_with_presets(arguments))
        except (MisconfigurationException, OmegaConfBaseException) as error:
            raise WickitError(one_line(str(error))) from error


def _with_presets(arguments: list[str]) -> list[str]:
    """Put each preset's path in the place of its name."""
    words: list[str] = []
    for word in arguments:
        words += word.split("=", 1) if word.startswith(("--config=", "-c=")) else [word]
    for i, word in enumerate(words[:-1]):
        if word in ("--config", "-c"):
            load_config(words[i + 1])  # Lightning's own error would not name a broken file
            words[i + 1] = str(find_config(words[i + 1]))
    return words


class Parser(LightningArgumentParser):
    def error(self, message: str, ex: Exception | None = None) -> NoReturn:
        raise WickitError(one_line(message)) from ex


class WickitCLI(LightningCLI):
    model: PairModule
    datamodule: PairDataModule

    def __init__(self, arguments: list[str]) -> None:
        self.command = arguments[0]
        self.scores = LanguageScores()
        super().__init__(
            PairModule,
            PairDataModule,
            args=arguments,
            save_config_callback=None,  # it saves where the logger says, which may be ./
            trainer_defaults=TRAINER_DEFAULTS,
            seed_everything_default=0,
            parser_class=Parser,
            parser_kwargs={"prog": "wickit", "parser_mode": "omegaconf+"},
            auto_configure_optimizers=False,
            load_from_checkpoint_support=False,
        )

    def subcommands(self) -> dict[str, set[str]]:  # type: ignore[override]
        # Building a parser takes a while, so only the one in use is built.
        skipped = super().subcommands()[self.command]
        return {self.command: skipped | {"verbose", "return_predictions", "weights_only"}}

    def add_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        parser.add_argument("--name", type=str, default="custom", help="The run's folder name.")
        parser.add_argument(
            "--patience",
            type=int | None,
            default=None,
            help="Stop after so many validations without a better dev score.",
        )
        text = "Also save last.ckpt this often within an epoch."
        parser.add_argument("--checkpoint_minutes", type=PositiveFloat, default=10.0, help=text)
        parser.add_class_arguments(EnsembleSettings, "ensemble")
        parser.add_class_arguments(dashboard.WandbSettings, "wandb")
        if self.command == "predict":
            parser.add_argument("--out", type=str | None, help="A .tsv, .csv or .zip file.")
            parser.add_argument("--task", type=Task | None, help="The subtask of a .zip.")
        parser.link_arguments(("model.tasks", "ensemble.tasks"), "data.tasks", _all_tasks)
        parser.link_arguments("data.sizes", "model.sizes", apply_on="instantiate")

    def parse_arguments(self, parser: LightningArgumentParser, args: Any) -> None:
        """Parse with a checkpoint's settings as the defaults, so that configs and flags win."""
        # The command's own parser, so that ${model.dropout} needs no "fit." in front.
        own = self._parser(self.command)
        config = own.parse_args(args[1:])
        if config.ckpt_path:
            own.set_defaults(storable(read_checkpoint(config.ckpt_path).get("settings", {})))
            config = own.parse_args(args[1:])
        elif self.command != "fit":
            raise WickitError(
                f"{self.command} needs --ckpt_path, such as RUN/checkpoints/best.ckpt"
            )
        self.config = Namespace(subcommand=self.command, **{self.command: config})

    def _parse_ckpt_path(self) -> None:
        """Lightning's own step would let the checkpoint override the command line."""

    def _setting(self, key: str) -> Any:
        return self._get(self.config_init, key)

    def after_instantiate_classes(self) -> None:
        self.trainer.strategy.checkpoint_io = WholeCheckpoints()
        if self.trainer.is_global_zero:
            parser, config = self._parser(self.command), self.config[self.command]
            parser.save(config, self.folder / "config.yaml", skip_unset=False, multifile=False)
            splits: list[Split] = ["train", "dev"] if self.command == "fit" else []
            run.write_facts(self.folder, self.datamodule, splits, self.trainer)
            for logger in self.trainer.loggers:
                logger.log_hyperparams(self._stored_settings())

    def instantiate_trainer(self, **kwargs: Any) -> Trainer:
        self._check()
        given = self._setting("trainer")
        self.folder = run.new_run_folder(Path(given.default_root_dir or "."), self._setting("name"))
        self.out = Path(self._setting("out") or self.folder / "predictions.tsv")
        loggers = run.local_loggers(self.folder) if given.logger in (None, True) else given.logger
        loggers = _as_list(loggers)
        self.group = run_name(self.folder)
        self.wandb = None
        if self._setting("wandb").project:
            options = dashboard.run_options(self._setting("wandb"), self.folder, self.group)
            self.wandb = WandbLogger(self.group, self.folder, **options)
            loggers.append(self.wandb)
        callbacks = _as_list(given.callbacks)
        callbacks += self._callbacks(checkpointing=given.enable_checkpointing is not False)
        show = given.enable_progress_bar
        if not any(isinstance(callback, ProgressBar) for callback in callbacks):
            show = sys.stderr.isatty() if show is None else show
            callbacks += [TQDMProgressBar(refresh_rate=50)] if show else []
        return super().instantiate_trainer(
            logger=loggers,
            callbacks=callbacks,
            enable_progress_bar=show,
            default_root_dir=self.folder,
        )

    def _check(self) -> None:
        """Refuse what cannot work while there is no run folder yet."""
        tasks = self.model.network.tasks
        if not tasks and not self._setting("ensemble").tasks:
            raise WickitError("there is nothing to learn: set model.tasks or ensemble.tasks")
        if task := self._setting("task"):
            if task not in tasks:
                raise WickitError(f"the checkpoint does not predict {task}")
            self.datamodule.read(task)
        if out := self._setting("out"):
            check_output(Path(out), task, self.datamodule.corpus)
        self.datamodule.check(self.command)

    def _callbacks(self, checkpointing: bool) -> list[Callback]:
        if self.command == "predict":
            return [PredictionWriter(self.out, self._setting("task"))]
        callbacks: list[Callback] = [self.scores]
        if self.command == "fit":
            self.best = BestCheckpoint(self.folder / "checkpoints")
            callbacks += [FiniteLoss(), ValidateLastEpoch(), StoreSettings(self._stored_settings())]
            if checkpointing:
                folder, minutes = self.folder / "checkpoints", self._setting("checkpoint_minutes")
                callbacks += [self.best, LastCheckpoint(folder), LastCheckpoint(folder, minutes)]
            if (patience := self._setting("patience")) is not None:
                callbacks.append(early_stopping(patience))
        return callbacks

    def _stored_settings(self) -> dict[str, Any]:
        settings = storable(self.config[self.command])
        pinned = Encoder(self.datamodule.settings).pinned
        return settings | {
            "data.encoder.name": pinned.name,
            "data.encoder.revision": pinned.revision,
        }

    def _run_trainer(self, **kwargs: Any) -> None:
        with redirect_stdout(sys.stderr):  # where progress belongs
            getattr(self.trainer, self.command)(weights_only=True, **kwargs)

    def fit(self, **kwargs: Any) -> None:
        if self.model.network.tasks:
            self._run_trainer(**kwargs)
        elif self.datamodule.cache:  # Lightning starts no processes for boosters alone
            devices = 1 if launched_share()[1] > 1 else self.trainer.num_devices
            frozen = Model.untrained(self.datamodule.settings)
            for split in ("train", "dev"):
                frozen.embed(self.datamodule.part(split).paired_uses()[0], devices)
            del frozen  # boosting needs the memory of its weights
        if not self.trainer.is_global_zero:
            return
        if self.best.path.is_file():
            best = read_checkpoint(self.best.path)
            self.model.load_state_dict(best["state_dict"])
            self.model.on_load_checkpoint(best)
            log.info("Keeping epoch %d, the best on dev", best["epoch"] + 1)
        data = self.datamodule
        model = save_trained(self.model, data, self.folder, self._setting("ensemble"))
        dev = data.part("dev")
        table = model.judge(dev, cache=data.cache)
        write_predictions(table, self.out)
        print_scores(scores := official_scores(dev.pairs, table), "dev")
        if self.wandb:
            cosine, settings = model.cosines(dev, data.cache), self._setting("wandb")
            dashboard.log_predictions(self.wandb.experiment, dev, table, cosine, settings)
            dashboard.log_model(self.wandb.experiment, self.folder / "model", scores)
            self.wandb.experiment.finish()
        if self.config[self.command].data.path is None:
            log.info("The sample is model-labelled, and too small to measure anything.")
        print(f"Model: {self.folder / 'model'}\nPredictions: {self.out}")

    def validate(self, **kwargs: Any) -> None:
        self._run_trainer(verbose=False, **kwargs)
        if self.trainer.is_global_zero:
            print_scores(self.scores.scores, "dev" if self.command == "validate" else "test")

    test = validate

    def predict(self, **kwargs: Any) -> None:
        self._run_trainer(return_predictions=False, **kwargs)
        if self.trainer.is_global_zero:
            print(f"Predictions: {self.out}")


def _all_tasks(network: list[Task], ensemble: list[Task]) -> list[Task]:
    return sorted({*network, *ensemble}, reverse=True)


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list) else [value] if value else []
