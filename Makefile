VERSION ?= 1.34
PYTHON ?= python3
BIN := .venv/bin
ENV := .venv/installed

.PHONY: capture test test-cluster check bench

capture: $(ENV)  ## Capture VERSION; pass other options in ARGS
	@scripts/system-packages capture
	$(BIN)/fixturegen capture $(VERSION) $(ARGS)

test: $(ENV)  ## The fixtures, and every test that needs no cluster
	$(BIN)/pytest $(ARGS)

test-cluster: $(ENV)  ## The tests on real clusters; needs root
	@scripts/system-packages rig
	$(BIN)/pytest -m cluster tests/cluster $(ARGS)

check: $(ENV) .venv/actionlint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	.venv/actionlint/bin/actionlint .github/workflows/*.yml

bench: $(ENV) .venv/prometheus  ## On Debian; the rows that start clusters need root
	@scripts/system-packages rig
	$(BIN)/python -m benchmarks $(ARGS)

$(ENV): pyproject.toml
	@$(PYTHON) -c 'import ensurepip' 2> /dev/null || scripts/system-packages venv
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q fixturegen
	@touch $@

.venv/actionlint: | $(ENV)
	rm -rf $@.part
	$(BIN)/python -m fixturegen.cluster.conda $@.part actionlint
	mv $@.part $@

# Only promtool is wanted, so the package is unpacked and its server is not installed.
.venv/prometheus: | $(ENV)
	cd .venv && { apt-get download prometheus || { apt-get update -qq && apt-get download prometheus; }; }
	dpkg --extract .venv/prometheus_*.deb $@
