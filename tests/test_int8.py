import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from lightning_app.encoding.hardware import resolve_precision
from lightning_app.encoding.int8 import Int8Linear

pytestmark = pytest.mark.skipif(
    resolve_precision("fastest", torch.device("cpu")) != "int8", reason="needs an x86 CPU"
)


@torch.no_grad()
def error(linear, x):
    expected = linear(x)
    return float(
        (Int8Linear(linear, x)(x) - expected).norm() / (expected - expected.mean(0)).norm()
    )


@given(seed=st.integers(0, 999), huge=st.floats(1, 100))
def test_a_huge_constant_dimension_does_not_drown_the_others(seed, huge):
    torch.manual_seed(seed)
    x = torch.randn(50, 64)
    x[:, 3] += huge
    assert error(nn.Linear(64, 48), x) < 0.02


def error_at_the_largest_levels():
    torch.manual_seed(0)
    linear = nn.Linear(64, 48)
    linear.weight.data = torch.randn(48, 64).sign()
    x = torch.randn(25, 64).sign()
    return error(linear, torch.cat([x, -x]))


@pytest.mark.parametrize("instructions", ["SSE41", "AVX2", "AVX512_CORE"])
def test_products_do_not_overflow_without_vnni(instructions):
    code = f"import {__name__} as own; print(own.error_at_the_largest_levels())"
    env = os.environ | {"ONEDNN_MAX_CPU_ISA": instructions}
    root = Path(__file__).parents[1]
    assert float(subprocess.check_output([sys.executable, "-c", code], env=env, cwd=root)) < 0.01
