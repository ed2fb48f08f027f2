"""Any data set, divided into the parts that training, validation, testing and prediction take."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cached_property, partial
from typing import Any, Literal, cast

import numpy as np
import torch
from lightning.pytorch import LightningDataModule
from torch.utils.data import DataLoader, Dataset

from lightning_app.corpus.labels import is_rated, warn_if_all_agreed
from lightning_app.corpus.linked import thinned
from lightning_app.corpus.pairing import with_pairs
from lightning_app.corpus.read import read_corpus
from lightning_app.corpus.splits import some_lemmas, with_splits
from lightning_app.corpus.tables import LABEL, Corpus, Task
from lightning_app.encoding.encoder import Encoder, Sizes
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.errors import WickitError
from lightning_app.metrics.readout_fit import Shares, rating_shares
from lightning_app.nn.network import Network
from lightning_app.resources import SAMPLE
from lightning_app.training.batches import Dealer, PairRows, Steps
from lightning_app.training.objectives.objective import Material, Objective, folded, in_parts
from lightning_app.training.objectives.rated import RatedPairs
from lightning_app.training.objectives.tagged import TaggedSenses  # noqa: F401  (for configs)
from lightning_app.training.objectives.yes_no import YesNoPairs
from lightning_app.wording import counted

EVALUATION_PAIRS = 1024
FEWEST_PAIRS = 100
HELD_OUT = 0.2
ADVICE = "; `wickit calibrate` adapts a shipped model to a small study"
# "held out" is taken from the train split, for a metric's cuts and curves. "all" is for prediction.
PartName = Literal["train", "held out", "dev", "test", "all"]
PARTS: dict[str, list[PartName]] = {
    "fit": ["train", "dev"],
    "validate": ["dev"],
    "test": ["test"],
    "predict": ["all"],
}


class PairDataModule(LightningDataModule):
    """Rated pairs, and whatever else a network learns from."""

    def __init__(
        self,
        path: str | list[str] | None = None,
        language: str | None = None,
        lemma: str | None = None,
        columns: str | None = None,
        skip_bad: str | None = None,
        encoder: EncoderSettings = EncoderSettings(),  # noqa: B008  (only read)
        cache: bool = True,
        batch_size: int = 32,
        linked_uses: int | None = None,
        uses_per_lemma: int | None = None,
        held_out: float | None = None,
        objectives: list[Objective] | None = None,
        extra: list[str] = [],  # noqa: B006
    ) -> None:
        """Read the data at once, so that a fault in it stops the job before any model loads.

        Args:
            path: A table, folder or zip archive, or a list of them. Null is the built-in sample.
            language: The language of all the data, in place of what it says.
            lemma: The word that all the data is on, likewise.
            columns: A plain table's titles for our columns, as in context=Satz,lemma=Wort.
            skip_bad: Leave out the rows in error, and write them to this table.
            encoder: How uses become vectors.
            cache: Whether to keep vectors on disk. Otherwise they are encoded on the fly.
            batch_size: Pairs in a training step, on each device; with linked uses, lemmas.
            linked_uses: Draw so many uses of each lemma in a step, and every pair among them.
            uses_per_lemma: Train on at most so many linked uses of each lemma, to save encoding.
            held_out: The share of the training lemmas that a metric does not learn from, and is
                cut on. Null is a fifth. With 0 it is cut on dev, whose scores then flatter it.
            objectives: What is learned from. Null is the rated pairs of `path` alone.
            extra: Files of WiC, XL-WiC, MCL-WiC or AM2iCo: short for one more objective.
        """
        super().__init__()
        if batch_size < 1:
            raise WickitError(f"batch_size must be 1 or more, not {batch_size}")
        if any(count is not None and count < 2 for count in (linked_uses, uses_per_lemma)):
            raise WickitError("linked_uses and uses_per_lemma must be 2 or more")
        if not 0 <= (held_out or 0) < 1:
            raise WickitError(f"held_out must be from 0 to below 1, not {held_out}")
        self.paths = [str(SAMPLE)] if path is None else [path] if isinstance(path, str) else path
        self.reading: dict[str, Any] = {"language": language, "lemma": lemma, "columns": columns}
        self._read = partial(read_corpus, self.paths, skip_bad=skip_bad, **self.reading)
        self.read()
        self.settings, self.cache = encoder, cache
        self.batch_size, self.linked_uses = batch_size, linked_uses
        self.uses_per_lemma, self.held_out = uses_per_lemma, held_out
        self.objectives = [*(objectives or [RatedPairs()]), *([YesNoPairs(extra)] if extra else [])]
        self.tasks: list[Task] = []
        self._parts: dict[PartName, Corpus] = {}

    def read(self, subtask: Task | None = None) -> None:
        """Read the data or, for a submission, only one subtask's folders of it."""
        self.corpus = with_pairs(self._read(task=subtask))

    def serve(self, network: Network, more_tasks: Sequence[Task] = ()) -> None:
        """Learn which labels are needed, and whether lemmas must be held out."""
        self.tasks = sorted({*network.tasks, *more_tasks}, reverse=True)
        self._is_metric = network.is_metric
        if not network.is_metric and any(each.needs_metric for each in self.objectives):
            raise WickitError("data.extra and data without ratings are for a learned metric")
        if network.solved_on == "held out":
            self.held_out = HELD_OUT if self.held_out is None else self.held_out
        elif self.held_out:
            raise WickitError("data.held_out is for a learned metric")

    @cached_property
    def sizes(self) -> Sizes:
        """For building a network before there is a device."""
        return Encoder(self.settings, torch.device("cpu")).sizes

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.settings, self.trainer.strategy.root_device if self.trainer else None)

    @property
    def ranks(self) -> tuple[int, int]:
        return (self.trainer.global_rank, self.trainer.world_size) if self.trainer else (0, 1)

    @cached_property
    def _divided(self) -> Corpus:
        return with_splits(self.corpus)

    @cached_property
    def shares(self) -> Shares:
        """Of the whole train split, before any lemma is thinned or held out."""
        return rating_shares(self._split("train").pairs)

    def part(self, name: PartName) -> Corpus:
        if name == "all":
            return self.corpus
        if name not in self._parts:
            self._parts |= (
                {name: self._split(name)} if name in ("dev", "test") else self._training()
            )
        return self._parts[name]

    def _split(self, split: str) -> Corpus:
        if split == "test" and not (self.corpus.pairs.split == "test").any():
            raise WickitError(
                "the data has no test split; to score other data, use `wickit judge` and `score`"
            )
        corpus = self._divided.select(self._divided.pairs.split == split)
        if corpus.pairs.empty:
            if split == "dev":
                raise WickitError(
                    f"too little to train on: it takes two lemmas to hold one out{ADVICE}"
                )
            raise WickitError(f"the data has no {split} split")
        for task in self.tasks:
            if corpus.pairs[LABEL[task]].isna().all():
                raise WickitError(
                    f"the data's {split} split has no {task} labels; "
                    "a label takes two or more judgments of a pair"
                )
        return corpus

    def _training(self) -> dict[PartName, Corpus]:
        corpus = self._split("train")
        useful = corpus.has_label(self.tasks)
        # A metric learns from any judgment, also where there are too few for a label.
        corpus = corpus.select(useful | is_rated(corpus) if self._is_metric else useful)
        if len(corpus.pairs) < FEWEST_PAIRS:
            count = f"{counted(len(corpus.pairs), 'labelled pair')}, and it takes {FEWEST_PAIRS}"
            raise WickitError(f"too little to train on: {count}{ADVICE}")
        corpus = thinned(corpus, self.uses_per_lemma) if self.uses_per_lemma else corpus
        chosen = some_lemmas(corpus.pairs, self.held_out) if self.held_out else []
        held_out = corpus.pairs.index.isin(chosen)
        if corpus.pairs.rating[held_out].isna().all():
            return {"train": corpus, "held out": self.part("dev")}
        return {"train": corpus.select(~held_out), "held out": corpus.select(held_out)}

    def check(self, stage: str) -> None:
        """Raise if the data lacks a split or labels that the stage needs."""
        for name in PARTS[stage]:
            self.part(name)

    def setup(self, stage: str) -> None:
        if not self.tasks and self.trainer:
            self.serve(cast(Any, self.trainer.lightning_module).network)
        self.check(stage)
        if "diswic" in self.tasks and stage != "predict":
            warn_if_all_agreed(self.corpus.pairs)
        if stage == "fit":
            material = self.material()
            for objective in self.objectives:
                objective.load(material)

    def material(self) -> Material:
        train, pairs = self.part("train"), self._divided.pairs
        scored = {*folded(pairs.lemma[pairs.split != "train"])}
        scored.update(folded(self.part("held out").pairs.lemma))
        return Material(
            train, scored, self.encoder, self.cache, self.ranks, self.batch_size, self.linked_uses
        )

    def train_dataloader(self) -> DataLoader:
        def done() -> int:
            trainer = self.trainer
            return trainer.fit_loop.epoch_loop.batch_progress.current.ready if trainer else 0

        steps = Steps(self.objectives)
        return self._loader(steps, Dealer(steps.plan, self.ranks, done))

    def val_dataloader(self) -> DataLoader:
        return self._in_order(self.part("dev"))

    def test_dataloader(self) -> DataLoader:
        return self._in_order(self.part("test"))

    def predict_dataloader(self) -> DataLoader:
        return self._in_order(self.corpus)

    def _in_order(self, corpus: Corpus) -> DataLoader:
        size = min(EVALUATION_PAIRS, math.ceil(len(corpus.pairs) / self.ranks[1]))
        plan = in_parts(np.arange(len(corpus.pairs)), size)
        return self._loader(PairRows(corpus), Dealer(lambda _: plan, self.ranks))

    def _loader(self, dataset: Dataset, dealer: Dealer) -> DataLoader:
        # No workers: a batch from the cache takes less time than handing it over would.
        as_fetched: Callable[[Any], Any] = lambda batch: batch  # noqa: E731
        pinned = self.encoder.device.type == "cuda"
        return DataLoader(dataset, None, sampler=dealer, collate_fn=as_fetched, pin_memory=pinned)

    def state_dict(self) -> dict[str, Any]:
        """Checkpoints say which vectors their weights expect."""
        return {"encoder": asdict(self.encoder.pinned), **self.encoder.source.fingerprints}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.encoder.source.verify(state_dict)
