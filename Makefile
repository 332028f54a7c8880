PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
READY := .venv/.installed
# Tables that are too large to publish, or that only the leaderboard needs.
UNPUBLISHED := costs folds tuning standings checksums leaderboard leads

# Each has a file in config/, and a target that runs it. Those in FINDINGS have a page in docs/results.
FINDINGS := real confirm rules wrong-costs coverage logged
STUDIES := quick $(FINDINGS) leaderboard leaderboard-real

.PHONY: study $(STUDIES) peers econml test compile lint test-slow test-libraries test-platforms test-install test-slurm test-lsf benchmark figures check-published publish $(FINDINGS:%=publish-%) publish-leaderboard publish-leaderboard-real publish-claims publish-peers rule-graph report-picture lock

study: $(READY)
	$(BIN)/costbench run --cores $(CORES)

$(STUDIES): $(READY)
	$(BIN)/costbench run --cores $(CORES) --configfile config/$@.yaml

peers: .venv-peers/.installed
	.venv-peers/bin/costbench run --cores $(CORES) --configfile config/confirm.yaml config/peers.yaml

econml: .venv-peers/.installed
	.venv-peers/bin/python -m benchmarks.peers.econml_value

test: $(READY)
	$(MAKE) --no-print-directory -j2 lint compile
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal -m "not slow"

test-slow: compile
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal -m slow

compile: $(READY)
	$(BIN)/python -m costbench.trees.warm_up

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/lint-imports

test-libraries:
	PYTHON=$(PYTHON) bash tests/system/libraries.sh $(VERSIONS)

test-platforms: $(READY)
	$(BIN)/mypy --platform win32
	$(BIN)/python tests/system/wheels.py

test-install: $(READY)
	PYTHON=$(PYTHON) bash tests/system/install.sh

test-slurm: $(READY)
	bash tests/system/slurm.sh

test-lsf: $(READY)
	$(BIN)/pytest tests/system/lsf.py

benchmark: $(READY)
	$(BIN)/python -m benchmarks $(PARTS)

figures: $(READY)
	$(BIN)/costbench redraw docs/results --out figures/published

check-published: study
	$(BIN)/costbench diff results docs/results

# Copies the results in $(1) to $(2), without the tables that hold only a header, and redraws them there.
# $(3) names unpublished tables to keep all the same.
define publish
	mkdir -p $(2)
	cp $(1)/*.csv $(1)/run.json $(2)
	rm $(patsubst %,$(2)/%.csv,$(filter-out $(3),$(UNPUBLISHED)))
	for table in $(2)/*.csv; do [ $$(wc -l < $$table) -gt 1 ] || rm $$table; done
	$(BIN)/costbench redraw $(2) --out $(2)
endef

publish: study
	$(call publish,results,docs/results)

$(FINDINGS:%=publish-%): publish-%: %
	$(call publish,results/$*,docs/results/$*)

publish-leaderboard: leaderboard
	$(BIN)/costbench leaderboard results/leaderboard --against results/leaderboard --out docs/results/leaderboard

publish-leaderboard-real: leaderboard-real
	$(BIN)/costbench leaderboard results/leaderboard-real --against results/leaderboard-real --out docs/results/leaderboard/real

publish-claims: compile
	$(BIN)/python -m benchmarks.claims docs/results/claims/claims.csv
	$(BIN)/python -m benchmarks.logged_claims docs/results/claims/logged.csv

publish-peers: peers $(READY)
	$(call publish,results/peers,docs/results/peers,leaderboard standings)

rule-graph: $(READY)
	$(BIN)/snakemake --rulegraph | dot -Tpng -Gdpi=70 -o docs/rule-graph.png

report-picture: $(READY)
	$(BIN)/costbench compare examples/loans.csv --target outcome --costs examples/costs.csv --out verdict
	chromium --headless --disable-gpu --disable-background-networking --hide-scrollbars \
		$$([ $$(id -u) = 0 ] && echo --no-sandbox) --user-data-dir=$$(mktemp -d) \
		--window-size=860,560 --screenshot=docs/report.png verdict/report.html

lock:
	uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate \
		--custom-compile-command "make lock" pyproject.toml -o requirements.lock

# pip would byte-compile on one core. A package's file that does not compile is no reason to stop.
$(READY): requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile -r requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	$(BIN)/python -m compileall -qq -j0 src .venv/lib || true
	touch $@

.venv-peers/.installed: benchmarks/peers/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet -r benchmarks/peers/requirements.txt --editable ".[workflow]"
	touch $@
