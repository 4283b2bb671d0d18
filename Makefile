# The front door. CMake does the building; these targets also install what is missing.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
PYTHON := .venv/bin/python

CONFIGURE = cmake -G Ninja -DCMAKE_CXX_COMPILER=$$(command -v clang++-19 || echo clang++) $(CMAKE_FLAGS)
FUZZ_SECONDS ?= 60

.PHONY: all system python demo test lint bench install wheel fuzz test-asan test-tsan test-aarch64 clean

all: $(BUILD)/build.ninja
	cmake --build $(BUILD)

system:
	@tools/setup-system.sh

python: system
	@tools/setup-python.sh

$(BUILD)/build.ninja: | system
	$(CONFIGURE) -S . -B $(BUILD)

demo: all
	@examples/demo.sh $(BUILD)/bin/jumar

test: all python
	cmake --build $(BUILD) --target unit_tests
	ctest --test-dir $(BUILD) --output-on-failure --parallel $(JOBS)
	JUMAR_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q --numprocesses $(JOBS)

lint: all python
	tools/lint.sh $(BUILD)

bench: all python
	$(PYTHON) bench/run.py $(BUILD)/bin/jumar

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

wheel: system
	tools/wheel.sh $(BUILD)-wheel dist

fuzz: system
	@tools/setup-system.sh libclang-rt-19-dev
	$(CONFIGURE) -S . -B $(BUILD)-fuzz -DJUMAR_TESTS=OFF -DJUMAR_FUZZERS=ON -DFUZZ_SECONDS=$(FUZZ_SECONDS)
	cmake --build $(BUILD)-fuzz --target fuzz

test-asan test-tsan: test-%: python
	@tools/setup-system.sh libclang-rt-19-dev
	$(CONFIGURE) -S . -B $(BUILD)-$* -DJUMAR_SANITIZER=$*
	cmake --build $(BUILD)-$* --target all unit_tests
	tools/sanitized.sh $(BUILD)-$* ctest --test-dir $(BUILD)-$* --output-on-failure --parallel $(JOBS)
	tools/sanitized.sh $(BUILD)-$* $(PYTHON) -m pytest -q --numprocesses $(JOBS)

test-aarch64: system
	@tools/setup-system.sh qemu-user libstdc++-12-dev-arm64-cross
	tools/aarch64-libraries.sh $(BUILD)-aarch64/libraries
	$(CONFIGURE) -S tests/aarch64 -B $(BUILD)-aarch64 --toolchain $(abspath tests/aarch64/toolchain.cmake)
	cmake --build $(BUILD)-aarch64
	ctest --test-dir $(BUILD)-aarch64 --verbose

clean:
	rm -rf $(BUILD) $(addprefix $(BUILD)-,wheel fuzz asan tsan aarch64)
