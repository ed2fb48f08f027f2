"""The presets, models and sample: inside the package in a wheel, and beside it in a clone."""

from pathlib import Path

from lightning_app.errors import WickitError

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent
SAMPLE = _ROOT / "data" / "sample"
PRESETS = {path.stem: path for path in sorted((_ROOT / "configs").glob("*.yaml"))}
MODELS = {path.parent.name: path.parent for path in sorted(_ROOT.glob("checkpoints/*/model.json"))}
DEFAULT_MODEL = "accurate"


def find_model(name: str | Path) -> Path:
    """Return the model folder of that name, or else the shipped model."""
    if str(name) in MODELS and not (Path(name) / "model.json").is_file():
        return MODELS[str(name)]
    if not Path(name).exists():
        raise WickitError(f"model {name} is neither a folder nor shipped ({', '.join(MODELS)})")
    return Path(name)


def find_config(name: str) -> Path:
    """Return the file of that name, or else the preset."""
    if Path(name).is_file():
        return Path(name)
    if name in PRESETS:
        return PRESETS[name]
    raise WickitError(f"config {name} is neither a file nor a preset ({', '.join(PRESETS)})")
