PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo serve test lint systems

demo: $(VENV)/.installed
	@echo "== The same synthetic voice on both sides =="
	$(BIN)/voxweigh compare examples/synthetic_questioned_a.opus examples/synthetic_known_a.opus
	@echo; echo "== Two different synthetic voices =="
	$(BIN)/voxweigh compare examples/synthetic_questioned_b.opus examples/synthetic_known_a.opus

serve: $(VENV)/.web
	$(BIN)/voxweigh serve

test: $(VENV)/.test
	$(BIN)/pytest -n auto

# Remakes the bundled systems. `neural` needs `voxweigh models install campplus` first.
DATA ?= ../shared/data
SYSTEMS ?= gmm-baseline gmm ivector neural
CACHE ?= $(VENV)/copies
gmm-baseline = --kind gmm --weights none --plain-calibration
gmm = --kind gmm
ivector = --kind ivector
neural = --kind neural --model campplus

systems: $(SYSTEMS:%=system-%)

system-%: $(VENV)/.installed
	$(BIN)/voxweigh train $(DATA)/speech/train/manifest.csv $($*) --out $(VENV)/$* \
		--calibration $(DATA)/speech/calibration/manifest.csv --hold-out 17 \
		--noise $(DATA)/noise/train/manifest.csv --rooms $(DATA)/rir/train/manifest.csv \
		--population "English audiobook readers of LibriSpeech" --cache $(CACHE)
	rm -rf src/voxweigh/bundled/$*
	mv $(VENV)/$* src/voxweigh/bundled/

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e .
	touch $@

$(VENV)/.test $(VENV)/.lint $(VENV)/.web: $(VENV)/.%: $(VENV)/.installed
	$(BIN)/pip install -q -e ".[$*]"
	touch $@
