"""One section of a run's config, for the commands that take presets but need no Lightning."""

from typing import Any

from jsonargparse import ArgumentError, ArgumentParser
from omegaconf.errors import OmegaConfBaseException

from lightning_app.errors import WickitError
from lightning_app.runs.layers import as_arguments, config_layer, one_line, read_layers

PARSER_MODE = "omegaconf+"  # resolves ${…} last, so that it follows overrides
# All that a run's config may hold. Anything else is a misspelt key.
KEYS = {
    "": "format_version name seed_everything patience checkpoint_minutes init folds ckpt_path "
    "trainer model optimizer lr_scheduler ensemble wandb",
    "data.": "path language lemma columns skip_bad encoder cache batch_size linked_uses "
    "uses_per_lemma held_out objectives extra",
}


def read_section[Settings](
    kind: type[Settings], key: str, configs: list[str], flags: list[str]
) -> Settings:
    """Stack the configs, then flags such as ``--key.name value``, and build the key's section."""
    parser = ArgumentParser(exit_on_error=False, allow_abbrev=False, parser_mode=PARSER_MODE)
    parser.add_argument("--config", action="config")
    parser.add_class_arguments(kind, key)
    for name in (prefix + name for prefix, names in KEYS.items() for name in names.split()):
        if name != key:
            parser.add_argument(f"--{name}", type=Any)
    given = read_layers(flags)
    for name in (name for layer in given for name in layer.settings):
        if not name.startswith(f"{key}."):
            raise WickitError(f"unrecognized argument --{name}; this command takes --{key}.* keys")
    try:
        parsed = parser.parse_args(as_arguments([*map(config_layer, configs), *given]))
    except (ArgumentError, OmegaConfBaseException) as error:
        raise WickitError(one_line(str(error))) from error
    return kind(**parsed[key].as_dict())
