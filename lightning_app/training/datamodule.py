"""Any data set, as vectors for training, validation, testing and prediction."""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd
from lightning.pytorch import LightningDataModule
from torch import Tensor
from torch.utils.data import DataLoader

from lightning_app.corpus.formats import wic
from lightning_app.corpus.labels import is_rated, warn_if_all_agreed
from lightning_app.corpus.linked import thinned
from lightning_app.corpus.pairing import with_pairs
from lightning_app.corpus.read import read_corpus
from lightning_app.corpus.splits import with_splits
from lightning_app.corpus.tables import LABEL, Corpus, Split, Task
from lightning_app.encoding.encoder import Encoder
from lightning_app.encoding.pairs import PairVectors
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.errors import WickitError
from lightning_app.nn.batch import Batch
from lightning_app.resources import SAMPLE
from lightning_app.training.batches import Batches, Plan, by_uses, in_parts, linked, run_seed
from lightning_app.training.dataset import PairDataset, as_fetched
from lightning_app.wording import counted

EVALUATION_PAIRS, EVALUATION_USES = 1024, 384
FEWEST_PAIRS = 100
STANDARDISING_PAIRS = 1024
ADVICE = "; `wickit calibrate` adapts a shipped model to a small study"
SPLITS: dict[str, list[Split | None]] = {
    "fit": ["train", "dev"],
    "validate": ["dev"],
    "test": ["test"],
    "predict": [None],
}


