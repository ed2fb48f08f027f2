PYTHON ?= python3
BIN := .venv/bin
# cpu or cuda. A cluster's login node has no GPU, but its jobs do.
TORCH ?= $(shell { nvidia-smi -L || command -v sbatch; } >/dev/null 2>&1 && echo cuda || echo cpu)
CPU_TORCH := torch==2.13.0+cpu

.PHONY: run test lint install

run: install
	$(BIN)/wickit judge data/sample --model fast --out runs/judged.tsv
	$(BIN)/wickit score data/sample runs/judged.tsv --task ogwic
	$(BIN)/wickit fit --init fast

test: install
	$(BIN)/pytest -n auto --maxprocesses 4

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed-$(TORCH)

# On Linux, PyPI's torch brings gigabytes of CUDA. For a CPU, that build goes in first:
# from the sources that pip is set up with if they have it, else from PyTorch's own.
.venv/installed-$(TORCH): pyproject.toml
	$(PYTHON) -m venv .venv
	@rm -f .venv/installed-*
	@if [ "$(TORCH)" != cpu ]; then \
		if $(BIN)/pip freeze | grep -q '^torch==.*+cpu'; then $(BIN)/pip uninstall -qy torch; fi; \
	elif [ "$$(uname)" = Linux ]; then \
		$(BIN)/pip install -q --no-deps $(CPU_TORCH) 2>/dev/null || \
		$(BIN)/pip install --no-deps $(CPU_TORCH) --index-url https://download.pytorch.org/whl/cpu; \
	fi
	$(BIN)/pip install -q -e '.[dev]'
	@touch $@
