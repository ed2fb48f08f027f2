"""A finished model, whichever way it was trained."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from lightning_app import atomic
from lightning_app.corpus.pairing import with_pairs
from lightning_app.corpus.predictions import NAMES, prediction_table
from lightning_app.corpus.read import Data, as_corpus
from lightning_app.corpus.tables import Corpus
from lightning_app.encoding.cache import Encodes, VectorCache
from lightning_app.encoding.devices import fill_on_devices, rank_and_world_size
from lightning_app.encoding.encoder import Encoder, Sizes
from lightning_app.encoding.hardware import say_device
from lightning_app.encoding.pairs import PairVectors
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.ensemble.combined import Ensemble, booster_file
from lightning_app.ensemble.features import write_features
from lightning_app.errors import WickitError
from lightning_app.inference.card import write_card
from lightning_app.inference.manifest import NETWORK, Manifest
from lightning_app.metrics.readout import read_out
from lightning_app.nn import metric, target_path  # noqa: F401  (stored models name their classes)
from lightning_app.nn.network import Network, as_arrays
from lightning_app.nn.paper import PairNetwork
from lightning_app.nn.parts import build, describe
from lightning_app.resources import DEFAULT_MODEL, default_model, find_model


class Model:
    """An encoder, a network on its vectors, and perhaps boosters on the network's features."""

    def __init__(self, manifest: Manifest, network: Network, folder: Path = Path()) -> None:
        self.manifest = manifest
        self.network = network.eval()
        self.folder = folder
        self.ensemble = Ensemble(folder, manifest.boosters, manifest.class_weights)

    @classmethod
    def load(cls, name: str | Path = DEFAULT_MODEL) -> Model:
        """Open a shipped model, a model folder, a zip of one, or ``owner/name`` on the hub."""
        folder = find_model(name)
        manifest = Manifest.read(folder)
        try:
            network = build(manifest.network, sizes=Sizes(**manifest.sizes))
            network.load_state_dict(load_file(folder / NETWORK))
        except (SafetensorError, RuntimeError, TypeError, KeyError) as error:
            raise WickitError(f"{folder}: {NETWORK} is damaged or is another model's") from error
        return cls(manifest, network, folder)

    @classmethod
    def given(cls, model: Model | str | Path | None, language: str) -> Model:
        """The model itself, the one of that name, or the default one for the language."""
        return model if isinstance(model, Model) else cls.load(model or default_model(language))

    @classmethod
    def of(cls, encoder: Encoder, network: Network) -> Model:
        """The model that puts the network on the encoder's vectors."""
        network.load_state_dict(network.stored())  # as it will be when loaded
        fingerprints, sizes = encoder.source.fingerprints, vars(network.sizes)
        manifest = Manifest(encoder.pinned, fingerprints, sizes, describe(network), network.tasks)
        model = cls(manifest, network)
        model.encoder = encoder
        return model

    @classmethod
    def untrained(cls, settings: EncoderSettings) -> Model:
        """A model that predicts nothing, and whose features are f_e."""
        encoder = Encoder(replace(settings, tuned=0))
        say_device(encoder.device)
        return cls.of(encoder, PairNetwork(encoder.sizes, [], adapters="none", hidden=[]))

    @cached_property
    def encoder(self) -> Encoder:
        encoder = Encoder(self.manifest.encoder, keep_weights=True)
        encoder.source.verify(self.manifest.fingerprints)
        say_device(encoder.device)
        return encoder

    @cached_property
    def embedder(self) -> Encodes:
        """Gives each use its vector: the encoder, and the network's part that needs no pair."""
        return self.network.embedder(self.encoder)

    def save(self, folder: str | Path) -> None:
        """Write a model folder, with a card for the hub."""
        with atomic.new_folder(Path(folder)) as draft:
            self.manifest.write(draft)
            write_card(self.manifest, draft)
            (draft / NETWORK).write_bytes(save(self.network.stored()))
            for task, weights in self.manifest.boosters.items():
                for name in (booster_file(task, library) for library in weights):
                    shutil.copyfile(self.folder / name, draft / name)

    def export_encoder(self, folder: str | Path) -> None:
        """Write the tuned encoder for plain transformers to load; see docs/sharing.md."""
        from lightning_app.inference.encoder_export import export_encoder  # takes seconds

        export_encoder(self.encoder, self.network, Path(folder))

    def embed(self, uses: pd.DataFrame, devices: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Put a table's uses in the cache. Return its vectors, and each use's row among them."""
        cache, read = VectorCache(self.embedder), self.embedder.uses(uses)
        if devices > 1 and (missing := cache.missing(read)):
            build = partial(
                _on_device, self.manifest.encoder, self.encoder.keep_weights, self.network.cpu()
            )
            fill_on_devices(build, missing, devices)
        rows = cache.fill(read, rank_and_world_size())
        return cache.vectors, rows

    @torch.no_grad()
    def outputs(self, corpus: Corpus, cache: bool = True) -> dict[str, np.ndarray]:
        """What the network and the boosters compute for each pair."""
        if not self.manifest.tasks:
            raise WickitError("the model predicts nothing yet; `wickit boost` finishes it")
        if self.network.is_metric and not self.manifest.boosters:
            return {"cosine": self.cosines(corpus, cache)}
        found: dict[str, np.ndarray] = {}
        for rows, e1, e2 in PairVectors(
            corpus, self.embedder, cache, rank_and_world_size()
        ).batches():
            batch = as_arrays(self.network.compare(e1, e2)) if self.network.tasks else {}
            if self.manifest.boosters:
                batch |= self.ensemble.outputs(self.network.features(e1, e2).numpy())
            for name, values in batch.items():
                if name not in found:
                    found[name] = np.empty((len(corpus.pairs), *values.shape[1:]), values.dtype)
                found[name][rows] = values
        return found

    def cosines(self, corpus: Corpus, cache: bool = True) -> np.ndarray:
        """Of each pair's two vectors: the learned metric's, or else the encoder's."""
        return self.network.cosines(
            PairVectors(corpus, self.embedder, cache, rank_and_world_size())
        )

    def judge(
        self, data: Data | Corpus, language: str | None = None, cache: bool = True, devices: int = 1
    ) -> pd.DataFrame:
        """Return a row for each pair, in order: its names, the predictions, and its own columns.

        Uses that come without pairs are paired within each lemma.
        """
        corpus = with_pairs(as_corpus(data, language))
        if cache and devices > 1:
            self.embed(corpus.paired_uses()[0], devices)
        languages = corpus.pairs.language.to_numpy(object)
        predicted = read_out(self.outputs(corpus, cache), languages, self.manifest.readout)
        return prediction_table(corpus, predicted)

    def judge_pair(
        self, lemma: str, context1: str, context2: str, language: str | None = None
    ) -> dict[str, float]:
        """Return the predictions for two sentences. Mark a target as <t>word</t> if need be."""
        pair = pd.DataFrame({"lemma": [lemma], "context1": [context1], "context2": [context2]})
        judged = self.judge(pair, language, cache=False).drop(columns=[*pair, *NAMES])
        return dict(judged.to_dict("records")[0])

    def vectors(self, data: Data | Corpus, language: str | None = None) -> pd.DataFrame:
        """Return each use's vector, in order, indexed by identifier."""
        uses = as_corpus(data, language).uses
        stored, rows = self.embed(uses)
        found = stored[rows].astype(np.float32)
        return pd.DataFrame(found.mean(axis=1) if found.ndim > 2 else found, index=uses.identifier)

    def export(self, corpus: Corpus, folder: str | Path, cache: bool = True) -> None:
        """Write every pair's features and labels, with the network that gave them, for `boost`."""
        corpus = replace(corpus, pairs=corpus.pairs.replace({"split": {"": "train"}}))
        train = corpus.select(corpus.pairs.split == "train")
        with atomic.new_folder(Path(folder)) as draft:
            write_features(draft, corpus.pairs, self._features(corpus, cache), train.describe())
            self.save(draft / "model")

    @torch.no_grad()
    def _features(self, corpus: Corpus, cache: bool) -> Iterator[np.ndarray]:
        members = self.manifest.held_out_by(corpus.pairs)
        for rows, e1, e2 in PairVectors(corpus, self.embedder, cache).batches():
            member = None if members is None else torch.from_numpy(members[rows])
            yield self.network.features(e1, e2, member).numpy()


def _on_device(
    settings: EncoderSettings, keep_weights: bool, network: Network, device: torch.device
) -> Encodes:
    return network.embedder(Encoder(settings, device, keep_weights))
