"""Measure how much of an adapter epoch on cached vectors goes to the network and optimiser.

python -m benchmarks.epoch data/raw/comedi
"""

import sys
import tempfile
import time
from typing import Any

from lightning.pytorch import Callback

from lightning_app.cli.main import main


class Stopwatch(Callback):
    """Times the forward pass, the backward pass and the update. The loss counts as outside."""

    def start(self, *_: Any) -> None:
        self.inside -= time.perf_counter()

    def stop(self, *_: Any) -> None:
        self.inside += time.perf_counter()

    on_before_backward = on_before_optimizer_step = start
    on_after_backward = stop

    def on_train_epoch_start(self, trainer: Any, module: Any) -> None:
        module.network.register_forward_pre_hook(self.start)
        module.network.register_forward_hook(self.stop)
        trainer.optimizers[0].register_step_post_hook(self.stop)
        self.inside, self.began = 0.0, time.perf_counter()

    def on_train_end(self, trainer: Any, module: Any) -> None:
        whole = time.perf_counter() - self.began  # with validation and checkpoints
        outside = 1 - self.inside / whole
        print(f"{trainer.global_step} steps in {whole:.1f} s, {outside:.0%} outside")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as runs:
        flags = ["--trainer.max_epochs=1", f"--trainer.default_root_dir={runs}"]
        flags += ["--trainer.accelerator=cpu", "--trainer.enable_progress_bar=true"]
        flags += ["--trainer.callbacks+=benchmarks.epoch.Stopwatch"]
        sys.exit(main(["fit", "--config=adapter-ogwic", f"--data.path={sys.argv[1]}", *flags]))
