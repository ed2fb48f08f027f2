"""One section of a config, for the commands that take presets but need no Lightning."""

import re
from typing import TypeVar

import yaml
from jsonargparse import ArgumentError, ArgumentParser
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from lightning_app.errors import WickitError
from lightning_app.resources import find_config

Settings = TypeVar("Settings")
# What may stand beside a section in a config of `fit`. Anything else is a misspelt key.
KEYS = {
    "": "name seed_everything patience checkpoint_minutes "
    "trainer model data ensemble wandb ckpt_path",
    "data": "path language skip_bad encoder cache batch_size linked_uses uses_per_lemma extra",
}


def read_section(kind: type[Settings], key: str, configs: list[str], flags: list[str]) -> Settings:
    """Stack the configs, then flags such as ``--key.name value``, and build the key's section."""
    parser = ArgumentParser(exit_on_error=False)
    parser.add_class_arguments(kind, "section")
    try:
        merged = OmegaConf.merge({}, *map(load_config, configs))
        merged.merge_with_dotlist(_assignments(flags, key))
        for parent, known in KEYS.items():
            found = OmegaConf.select(merged, parent) or {}
            for name in sorted(set(map(str, found)) - set(known.split())):
                raise WickitError(f"unknown config key {f'{parent}.{name}'.lstrip('.')}")
        section = OmegaConf.select(merged, key)
        if isinstance(section, DictConfig):
            section = OmegaConf.to_container(section, resolve=True)
        parsed = parser.parse_object({"section": section or {}})
    except (ArgumentError, OmegaConfBaseException, yaml.YAMLError) as error:
        raise WickitError(one_line(str(error)).replace("section", key)) from error
    return kind(**parsed.section.as_dict())


def load_config(name: str) -> DictConfig:
    try:
        config = OmegaConf.load(find_config(name))
    except (OmegaConfBaseException, UnicodeDecodeError, yaml.YAMLError) as error:
        raise WickitError(f"{name}: {one_line(str(error))}") from error
    if not isinstance(config, DictConfig):
        raise WickitError(f"{name}: a config must hold keys with values")
    return config


def one_line(message: str) -> str:
    return re.sub(r"\s+", " ", message).strip()


def _assignments(flags: list[str], key: str) -> list[str]:
    assignments = []
    words = iter(flags)
    for flag in words:
        if not flag.startswith(f"--{key}."):
            raise WickitError(f"unrecognized argument {flag}; this command takes --{key}.* keys")
        if "=" not in flag and (value := next(words, None)) is not None:
            flag += f"={value}"
        if "=" not in flag:
            raise WickitError(f"{flag} needs a value")
        assignments.append(flag.removeprefix("--"))
    return assignments
