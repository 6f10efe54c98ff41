# Every target sets up .venv itself.
#   make demo | test | lint | bench
#   make table1 DATA=path      one table of the papers; DATA=synthetic runs it on the studio
#   make tables DATA=folder    all of them; the folder holds ixmas/, numa/, wvu/, muhavi/ and infar/
#   make fir DATA=path         a whole public dataset; also fir7, fir-rews, fir-events, jhmdb, numa-skeletons and ixmas-subset
# OUT is the folder for results, and ARGS goes to jsrda: make table1 DATA=path ARGS='--set seed=1 --jobs 4'

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := PYTHONWARNINGS=ignore $(BIN)/python -m pip install --quiet --disable-pip-version-check
OUT ?= runs

ixmas_targets := table1 table2 table8 figure4
numa_targets := table3 table4 figure6
wvu_targets := table5 figure8
muhavi_targets := table6 table7 excerpts
infar_targets := infar
DATASETS := ixmas numa wvu muhavi infar
TABLES := $(foreach dataset,$(DATASETS),$($(dataset)_targets))
WHOLE := fir fir7 fir-rews fir-events jhmdb numa-skeletons ixmas-subset
fir_targets := fir fir7 fir-rews fir-events
jhmdb_targets := jhmdb
numa-skeletons_targets := numa-skeletons
ixmas-subset_targets := ixmas-subset

# The shell reads these from the environment, so that a path may hold any character.
export DATA OUT
dataset_of = $(strip $(foreach dataset,$(DATASETS) $(WHOLE),$(if $(filter $1,$($(dataset)_targets)),$(dataset))))

.PHONY: demo install test lint bench tables $(TABLES) $(WHOLE)

demo: install
	$(BIN)/jsrda demo --out "$$OUT/demo" $(ARGS)

install: $(VENV)/.installed

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	$(INSTALL) --editable '.[$*]'
	@touch $@

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.installed-bench
	$(BIN)/python -m scripts.bench $(ARGS)

jhmdb ixmas-subset: $(VENV)/.installed-network

$(TABLES) $(WHOLE): install
	@data="$${DATA:-data/$(call dataset_of,$@)}"; \
	if [ "$$data" != synthetic ] && [ -n "$(IN_FOLDER)" -a -n "$$DATA" -o -d "$$data/$(call dataset_of,$@)" ]; \
	then data="$$data/$(call dataset_of,$@)"; fi; \
	set -x; $(BIN)/jsrda run --config $(@:infar=infar-study).yaml --data "$$data" --out "$$OUT/$@" $(ARGS)

# One at a time, since each uses every core, and on past a dataset that is missing.
tables: install
	@$(MAKE) --no-print-directory --keep-going --jobs 1 $(TABLES) IN_FOLDER=yes
