"""Every stored format carries a version, so that a later release can open it."""

from lightning_app.errors import WickitError


def check_version(name: object, stored: object, newest: int) -> None:
    version = stored.get("format_version") if isinstance(stored, dict) else None
    if not isinstance(version, int):
        raise WickitError(f"{name} was not written by wickit")
    if version > newest:
        raise WickitError(
            f"{name} has format version {version}, and this wickit reads up to {newest}; upgrade it"
        )
