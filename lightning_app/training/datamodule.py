"""Any data set, as vectors for training, validation, testing and prediction."""

import os
from dataclasses import asdict
from functools import cached_property, partial
from typing import Any, cast

from lightning.pytorch import LightningDataModule
from torch.utils.data import DataLoader, DistributedSampler

from lightning_app.corpus.labels import warn_if_all_agreed
from lightning_app.corpus.pairing import with_pairs
from lightning_app.corpus.read import read_corpus
from lightning_app.corpus.splits import with_splits
from lightning_app.corpus.tables import LABEL, Corpus, Split, Task
from lightning_app.encoding.encoder import Encoder
from lightning_app.encoding.pairs import PairVectors
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.errors import WickitError
from lightning_app.resources import SAMPLE
from lightning_app.training.dataset import Batch, PairDataset, as_fetched

EVALUATION_BATCH = 1024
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
        tasks: list[Task] = ["ogwic", "diswic"],  # noqa: B006
    ) -> None:
        """Read the data at once, so that a fault in it stops the job before any model loads.

        Args:
            path: A table, folder or zip archive, or a list of them. Null is the built-in sample.
            language: The language of all the data, in place of what it says.
            skip_bad: Leave out the rows in error, and write them to this table.
            encoder: How uses become vectors.
            cache: Whether to keep vectors on disk. Otherwise each batch is encoded on the fly.
            batch_size: Pairs in a training step, on each device.
            tasks: Training keeps the pairs that have a label for any of these.
        """
        super().__init__()
        if batch_size < 1:
            raise WickitError(f"batch_size must be 1 or more, not {batch_size}")
        data = SAMPLE if path is None else path
        self._read = partial(read_corpus, data, language=language, skip_bad=skip_bad)
        self.read()
        self.settings = encoder
        self.cache = cache
        self.batch_size = batch_size
        self.tasks = tasks
        self._datasets: dict[Split | None, PairDataset] = {}

    def read(self, subtask: Task | None = None) -> None:
        """Read the data or, for a submission, only one subtask's folders of it."""
        self.corpus = with_pairs(self._read(task=subtask))

    @cached_property
    def width(self) -> int:
        """The size of a use's vector."""
        return Encoder(self.settings).source.width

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
        if split == "test" and (self.corpus.pairs.split == "").all():
            corpus = self.corpus
        else:
            corpus = self.divided.select(self.divided.pairs.split == split)
        if corpus.pairs.empty:
            if split == "dev":
                raise WickitError("too little to train on: it takes two lemmas to hold one out")
            raise WickitError(f"the data has no {split} split")
        for task in self.tasks:
            if corpus.pairs[LABEL[task]].isna().all():
                raise WickitError(
                    f"the data's {split} split has no {task} labels; "
                    "a label takes two or more judgments of a pair"
                )
        return corpus.labelled(self.tasks) if split == "train" else corpus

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
        return self._loader("train", self.batch_size, shuffle=True)

    def val_dataloader(self) -> DataLoader[Batch]:
        return self._loader("dev")

    def test_dataloader(self) -> DataLoader[Batch]:
        return self._loader("test")

    def predict_dataloader(self) -> DataLoader[Batch]:
        return self._loader(None)

    def _loader(
        self, split: Split | None, size: int = EVALUATION_BATCH, shuffle: bool = False
    ) -> DataLoader[Batch]:
        dataset = self.dataset(split)
        rank, ranks = self._share
        # Also on one device: its order follows from the seed and the epoch alone.
        seed = int(os.environ.get("PL_GLOBAL_SEED", 0))  # from seed_everything, on all ranks
        sampler: Any = DistributedSampler(dataset, ranks, rank, shuffle, seed)
        # No workers: a batch from the cache takes microseconds, less than handing it over would.
        return DataLoader(
            dataset, batch_size=size, sampler=sampler, collate_fn=cast(Any, as_fetched)
        )

    @property
    def _share(self) -> tuple[int, int]:
        return (self.trainer.global_rank, self.trainer.world_size) if self.trainer else (0, 1)

    def state_dict(self) -> dict[str, Any]:
        """Checkpoints say which vectors their weights expect."""
        return {"encoder": asdict(self.encoder.pinned), **self.encoder.source.fingerprints}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.encoder.source.verify(state_dict)
