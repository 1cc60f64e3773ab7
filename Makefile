PYTHON ?= python3
BIN := .venv/bin
LEROBOT ?= .lerobot
COMPAT ?= .compat
EXTRAS := server model mcp data cluster robots
# Modules are compiled when first imported: most of those installed never are, and the tests start many processes.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo quick test test-lerobot test-lowest test-newest lint

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/eisa run pick_place --robot panda --out runs/demo-panda --overwrite
	$(BIN)/eisa run pick_place --robot ur5e --out runs/demo-ur5e --overwrite

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --num-workers 2
	$(BIN)/lint-imports

quick: install
	$(BIN)/ruff check .
	$(BIN)/pytest --quiet --numprocesses auto --dist worksteal -m "not slow"

test: lint
	$(BIN)/pytest --quiet --numprocesses auto --dist worksteal

# LeRobot needs Python 3.12 and torch, so it gets an environment of its own (2 GB), made with micromamba.
$(LEROBOT)/bin/lerobot-info:
	micromamba create --yes --quiet --prefix $(LEROBOT) --channel conda-forge \
		python=3.12 pip 'pytorch=2.10.0=cpu*' 'torchvision=0.25.0=cpu*' 'numpy<2.3'
	$(LEROBOT)/bin/pip install --quiet 'lerobot[dataset,training]==0.7.1'

test-lerobot: install $(LEROBOT)/bin/lerobot-info
	$(BIN)/python -m benchmarks.lerobot_loader $(LEROBOT)/bin/python

# The two ends of what pyproject.toml allows, each in an environment of its own (1.5 GB), made with micromamba.
$(COMPAT)/%/bin/uv:
	micromamba create --yes --quiet --prefix $(COMPAT)/$* --channel conda-forge python=$* pip
	$(COMPAT)/$*/bin/pip install --quiet uv

define smoke
	$< pip install --quiet --python $(<D)/python --upgrade --resolution $(1) --only-binary :all: --no-binary pycollada \
		--requirements pyproject.toml $(EXTRAS:%=--extra %)
	$< pip install --quiet --python $(<D)/python --reinstall --no-deps .
	env -u PYTHONPATH $(<D)/python benchmarks/smoke.py
endef

test-lowest: $(COMPAT)/3.11/bin/uv
	$(call smoke,lowest-direct)

test-newest: $(COMPAT)/3.14/bin/uv
	$(call smoke,highest)
