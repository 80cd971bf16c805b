VERSION ?= 1.34
PYTHON ?= python3
BIN := .venv/bin
ENV := .venv/installed
FROM_DEBIAN := .venv/prometheus .venv/prometheus-node-exporter
FROM_TESTING := .venv/containerd-2 .venv/prometheus-3 .venv/vmagent

.PHONY: capture test test-cluster peers check bench

capture: $(ENV)  ## Capture VERSION; pass other options in ARGS
	@scripts/system-packages capture
	$(BIN)/fixturegen capture $(VERSION) $(ARGS)

test: $(ENV)  ## The fixtures, in seconds; then every test that needs no cluster, on all cores
	$(BIN)/fixturegen verify
	@echo "Now fixturegen's own tests, which take some minutes."
	$(BIN)/pytest --numprocesses=auto --dist=worksteal $(ARGS)

test-cluster: $(ENV)  ## The tests on real clusters; needs root
	@scripts/system-packages rig
	$(BIN)/pytest -m cluster tests/cluster $(ARGS)

peers: $(FROM_DEBIAN) $(FROM_TESTING) .venv/kubectl .venv/datadog  ## Real programs that some tests meet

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

.venv/actionlint: PACKAGE := actionlint
.venv/kubectl: PACKAGE := kubernetes-client
.venv/actionlint .venv/kubectl: | $(ENV)
	rm -rf $@.part
	$(BIN)/python -m fixturegen.programs.conda $@.part $(PACKAGE)
	mv $@.part $@

# Debian's package is only unpacked, so no service is installed.
$(FROM_DEBIAN): | $(ENV)
	cd .venv && { apt-get download $(@F) || { apt-get update -qq && apt-get download $(@F); }; }
	dpkg --extract $@_*.deb $@

# The suite moves, so each asks for a least version.
.venv/containerd-2: PACKAGES := 2.0 containerd
.venv/prometheus-3: PACKAGES := 3.5 prometheus promtool
.venv/vmagent: PACKAGES := 1.145 victoria-metrics
$(FROM_TESTING): | $(ENV)
	scripts/debian-testing $@ $(PACKAGES)

# It pins many packages, so it gets an environment of its own.
.venv/datadog: | $(ENV)
	rm -rf $@.part
	$(PYTHON) -m venv --without-pip $@.part
	$(BIN)/pip --python $@.part/bin/python install --quiet --no-compile 'datadog-checks-base[deps]>=37'
	mv $@.part $@
