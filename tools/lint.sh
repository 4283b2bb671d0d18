#!/bin/bash
# Runs the linters and the type checker. The argument is a configured build folder.
set -euo pipefail
cd "$(dirname "$0")/.."
python=.venv/bin/python

sources() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

$python tools/check_layers.py
$python tools/check_chips.py
$python tools/api_table.py | diff docs/api.md - || { echo "regenerate docs/api.md with tools/api_table.py"; exit 1; }
sources '*.h' '*.cpp' | xargs -0 clang-format-19 --dry-run --Werror
$python -m ruff format --check --quiet
$python -m ruff check --quiet
sources 'python/*.py' 'tools/*.py' 'bench/*.py' | xargs -0 $python -m mypy --strict

# From version 22 clang-tidy skips system headers, which makes it four times quicker than Debian's.
[ -x "$1/lint/bin/clang-tidy" ] || tools/conda-create.sh "$(realpath "$1")/lint" clang-tools=22 clang-22
$python tools/tidy.py "$1"
