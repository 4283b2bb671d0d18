# The front door. CMake does the building; these targets also install what is missing.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
PYTHON := .venv/bin/python

.PHONY: all system python demo test lint bench install clean

all: $(BUILD)/build.ninja
	cmake --build $(BUILD)

system:
	@tools/setup-system.sh

python: system
	@tools/setup-python.sh

$(BUILD)/build.ninja: | system
	cmake -S . -B $(BUILD) -G Ninja -DCMAKE_CXX_COMPILER=$$(command -v clang++-19 || echo clang++)

demo: all
	@examples/demo.sh $(BUILD)/bin/jumar

test: all python
	cmake --build $(BUILD) --target unit_tests
	ctest --test-dir $(BUILD) --output-on-failure --parallel $(JOBS)
	JUMAR_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q --numprocesses $(JOBS)

lint: $(BUILD)/build.ninja python
	tools/lint.sh $(BUILD)

bench: all python
	$(PYTHON) bench/run.py $(BUILD)/bin/jumar

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

clean:
	rm -rf $(BUILD)
