"""What suits the device at hand."""

import torch

from lightning_app.encoding.settings import Precision


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def resolve_precision(precision: Precision, device: torch.device) -> Precision:
    """Auto is bfloat16 only where it is native: emulated, it is several times slower."""
    if precision != "auto":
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
    """A CPU is fastest while a batch stays in its cache; a GPU wants far more at once."""
    return 1536 if device.type == "cpu" else 16384
