"""Small programs and helpers for the tests of the driver and the command line."""

import os
import subprocess

from running import JUMAR, SUPPORT

KERNEL = """\
#ifndef VALUE
#define VALUE 42
#endif
__global__ __vector__ void store(__gm__ int32_t* out) {
  out[0] = VALUE;
}
"""

MAIN = """\
#include "device.h"
int main() {
  test::DeviceArray<int32_t> out(1);
  store<<<1, nullptr, nullptr>>>(out.get());
  std::printf("%d\\n", out.read()[0]);
}
"""

PROGRAM = KERNEL + MAIN


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def shell(script, cwd, env=None, jumar=JUMAR):
    """Runs bash lines, which must succeed, with $JUMAR and $SUPPORT set. Returns their output."""
    variables = {**os.environ, "JUMAR": str(jumar), "SUPPORT": str(SUPPORT), **(env or {})}
    done = subprocess.run(["bash", "-ec", script], cwd=cwd, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
