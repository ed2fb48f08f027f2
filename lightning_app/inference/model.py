"""A finished model, whichever way it was trained."""

import shutil
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pandas as pd
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from lightning_app import atomic
from lightning_app.corpus.pairing import with_pairs
from lightning_app.corpus.predictions import NAMES, prediction_table
from lightning_app.corpus.read import Data, as_corpus
from lightning_app.corpus.tables import Corpus
from lightning_app.encoding.cache import VectorCache
from lightning_app.encoding.encoder import Encoder
from lightning_app.encoding.pairs import PairVectors, as_uses
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.ensemble.combined import Ensemble, booster_file
from lightning_app.ensemble.features import write_features
from lightning_app.errors import WickitError
from lightning_app.inference.manifest import NETWORK, Manifest
from lightning_app.metrics.readout import join_outputs, read_out
from lightning_app.nn.network import PairNetwork, as_arrays


class Model:
    """An encoder, a network on its vectors, and perhaps boosters on the network's features."""

    def __init__(self, manifest: Manifest, network: PairNetwork, folder: Path = Path()) -> None:
        self.manifest = manifest
        self.network = network.eval()
        self.folder = folder
        self.ensemble = Ensemble(folder, manifest.boosters, manifest.class_weights)

    @classmethod
    def load(cls, folder: str | Path) -> "Model":
        folder = Path(folder)
        manifest = Manifest.read(folder)
        try:
            network = PairNetwork(**manifest.network)
            network.load_state_dict(load_file(folder / NETWORK))
        except (SafetensorError, RuntimeError, TypeError, KeyError) as error:
            raise WickitError(f"{folder}: {NETWORK} is damaged or is another model's") from error
        return cls(manifest, network, folder)

    @classmethod
    def of(cls, encoder: Encoder, network: PairNetwork) -> "Model":
        """The model that puts the network on the encoder's vectors."""
        manifest = Manifest(encoder.pinned, encoder.source.fingerprints, network.settings)
        model = cls(manifest, network)
        model.encoder = encoder
        return model

    @classmethod
    def untrained(cls, settings: EncoderSettings) -> "Model":
        """A model that predicts nothing, and whose features are f_e."""
        encoder = Encoder(settings)
        return cls.of(encoder, PairNetwork(encoder.source.width, [], adapters="none", hidden=[]))

    @cached_property
    def encoder(self) -> Encoder:
        encoder = Encoder(self.manifest.encoder)
        encoder.source.verify(self.manifest.fingerprints)
        return encoder

    def save(self, folder: str | Path) -> None:
        with atomic.new_folder(Path(folder)) as draft:
            self.manifest.write(draft)
            (draft / NETWORK).write_bytes(save(self.network.state_dict()))
            for task, weights in self.manifest.boosters.items():
                for name in (booster_file(task, library) for library in weights):
                    shutil.copyfile(self.folder / name, draft / name)

    @torch.no_grad()
    def judge(
        self, data: Data | Corpus, language: str | None = None, cache: bool = True
    ) -> pd.DataFrame:
        """Return a row for each pair, in order: its names, the predictions, and its own columns.

        Uses that come without pairs are paired within each lemma.
        """
        corpus = with_pairs(as_corpus(data, language))
        if not self.manifest.tasks:
            raise WickitError("the model predicts nothing yet; `wickit boost` finishes it")
        batches = []
        for _, e1, e2 in PairVectors(corpus, self.encoder, cache).batches():
            outputs = self.network.outputs(self.network(e1, e2)) if self.network.tasks else {}
            batch = as_arrays(outputs)
            if self.manifest.boosters:
                batch |= self.ensemble.outputs(self.network.features(e1, e2).numpy())
            batches.append(batch)
        languages = corpus.pairs.language.to_numpy(str)
        predicted = read_out(join_outputs(batches), languages, self.manifest.cuts)
        return prediction_table(corpus, predicted)

    def judge_pair(
        self, lemma: str, context1: str, context2: str, language: str | None = None
    ) -> dict[str, float]:
        """Return the predictions for two sentences. Mark a target as <t>word</t> if need be."""
        pair = pd.DataFrame({"lemma": [lemma], "context1": [context1], "context2": [context2]})
        judged = self.judge(pair, language, cache=False).drop(columns=[*pair, *NAMES])
        return dict(judged.to_dict("records")[0])

    def vectors(self, data: Data | Corpus, language: str | None = None) -> pd.DataFrame:
        """Return the encoder's vector of each use, in order, indexed by identifier."""
        uses, cache = as_corpus(data, language).uses, VectorCache(self.encoder)
        rows = cache.fill(as_uses(uses))
        return pd.DataFrame(cache.vectors[rows].mean(axis=1), index=uses.identifier)

    @torch.no_grad()
    def export(self, corpus: Corpus, folder: str | Path, cache: bool = True) -> None:
        """Write every pair's features and labels, with the network that gave them, for `boost`."""
        corpus = replace(corpus, pairs=corpus.pairs.replace({"split": {"": "train"}}))
        train = corpus.select(corpus.pairs.split == "train")
        with atomic.new_folder(Path(folder)) as draft:
            vectors = PairVectors(corpus, self.encoder, cache)
            batches = (self.network.features(e1, e2).numpy() for _, e1, e2 in vectors.batches())
            write_features(draft, corpus.pairs, batches, train.describe())
            self.save(draft / "model")
