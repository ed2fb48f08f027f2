"""What suits the device at hand."""

import os
import platform

import torch

from lightning_app.encoding.settings import Precision
from lightning_app.errors import WickitError


def best_device() -> torch.device:
    """A GPU if there is one. Processes that a launcher starts each take their own."""
    if not (device := torch.accelerator.current_accelerator(check_available=True)):
        return torch.device("cpu")
    local = int(os.environ.get("LOCAL_RANK") or os.environ.get("SLURM_LOCALID") or 0)
    return torch.device(device.type, local % torch.accelerator.device_count())


def resolve_precision(precision: Precision, device: torch.device) -> Precision:
    """Auto is bfloat16 only where it is native: emulated, it is several times slower."""
    x86 = device.type == "cpu" and platform.machine().lower() in ("x86_64", "amd64")
    integer = x86 and torch.backends.mkldnn.is_available()
    if precision == "int8" and not integer:
        raise WickitError("precision int8 needs an x86 CPU; fastest suits any device")
    if precision == "fastest" and integer:
        return "int8"
    if precision not in ("auto", "fastest"):
        return precision
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = (
            device.type == "cpu"
            and torch.backends.cpu.get_cpu_capability() == "AVX512"
            and torch.cpu._is_avx512_bf16_supported()
        )
    return "bfloat16" if native else "float32"


def batch_pieces(device: torch.device) -> int:
    """A CPU is fastest while a batch stays in its cores' caches; a GPU wants far more at once."""
    return min(512 * torch.get_num_threads(), 4096) if device.type == "cpu" else 16384
