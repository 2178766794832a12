PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
# PyPI's torch needs a card from Turing on and a driver from 580 on, and on Windows has no CUDA.
suiting_gpu = $(shell nvidia-smi --query-gpu=compute_cap,driver_version --format=csv,noheader 2>/dev/null | \
	awk -F ', ' -v os='$(OS)' 'NR == 1 && $$2 + 0 {print ($$1 < 7.5 || ($$2 + 0 < 580 && $$1 < 10)) ? "cu126" : os == "Windows_NT" ? "cu130" : ""}')
ifeq ($(origin TORCH),undefined)
TORCH := $(if $(wildcard $(VENV)/installed*),,$(suiting_gpu))
endif
INSTALLED := $(VENV)/installed$(TORCH:%=-%)

SEED ?= 0
SEEDS ?= 3
WELLS ?= kansas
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

field := $(RUNS)/demo/joined/$(shell date +%Y%m%d-%H%M%S)/seismic

# $(call inputs,data set,kind of data)
inputs = --config $(1) $(if $(DATA),--data.$(2) "$(DATA)") \
	$(if $(paper),$(addprefix --config ,$(wildcard configs/$(2)_paper.yaml configs/$(1)_paper.yaml)))
# $(call fit,data set,default network,kind of data)
fit = fit $(call inputs,$(1),$(3)) $(if $(MODEL),--model.network $(MODEL)) \
	--seed_everything $(SEED) --out "$(call run,$(1),$(2))$(args_name)" $(ARGS)
# $(call suite,kind of data,data set)
suite = $(BIN)/python -m benchmarks.suite $(1) --seeds $(SEEDS) \
	--out "$(RUNS)/compare-$(2)$(if $(paper),-paper)$(args_name)" --

.PHONY: help install demo train-f3 finetune-parihaka giat-kansas giat-force compare-seismic \
	compare-wells dashboard bench test lint

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  make %-19s %s\n", $$1, $$2}' Makefile
	@echo
	@echo "  Training takes DATA=local-copy SEED=1 MODEL=ukan RECIPE=paper ARGS='--trainer.max_steps 50'."
	@echo "  A comparison takes SEEDS=3 in place of SEED and MODEL."
	@echo "  make install TORCH=cu126 takes that build of torch, for an older card or driver."

install: $(INSTALLED) ## Set up .venv with tested versions; every other target does this itself

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(if $(TORCH),$(BIN)/python -m pip install --index-url https://download.pytorch.org/whl/$(TORCH) \
		"$$(grep '^torch==' constraints.txt)+$(TORCH)")
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev,onnx,xgboost]'
	$(if $(TORCH),@rm -f $(VENV)/installed-*)
	@touch $@ $(VENV)/installed

demo: $(INSTALLED) ## Run both tools on synthetic data, alone and then joined by wells, offline
	$(BIN)/seisfacies demo --out "$(RUNS)/demo/seismic"
	$(BIN)/lithogiat demo --out "$(RUNS)/demo/wells"
	$(BIN)/python -m benchmarks.examples "$(dir $(field))"
	$(BIN)/lithogiat fit --data.wells "$(field)/cored" --data.label LITH --data.folds 1 \
		--model.members 1 --trainer.max_steps 100 --out "$(field)/log_run"
	$(BIN)/lithogiat predict "$(field)/log_run" "$(field)/logs" --out "$(field)/lithology"
	$(BIN)/seisfacies fit --data.seismic "$(field)/survey.sgy" \
		--data.labels "$(field)/lithology/intervals.csv" --data.well_heads "$(field)/well_heads.csv" \
		--data.time_depth "$(field)/time_depth.csv" --data.deviation "$(field)/deviation.csv" \
		--trainer.max_steps 200 --out "$(field)/run"
	$(BIN)/seisfacies predict "$(field)/run" "$(field)/survey.sgy" --out "$(field)/result"

train-f3: $(INSTALLED) ## Train GAT-UKAN on the F3 benchmark, and score its two test blocks
	$(BIN)/seisfacies $(call fit,f3,gat_ukan,seismic)

finetune-parihaka: $(INSTALLED) ## Fine-tune the F3 run, or FROM=another, on Parihaka
	@test -d "$(FROM)" || { echo "No run at $(FROM). Run make train-f3 first, or give FROM=."; exit 1; }
	$(BIN)/seisfacies $(call fit,parihaka,gat_ukan,seismic) --from_run "$(FROM)"

giat-kansas: $(INSTALLED) ## Train GIAT on the Kansas wells, and score the 800 blind samples
	$(BIN)/lithogiat $(call fit,kansas,giat,wells)

giat-force: $(INSTALLED) ## Train GIAT on FORCE 2020, and score its hidden wells
	$(BIN)/lithogiat $(call fit,force,giat,wells)

compare-seismic: $(INSTALLED) ## Train U-Net, U-KAN, GAT-UKAN and its ablations on F3, and compare them
	$(call suite,seismic,f3) $(call inputs,f3,seismic) $(ARGS)

compare-wells: $(INSTALLED) ## Compare GIAT, its paper's other networks and XGBoost on Kansas, or WELLS=force
	$(call suite,wells,$(WELLS)) $(call inputs,$(WELLS),wells) $(if $(paper),,--data.folds 9) $(ARGS)

dashboard: $(INSTALLED) ## Create the W&B workspaces that compare runs; needs `wandb login`
	$(BIN)/python -m common.training.dashboard

bench: $(INSTALLED) ## Time the networks against U-KAN as published
	$(BIN)/python -m benchmarks.speed --out "$(RUNS)/bench" $(ARGS)

test: $(INSTALLED) ## Run the tests, offline
	$(BIN)/python -m pytest $(ARGS)

lint: $(INSTALLED) ## Run ruff on everything, and mypy and import-linter on the source
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
