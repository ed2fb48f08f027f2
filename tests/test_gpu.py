"""What only a real GPU shows. The rest of the suite also runs on one, where there is one."""

import numpy as np
import pytest
import torch

from lightning_app import Model, read_corpus
from lightning_app.encoding.encoder import Encoder
from lightning_app.encoding.settings import EncoderSettings
from lightning_app.resources import SAMPLE
from tests.test_encoding import USES
from tests.tiny import SIZES, make_encoder

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize("family", SIZES)
@pytest.mark.parametrize(("precision", "rounding"), [("float32", 1e-4), ("bfloat16", 0.1)])
def test_a_gpu_gives_the_cpus_vectors(tmp_path, family, precision, rounding):
    name = str(make_encoder(tmp_path / family, family))
    on_cpu = Encoder(EncoderSettings(name, precision="float32"), torch.device("cpu"))
    on_gpu = Encoder(EncoderSettings(name, precision=precision), torch.device("cuda"))
    torch.testing.assert_close(on_gpu.encode(USES), on_cpu.encode(USES), atol=rounding, rtol=0)


def test_a_model_trained_on_a_gpu_judges_alike_on_a_cpu(metric, monkeypatch):
    cosines = {}
    for device in ("cuda", "cpu"):
        monkeypatch.setenv("WICKIT_DEVICE", device)
        model = Model.load(metric)
        cosines[device] = model.cosines(read_corpus(SAMPLE))
        assert model.encoder.device.type == device
    assert np.corrcoef(*cosines.values())[0, 1] > 0.98