class PairDataModule(LightningDataModule):
    """Streams the vectors of pairs, cached or encoded on the fly."""

    def __init__(
        self,
        path: str | list[str] | None = None,
        language: str | None = None,
        skip_bad: str | None = None,
        encoder: EncoderSettings = EncoderSettings(),  # noqa: B008  (only read)
        cache: bool = True,
        batch_size: int = 32,
        linked_uses: int | None = None,
        uses_per_lemma: int | None = None,
        extra: list[str] = [],  # noqa: B006
        tasks: list[Task] = ["ogwic", "diswic"],  # noqa: B006
    ) -> None:
        """Read the data at once, so that a fault in it stops the job before any model loads.

        Args:
            path: A table, folder or zip archive, or a list of them. Null is the built-in sample.
            language: The language of all the data, in place of what it says.
            skip_bad: Leave out the rows in error, and write them to this table.
            encoder: How uses become vectors.
            cache: Whether to keep vectors on disk. Otherwise each batch is encoded on the fly.
            batch_size: Pairs in a training step, on each device; with linked uses, lemmas.
            linked_uses: Draw so many uses of each lemma in a step, and every pair among them.
            uses_per_lemma: Train on at most so many linked uses of each lemma, to save encoding.
            extra: Files of WiC, XL-WiC, MCL-WiC or AM2iCo, for a learned metric to train on too.
            tasks: Training keeps the pairs that have a label for any of these.
        """
        super().__init__()
        if batch_size < 1:
            raise WickitError(f"batch_size must be 1 or more, not {batch_size}")
        if any(count is not None and count < 2 for count in (linked_uses, uses_per_lemma)):
            raise WickitError("linked_uses and uses_per_lemma must be 2 or more")
        if extra and not linked_uses:
            raise WickitError("data.extra is for a learned metric, with data.linked_uses")
        self.paths = [str(SAMPLE)] if path is None else [path] if isinstance(path, str) else path
        self.language = language
        self._read = partial(read_corpus, self.paths, language=language, skip_bad=skip_bad)
        self.read()
        self.settings = encoder
        self.cache = cache
        self.batch_size, self.linked_uses = batch_size, linked_uses
        self.uses_per_lemma, self.extra = uses_per_lemma, extra
        self.tasks = tasks
        self._parts: dict[Split, Corpus] = {}
        self._datasets: dict[Split | None, PairDataset] = {}

    def read(self, subtask: Task | None = None) -> None:
        """Read the data or, for a submission, only one subtask's folders of it."""
        self.corpus = with_pairs(self._read(task=subtask))

    @cached_property
    def sizes(self) -> dict[str, Any]:
        """Of the vectors, for building a network before there is a device."""
        return Encoder(self.settings).sizes

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.settings, self.trainer.strategy.root_device if self.trainer else None)

    @cached_property
    def divided(self) -> Corpus:
        return with_splits(self.corpus)

    def part(self, split: Split | None) -> Corpus:
        """The pairs that a stage works on. No split is every pair, for prediction."""
        if split is None:
            return self.corpus
        if split not in self._parts:
            self._parts[split] = self._select(split)
        return self._parts[split]

    def _select(self, split: Split) -> Corpus:
        if split == "test" and (self.corpus.pairs.split == "").all():
            corpus = self.corpus
        else:
            corpus = self.divided.select(self.divided.pairs.split == split)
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
        if split != "train":
            return corpus
        useful = corpus.has_label(self.tasks)
        # A metric learns from any judgment, also where there are too few for a label.
        corpus = corpus.select(useful | is_rated(corpus) if self.linked_uses else useful)
        if len(corpus.pairs) < FEWEST_PAIRS:
            count = f"{counted(len(corpus.pairs), 'labelled pair')}, and it takes {FEWEST_PAIRS}"
            raise WickitError(f"too little to train on: {count}{ADVICE}")
        corpus = thinned(corpus, self.uses_per_lemma) if self.uses_per_lemma else corpus
        return wic.with_extra(corpus, [Path(path) for path in self.extra])

    def dataset(self, split: Split | None) -> PairDataset:
        if split not in self._datasets:
            corpus = self.part(split)
            vectors = PairVectors(corpus, self.encoder, self.cache, self._share)
            self._datasets[split] = PairDataset(corpus, vectors)
        return self._datasets[split]

    def check(self, stage: str) -> None:
        """Raise if the data lacks a split or labels that the stage needs."""
        for split in SPLITS[stage]:
            self.part(split)

    def setup(self, stage: str) -> None:
        self.check(stage)
        if "diswic" in self.tasks and stage != "predict":
            warn_if_all_agreed(self.corpus.pairs)
        for split in SPLITS[stage]:
            self.dataset(split)

    def train_dataloader(self) -> DataLoader[Batch]:
        pairs = self.part("train").pairs
        seed = run_seed()

        def plan(epoch: int) -> Plan:
            random = np.random.default_rng([seed, epoch])
            if self.linked_uses:
                return linked(pairs, self.batch_size, self.linked_uses, random)
            return in_parts(random.permutation(len(pairs)), self.batch_size)

        def done() -> int:
            trainer = self.trainer
            return trainer.fit_loop.epoch_loop.batch_progress.current.ready if trainer else 0

        return self._loader("train", plan, done)

    def held_out_dataloader(self) -> DataLoader[Batch]:
        """The training pairs once each. Extra ones have labels of another kind, and stay out."""
        pairs = self.part("train").pairs
        return self._in_order("train", pairs[pairs.split != wic.EXTRA])

    def val_dataloader(self) -> DataLoader[Batch]:
        return self._in_order("dev", self.part("dev").pairs)

    def test_dataloader(self) -> DataLoader[Batch]:
        return self._in_order("test", self.part("test").pairs)

    def predict_dataloader(self) -> DataLoader[Batch]:
        return self._in_order(None, self.corpus.pairs)

    def some_vectors(self) -> Iterator[Tensor]:
        """Those of a fixed sample of training pairs, the same on every rank."""
        vectors = self.dataset("train").vectors
        rows = np.random.default_rng(0).permutation(len(vectors))[:STANDARDISING_PAIRS]
        return (vectors.linked(part)[0] for part in in_parts(rows, EVALUATION_USES // 2))

    def _in_order(self, split: Split | None, pairs: pd.DataFrame) -> DataLoader[Batch]:
        if self.linked_uses or self.settings.tuned:
            return self._loader(split, lambda _: by_uses(pairs, EVALUATION_USES))
        size = min(EVALUATION_PAIRS, math.ceil(len(pairs) / self._share[1]))
        return self._loader(split, lambda _: in_parts(pairs.index.to_numpy(copy=True), size))

    def _loader(
        self, split: Split | None, plan: Callable[[int], Plan], done: Callable[[], int] = int
    ) -> DataLoader[Batch]:
        # No workers: a batch from the cache takes less time than handing it over would.
        return DataLoader(
            self.dataset(split),
            batch_size=None,
            sampler=Batches(plan, self._share, done),
            collate_fn=cast(Any, as_fetched),
            pin_memory=self.encoder.device.type == "cuda",
        )

    @property
    def _share(self) -> tuple[int, int]:
        return (self.trainer.global_rank, self.trainer.world_size) if self.trainer else (0, 1)

    def state_dict(self) -> dict[str, Any]:
        """Checkpoints say which vectors their weights expect."""
        return {"encoder": asdict(self.encoder.pinned), **self.encoder.source.fingerprints}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.encoder.source.verify(state_dict)
