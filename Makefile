PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PACKAGES := core chains cli documents evals models prompts retrievers tools
FILES := $(sort $(shell find $(PACKAGES) -name '*.py' -o -name '*.yaml' -o -name '*.json'))
INSTALL := $(BIN)/pip install --quiet -c constraints.txt --config-settings editable_mode=strict

.PHONY: install demo test lint

# A strict editable install links each file, so it is repeated when the list of files changes.
install: $(VENV)/.dependencies
	@test -d build && echo '$(FILES)' | cmp -s - $(VENV)/.files || \
		{ $(INSTALL) --no-deps -e . && echo '$(FILES)' > $(VENV)/.files; }

$(VENV)/.dependencies: pyproject.toml constraints.txt
	@echo "Installing Quoth into $(VENV); the first time takes a few minutes."
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet 'pip>=24'
	$(INSTALL) -e '.[all,dev]'
	@echo '$(FILES)' > $(VENV)/.files
	@touch $@

demo: install
	$(BIN)/quoth ask "Which medicines were stopped?" examples/discharge.txt
	$(BIN)/quoth ask "Where will she have physiotherapy?" examples/discharge.txt
	$(BIN)/quoth ask "Does she smoke?" examples/discharge.txt
	$(BIN)/quoth ask "What is her blood type?" examples/discharge.txt

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p quoth
	$(BIN)/lint-imports
