"""Public data sets, fetched by name."""

import shutil
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from lightning_app import atomic
from lightning_app.errors import WickitError

ZENODO = "https://zenodo.org/records"
YORK = "https://www.cs.york.ac.uk/semeval2010_WSI"
NORDIACHANGE = "https://github.com/ltgoslo/nor_dia_change"


@dataclass(frozen=True)
class Archive:
    url: str
    sha256: str | None = None


@dataclass(frozen=True)
class DataSet:
    terms: str
    archives: tuple[Archive, ...]


def _zenodo(record: int, name: str, sha256: str | None = None) -> DataSet:
    archive = Archive(f"{ZENODO}/{record}/files/{name}.zip?download=1", sha256)
    return DataSet(f"the licence and the citation at {ZENODO}/{record}", (archive,))


DATA_SETS = {
    "dwug_en": _zenodo(
        14028531, "dwug_en", "64eef477154b82cb27925ab4ea8c030a8e23840b538dd06b6464aa1e55af2dbf"
    ),
    "dwug_de": _zenodo(14028509, "dwug_de"),
    "dwug_sv": _zenodo(14028906, "dwug_sv"),
    "dwug_es": _zenodo(6433667, "dwug_es"),
    "chiwug": _zenodo(10023263, "chiwug"),
    "nordiachange": DataSet(
        f"CC BY 4.0; the citation is at {NORDIACHANGE}",
        (Archive(f"{NORDIACHANGE}/archive/6c3d6c96ecd3959230c55aa61c9da9685e3c2062.zip"),),
    ),
    "semeval2010": DataSet(
        f"no licence is stated; see {YORK}",
        (Archive(f"{YORK}/files/test_data.tar.gz"), Archive(f"{YORK}/files/evaluation.zip")),
    ),
}


def find_data_set(name: str) -> DataSet:
    if name.lower() == "comedi":
        raise WickitError(
            "get CoMeDi's zips at https://comedinlp.github.io/, and pass them as DATA"
        )
    if name.lower() not in DATA_SETS:
        raise WickitError(f"no data set {name}; there are {', '.join(DATA_SETS)}")
    return DATA_SETS[name.lower()]


def download(data_set: DataSet, folder: Path) -> None:
    """Fetch and unpack into a new folder, which appears only when all of it is there."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    with atomic.new_folder(folder) as draft, tempfile.TemporaryDirectory(dir=draft) as scratch:
        for archive in data_set.archives:
            name = archive.url.partition("?")[0].rpartition("/")[2]
            try:
                file = pooch.retrieve(archive.url, archive.sha256, name, scratch, progressbar=True)
                # Members that would land outside the folder are left out of a zip, and stop a tar.
                if name.endswith(".zip"):
                    shutil.unpack_archive(file, draft)
                else:
                    shutil.unpack_archive(file, draft, filter="data")
            except (OSError, ValueError, EOFError, tarfile.TarError, zipfile.BadZipFile) as error:
                raise WickitError(f"{archive.url}: {error}") from error
