"""Where the presets and the sample are: inside the package in a wheel, beside it in a clone."""

from pathlib import Path

from lightning_app.errors import WickitError

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent
SAMPLE = _ROOT / "data" / "sample"
PRESETS = {path.stem: path for path in sorted((_ROOT / "configs").glob("*.yaml"))}


def find_config(name: str) -> Path:
    """Return the file of that name, or else the preset."""
    if Path(name).is_file():
        return Path(name)
    if name in PRESETS:
        return PRESETS[name]
    raise WickitError(f"config {name} is neither a file nor a preset ({', '.join(PRESETS)})")
