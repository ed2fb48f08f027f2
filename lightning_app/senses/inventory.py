"""A sense inventory: each sense's centres, with the model whose vectors the centres are in."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from lightning_app import atomic
from lightning_app.corpus.languages import UNKNOWN, language_name
from lightning_app.errors import WickitError
from lightning_app.inference.model import Model
from lightning_app.senses.vectors import WordVectors
from lightning_app.versions import check_version

FORMAT_VERSION = 2
FOLDER, INDEX, CENTRES = "inventory", "inventory.json", "centres.safetensors"
Word = tuple[str, str]  # language and lemma


@dataclass(frozen=True)
class Sense:
    """A person's sense may cover unlike uses, so it has several centres: [centres, width]."""

    name: str
    centres: np.ndarray
    definition: str = ""
    induced: bool = True  # and not a dictionary's


def numbered(centres: np.ndarray) -> list[Sense]:
    return [Sense(str(number), centre[None]) for number, centre in enumerate(centres, start=1)]


def similarities(vectors: WordVectors, senses: list[Sense]) -> np.ndarray:
    """Each use's cosine with each sense's nearest centre: [uses, senses]."""
    starts = np.cumsum([0, *(len(sense.centres) for sense in senses[:-1])])
    products = vectors.times(np.concatenate([sense.centres for sense in senses]))
    return np.maximum.reduceat(products, starts, axis=1)


@dataclass
class Inventory:
    """It holds its own copy of the model, and so outlives any change to the shipped ones."""

    model: Model
    senses: dict[Word, list[Sense]] = field(default_factory=dict)

    def find(self, word: Word) -> Word | None:
        """The word as the inventory has it. A language that is not named matches any one other."""
        if word in self.senses:
            return word
        language, lemma = word
        found = [key for key in self.senses if key[1] == lemma and UNKNOWN in (key[0], language)]
        if len(found) > 1:
            raise WickitError(f"the inventory has {lemma!r} in several languages; name yours")
        return found[0] if found else None

    def save(self, folder: str | Path) -> None:
        words, arrays = [], {}
        for number, ((language, lemma), senses) in enumerate(self.senses.items()):
            described = [vars(sense) | {"centres": len(sense.centres)} for sense in senses]
            words.append({"language": language, "lemma": lemma, "senses": described})
            arrays[str(number)] = np.concatenate([x.centres for x in senses], dtype=np.float32)
        index = {"format_version": FORMAT_VERSION, "words": words}
        with atomic.new_folder(Path(folder)) as draft:
            (draft / INDEX).write_text(json.dumps(index, indent=2) + "\n")
            (draft / CENTRES).write_bytes(save(arrays))
            self.model.save(draft / "model")

    @classmethod
    def load(cls, folder: str | Path) -> Inventory:
        """Open an inventory, or the output of `wickit senses` that holds one."""
        folder = Path(folder)
        folder = folder / FOLDER if (folder / FOLDER / INDEX).is_file() else folder
        if not (folder / INDEX).is_file():
            raise WickitError(f"{folder}: not a sense inventory, as it has no {INDEX}")
        try:
            index = json.loads((folder / INDEX).read_bytes())
            check_version(folder, index, FORMAT_VERSION)
            arrays = load_file(folder / CENTRES)
            senses = {
                (language_name(word["language"]), word["lemma"]): _senses(word, arrays[str(number)])
                for number, word in enumerate(index["words"])
            }
        except (ValueError, TypeError, KeyError, SafetensorError) as error:
            raise WickitError(f"{folder}: the inventory is damaged ({error})") from error
        return cls(Model.load(folder / "model"), senses)


def _senses(word: dict[str, Any], centres: np.ndarray) -> list[Sense]:
    if "senses" not in word:  # version 1
        return numbered(centres)
    *ends, total = np.cumsum([sense["centres"] for sense in word["senses"]])
    if total != len(centres):
        raise ValueError(f"{word['lemma']!r} has {len(centres)} centres, and not {total}")
    parts = zip(word["senses"], np.split(centres, ends), strict=True)
    return [Sense(**sense | {"centres": part}) for sense, part in parts]
