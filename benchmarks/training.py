"""How many uses a second a preset trains on, and the peak memory of its steps.

python -m benchmarks.training data/raw/comedi accurate-senses [--data.encoder.precision float32]
"""

import resource
import sys
import tempfile
import time
from typing import Any

import torch
from lightning.pytorch import Callback

from lightning_app.cli.main import main

WARM_UP, STEPS = 2, 10


class Meter(Callback):
    """Times whole steps, with their batches and updates, and then ends the run."""

    def on_train_batch_end(
        self, trainer: Any, module: Any, loss: Any, step: Any, index: int
    ) -> None:
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        if index < WARM_UP:
            self.uses, self.began = 0, time.perf_counter()
            return
        self.uses += sum(len(batch.inputs) for _, batch in step)
        if index + 1 == WARM_UP + STEPS:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
            if module.device.type == "cuda":
                peak = torch.cuda.max_memory_allocated() / 1e9
            print(f"{self.uses / (time.perf_counter() - self.began):.1f} uses/s, {peak:.1f} GB")
            sys.exit()


if __name__ == "__main__":
    data, preset, *flags = sys.argv[1:]
    with tempfile.TemporaryDirectory() as runs:
        flags += ["--trainer.enable_progress_bar=false"]
        flags += [f"--trainer.default_root_dir={runs}", "--trainer.callbacks+=__main__.Meter"]
        sys.exit(main(["fit", f"--config={preset}", f"--data.path={data}", *flags]))
