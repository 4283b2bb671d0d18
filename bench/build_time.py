"""Time from an edit to the verdict, as a ratio to compiling plain C++ with the same standard headers."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

HEADERS = "".join(f"#include <{name}>\n" for name in ("algorithm", "fstream", "iostream", "random", "vector"))
PLAIN = HEADERS + 'int main() { std::cout << std::vector<float>(256, 1.0F)[0] << "\\n"; }\n'
KERNEL = (
    HEADERS
    + """
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;

__global__ __vector__ void fill(__gm__ float* address) {
  GlobalTensor<float> out;
  out.SetGlobalBuffer(address, 256);
  LocalTensor<float> tile(TPosition::VECCALC, 0, 256);
  Duplicate(tile, 1.0F, 256);
  PipeBarrier<PIPE_ALL>();
  DataCopy(out, tile, 256);
}

int main() {
  void* device = nullptr;
  aclrtMalloc(&device, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
  fill<<<1, nullptr, nullptr>>>(static_cast<float*>(device));
  aclrtSynchronizeDevice();
  std::vector<float> host(256);
  aclrtMemcpy(host.data(), 1024, device, 1024, ACL_MEMCPY_DEVICE_TO_HOST);
  std::cout << host[0] << "\\n";
  aclrtFree(device);
}
"""
)


def best_seconds(command: list[str], prepare: Callable[[], object] = lambda: None) -> float:
    times = []
    for _ in range(4):
        prepare()
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main(jumar: str) -> None:
    clang = json.loads(subprocess.check_output([jumar, "doctor", "--json"]))["clang"]["path"]
    with tempfile.TemporaryDirectory() as folder:
        plain, kernel = Path(folder, "plain.cpp"), Path(folder, "kernel.asc")
        plain.write_text(PLAIN)
        peer = best_seconds([clang, "-std=c++17", "-O1", "-c", str(plain), "-o", f"{plain}.o"])
        run = [jumar, "run", str(kernel)]
        edited = best_seconds(run, lambda: kernel.write_text(f"{KERNEL}// {time.time()}\n"))
        cached = best_seconds(run)
    print(f"edit to verdict  {edited:.2f} s, {edited / peer:.2f}x compiling plain C++ ({peer:.2f} s)")
    print(f"cached           {cached:.2f} s, {cached / peer:.2f}x")


if __name__ == "__main__":
    main(sys.argv[1])
