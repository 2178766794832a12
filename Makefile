PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALLED := $(VENV)/installed

SEED ?= 0
RECIPE ?= default
RUNS ?= runs

ifeq ($(filter default paper,$(RECIPE)),)
$(error RECIPE is default or paper, not $(RECIPE))
endif

# A run is named by all that makes it differ, as in runs/f3-ukan-paper-seed1-trainer.max_steps-50.
paper := $(filter paper,$(RECIPE))
args_name := $(shell printf '%s' '$(subst ',,$(if $(ARGS), $(ARGS)))' | tr -cs 'A-Za-z0-9_.' '-' | cut -c -100)
run = $(RUNS)/$(1)-$(or $(MODEL),$(2))$(if $(paper),-paper)-seed$(SEED)
f3_run := $(call run,f3,gat_ukan)
FROM ?= $(firstword $(wildcard $(f3_run)$(args_name)) $(f3_run))

# $(call fit,data set,default network,recipe family,data flag)
fit = fit --config configs/$(1).yaml \
	$(if $(paper),$(addprefix --config ,$(wildcard configs/$(3)_paper.yaml configs/$(1)_paper.yaml))) \
	$(if $(DATA),--data.$(4) "$(DATA)") $(if $(MODEL),--model.network $(MODEL)) \
	--seed_everything $(SEED) --out "$(call run,$(1),$(2))$(args_name)" $(ARGS)

.PHONY: help install demo train-f3 finetune-parihaka giat-kansas giat-force compare-seismic \
	compare-wells bench test lint

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  make %-19s %s\n", $$1, $$2}' Makefile
	@echo
	@echo "  Training takes DATA=local-copy SEED=1 MODEL=ukan RECIPE=paper ARGS='--trainer.max_steps 50'."

install: $(INSTALLED) ## Set up .venv with tested versions; every other target does this itself

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev,onnx,xgboost]'
	@touch $@

demo: $(INSTALLED) ## Train and predict with both models on synthetic data, offline
	$(BIN)/seisfacies demo --out "$(RUNS)/demo/seismic"
	$(BIN)/lithogiat demo --out "$(RUNS)/demo/wells"

train-f3: $(INSTALLED) ## Train GAT-UKAN on the F3 benchmark, and score its two test blocks
	$(BIN)/seisfacies $(call fit,f3,gat_ukan,seismic,seismic)

finetune-parihaka: $(INSTALLED) ## Fine-tune the F3 run, or FROM=another, on Parihaka
	@test -d "$(FROM)" || { echo "No run at $(FROM). Run make train-f3 first, or give FROM=."; exit 1; }
	$(BIN)/seisfacies $(call fit,parihaka,gat_ukan,seismic,seismic) --from_run "$(FROM)"

giat-kansas: $(INSTALLED) ## Train GIAT on the Kansas wells, and score the 800 blind samples
	$(BIN)/lithogiat $(call fit,kansas,giat,wells,wells)

giat-force: $(INSTALLED) ## Train GIAT on FORCE 2020, and score its hidden wells
	$(BIN)/lithogiat $(call fit,force,giat,wells,wells)

compare-seismic: $(INSTALLED) ## Train U-Net, U-KAN, GAT-UKAN and its ablations on F3, and compare them
	$(BIN)/python -m benchmarks.suite seismic --out "$(RUNS)/compare-seismic$(args_name)" -- \
		--config configs/f3.yaml $(if $(DATA),--data.seismic "$(DATA)") $(ARGS)

compare-wells: $(INSTALLED) ## Train GIAT, its paper's other networks and XGBoost on Kansas, and compare them
	$(BIN)/python -m benchmarks.suite wells --out "$(RUNS)/compare-wells$(args_name)" -- \
		--config configs/kansas.yaml $(if $(DATA),--data.wells "$(DATA)") $(ARGS)

bench: $(INSTALLED) ## Time the networks against U-KAN as published
	$(BIN)/python -m benchmarks.speed --out "$(RUNS)/bench" $(ARGS)

test: $(INSTALLED) ## Run the tests, offline
	$(BIN)/python -m pytest $(ARGS)

lint: $(INSTALLED) ## Run ruff on everything, and mypy on the source
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
