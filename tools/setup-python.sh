#!/bin/sh
# Makes the checkout's Python environment, .venv: Triton, CPU torch and tools/requirements.txt.
# Does nothing when the environment already matches this script and the requirements.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
environment=$root/.venv
if [ -L "$environment" ]; then environment=$(readlink -f "$environment"); fi
stamp=$environment/.jumar-setup
wanted=$(cat "$0" "$root/tools/requirements.txt" | cksum)
if [ -f "$stamp" ] && [ "$(cat "$stamp")" = "$wanted" ]; then exit 0; fi

# Later versions of Triton have no block pointers, which many Ascend kernels use.
triton=3.6.0

if [ -x "$environment/bin/python" ] && "$environment/bin/python" -c \
    "import torch, triton; assert triton.__version__ == '$triton'" 2>/dev/null; then
  :
elif command -v micromamba >/dev/null; then
  # conda-forge has a torch without CUDA; PyPI's Linux build brings gigabytes of it.
  "$root/tools/conda-create.sh" "$environment" python=3.12 pip "numpy<2.3" pytorch-cpu "triton=$triton"
else
  echo "note: without micromamba, torch comes from PyPI, with several gigabytes of CUDA libraries" >&2
  python3 -m venv "$environment"
  "$environment/bin/python" -m pip install --quiet torch "triton==$triton"
fi

"$environment/bin/python" -m pip install --quiet --disable-pip-version-check --root-user-action=ignore \
  --requirement "$root/tools/requirements.txt"
"$environment/bin/python" -c "import torch, triton"
echo "$wanted" >"$stamp"
