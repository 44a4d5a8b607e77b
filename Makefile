PYTHON ?= python3
GRADES ?= labs/grades
BIN := .venv/bin
RECENT := import sys; sys.exit(sys.version_info < (3, 11) and "This needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: book test lab refresh lint test-edits test-grading test-public test-site pdf exam handouts public grades mark adjust remove bench lock clean

book: .venv/.book
	@$(BIN)/python -m tools.sphinx
	rm -rf _build/html
	$(BIN)/jupyter-book build . --quiet

test: .venv/.book
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 -q

lab: .venv/.book
	$(BIN)/python -m tools.notebooks

refresh: .venv/.book
	$(BIN)/python -m tools.refresh $(NOTEBOOKS)

lint: .venv/.extra-dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	node_modules/.bin/eslint .
	node_modules/.bin/prettier --check "**/*.{js,mjs}"

test-edits: .venv/.book
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist load -q tests/chapters/edits

test-grading: .venv/.extra-grading .venv/.extra-browser
	$(BIN)/pytest -n 2 -q tests/labs/grading

test-public: book
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 -q tests/public

test-site: book .venv/.extra-browser node_modules/.installed
	$(BIN)/pytest -q tests/site

pdf: book .venv/.extra-browser
	$(BIN)/python -m tools.pdf

exam: .venv/.book
	@$(BIN)/python -m tools.exam "$(SEED)"

handouts: .venv/.book
	$(BIN)/python -m tools.labs.handouts

public: .venv/.book
	$(if $(LAB)$(CHAPTER),$(error The options are LABS and CHAPTERS, with an S))
	@$(BIN)/python -m tools.public --to "$(TO)" --repository "$(REPOSITORY)" \
		--chapters "$(CHAPTERS)" --labs "$(LABS)" --discard "$(DISCARD)"

GRADING = @$(BIN)/python -m tools.labs.grading --grades "$(GRADES)"

grades: .venv/.extra-grading
	$(GRADING) grades $(if $(SUBMISSIONS),"$(SUBMISSIONS)") --lab "$(LAB)" \
		$(if $(ROSTER),--roster "$(ROSTER)") \
		$(if $(TIMEOUT),--timeout "$(TIMEOUT)") $(if $(filter no,$(SANDBOX)),--no-sandbox)

mark: .venv/.extra-grading
	$(GRADING) mark $(if $(PORT),--port "$(PORT)")

adjust: .venv/.extra-grading
	$(GRADING) adjust -- "$(LAB)" "$(STUDENT)" "$(POINTS)"

remove: .venv/.extra-grading
	$(GRADING) remove $(if $(INTO),--into="$(INTO)") -- "$(STUDENT)"

bench: .venv/.extra-bench
	$(BIN)/python -m benchmarks $(JOBS)

lock: .venv/.extra-dev
	$(BIN)/uv pip compile pyproject.toml --extra book --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.txt

clean:
	rm -rf _build

.venv/.book: requirements.txt pyproject.toml
	@$(BIN)/python -c '$(RECENT)' 2>/dev/null || \
		{ $(PYTHON) -c '$(RECENT)' && $(PYTHON) -m venv --clear .venv; }
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

.venv/.extra-%: .venv/.book
	$(BIN)/python -m pip install --quiet -c requirements.txt -e ".[$*]"
	touch $@

node_modules/.installed: package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	touch $@
