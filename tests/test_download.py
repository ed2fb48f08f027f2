import io
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from lightning_app.corpus.download import DATA_SETS, Archive, DataSet
from lightning_app.corpus.read import read_corpus
from tests.test_wug import JUDGMENTS, USES


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def offer(tmp_path, monkeypatch):
    """Serve `tmp_path` on loopback, and list one of its files as the data set `own`."""
    server = HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def add(name, sha256=None):
        archive = Archive(f"http://127.0.0.1:{server.server_port}/{name}?download=1", sha256)
        monkeypatch.setitem(DATA_SETS, "own", DataSet("be kind", (archive,)))

    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr("set/data/bank/uses.csv", USES)
        archive.writestr("set/data/bank/judgments.csv", JUDGMENTS)
        archive.writestr("../outside.txt", "x")
    with tarfile.open(tmp_path / "set.tar.gz", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("../outside.txt"), io.BytesIO())
    yield add
    server.shutdown()
    server.server_close()


def test_a_download_shows_its_terms_and_stays_in_its_folder(wickit, offer):
    offer("set.zip")
    assert "be kind" in wickit("download", "own", "--out", "own").err
    assert len(read_corpus("own").pairs) == 2
    assert [path.name for path in Path().iterdir()] == ["own"]


@pytest.mark.parametrize(
    ("name", "sha256", "message"),
    [("set.zip", "0" * 64, "SHA256"), ("none.zip", None, "404"), ("set.tar.gz", None, "outside")],
)
def test_a_failed_download_leaves_nothing(wickit, offer, name, sha256, message):
    offer(name, sha256)
    assert message in wickit("download", "own", "--out", "own", fails=True).err
    assert not list(Path().iterdir())
