PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: setup demo up down test test-long lint classifier published lock

setup: $(INSTALLED)
	$(BIN)/crosstrace prepare

demo: $(INSTALLED)
	@library=$$(mktemp -d) && trap 'rm -rf "$$library"' EXIT && set -x && \
	$(BIN)/crosstrace add examples/sources --library "$$library" && \
	$(BIN)/crosstrace check examples/essay.txt --library "$$library"

up: $(INSTALLED)
	$(BIN)/python -m crosstrace_services.local up .run

down: $(INSTALLED)
	$(BIN)/python -m crosstrace_services.local down .run

test: $(INSTALLED)
	$(BIN)/pytest

test-long: $(INSTALLED)
	$(BIN)/pytest -m long

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Trains the classifier that ships. DATA holds the folders parallel and pan13-train.
classifier: $(INSTALLED)
	@test -n "$(DATA)" || { echo "usage: make classifier DATA=FOLDER" >&2; exit 2; }
	built=$$(mktemp -d) && trap 'rm -rf "$$built"' EXIT && export PATH="$(CURDIR)/$(BIN):$$PATH" && \
	training/build_collections.sh "$(DATA)/parallel" "$$built" && \
	crosstrace train "$$built"/* "$(DATA)/pan13-train" --out shared/crosstrace/models/classifier.json

# Fits the papers' methods. DATA holds the folder parallel.
published: $(INSTALLED)
	@test -n "$(DATA)" || { echo "usage: make published DATA=FOLDER" >&2; exit 2; }
	built=$$(mktemp -d) && trap 'rm -rf "$$built"' EXIT && export PATH="$(CURDIR)/$(BIN):$$PATH" && \
	export CROSSTRACE_TRANSLATION_MODEL=google/flan-t5-base && \
	training/build_paper_collections.sh "$(DATA)/parallel" "$$built" && \
	fit() { crosstrace train "$$built/$$2" --method $$1 --out shared/crosstrace/methods/$$1.json; } && \
	fit translate-first training && fit fingerprints training && \
	fit simulated-embeddings training-untranslated

# Secrets for docker-compose.yml.
.env:
	umask 077 && for name in POSTGRES REDIS GRAFANA; do \
		echo "$${name}_PASSWORD=$$($(PYTHON) -c 'import secrets; print(secrets.token_hex(24))')"; \
	done > $@

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml --output-file requirements.lock

$(INSTALLED): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Crosstrace needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@
