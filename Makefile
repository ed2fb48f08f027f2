PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
# cpu or cuda. A cluster's login node has no GPU, but its jobs do.
TORCH ?= $(shell { nvidia-smi -L || command -v sbatch; } >/dev/null 2>&1 && echo cuda || echo cpu)
CPU_TORCH := torch==2.16.0+cpu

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

# On Linux, PyPI's torch brings gigabytes of CUDA. For a CPU, PyTorch's own small build goes in
# first. Where its index is out of reach, PyPI's serves as well.
.venv/installed-$(TORCH): pyproject.toml .python-version
	@$(BIN)/python -V 2>/dev/null | grep -qxF "$$($(PYTHON) -V)" || $(PYTHON) -m venv --clear .venv
	@rm -f .venv/installed-*
	@if [ "$(TORCH)" != cpu ]; then \
		if $(BIN)/pip freeze | grep -q '^torch==.*+cpu'; then $(BIN)/pip uninstall -qy torch; fi; \
	elif [ "$$(uname)" = Linux ]; then \
		$(BIN)/pip install -q --no-deps --retries 1 $(CPU_TORCH) \
			--index-url https://download.pytorch.org/whl/cpu 2>/dev/null || \
		echo "PyTorch's CPU build is out of reach; installing the one from PyPI"; \
	fi
	$(BIN)/pip install -q -e '.[dev]'
	@touch $@
