"""Prints Jumar's speed as ratios to peers measured in the same run: run.py JUMAR [SECTION...]."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yardsticks

HERE = Path(__file__).resolve().parent
THREADS = 2
BEST = re.compile(r"best of \d: (\S+) s")
ARCHITECTURES = {"softmax": "dav-3510", "tensor_gemm": "dav-3510"}


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_mebibytes: float


def command_for(source: Path, *options: str) -> list[str]:
    architecture = ARCHITECTURES.get(source.stem, "dav-2201")
    return [sys.argv[1], "run", str(source), "--arch", architecture, "-I", str(HERE), *options]


@cache
def measure(program: str, *, check: bool = True, threads: int = THREADS, passes: int = 1) -> Measurement:
    options = [
        "--threads",
        str(threads),
        *([] if check else ["--no-check"]),
        "--",
        *([str(passes)] if passes > 1 else []),
    ]
    with subprocess.Popen(
        command_for(HERE / f"{program}.asc", *options),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    best = BEST.search(output)
    if status != 0 or best is None:
        raise SystemExit(f"{program} failed:\n{output}")
    return Measurement(float(best[1]), usage.ru_maxrss / 1024)


def show(what: str, ours: float, theirs: float, ratio: float, meaning: str) -> None:
    print(f"{what:<34}{ours * 1e3:9.1f} ms {theirs * 1e3:9.1f} ms {ratio:6.2f}x {meaning}", flush=True)


def peers() -> None:
    blas = yardsticks.openblas_sgemm(THREADS)
    gemm = measure("gemm").seconds
    show("GEMM, basic API", gemm, blas, blas / gemm, "the speed of OpenBLAS sgemm")
    tensor = measure("tensor_gemm").seconds
    show("GEMM, Tensor API", tensor, blas, blas / tensor, "the speed of OpenBLAS sgemm")
    matmul = measure("matmul_api").seconds
    show("GEMM, Matmul API", matmul, gemm, matmul / gemm, "the time of the basic API")
    for name, theirs in (("add", yardsticks.numpy_add()), ("softmax", yardsticks.numpy_softmax())):
        ours = measure(name).seconds
        show(name, ours, theirs, ours / theirs, "the time of NumPy")


def checks() -> None:
    for name in ("gemm", "add", "scalar"):
        on, off = measure(name).seconds, measure(name, check=False).seconds
        show(f"checks on {name}", on, off, on / off, "the time of --no-check")


def growth() -> None:
    for name in ("add", "scalar"):
        # The first run may have included the compiler's memory.
        measure(name)
        short, long = measure(name, passes=2), measure(name, passes=20)
        memory = f"peak memory {short.peak_mebibytes:.0f} to {long.peak_mebibytes:.0f} MiB"
        show(
            f"ten times the work on {name}",
            long.seconds,
            short.seconds,
            long.seconds / short.seconds,
            f"the time; {memory}",
        )


def scaling() -> None:
    ours = measure("gemm", threads=1).seconds / measure("gemm").seconds
    alone, shared = yardsticks.openblas_sgemm(1), yardsticks.openblas_sgemm(THREADS)
    gains = f"of OpenBLAS's gain ({ours:.2f}x against {alone / shared:.2f}x)"
    show("GEMM on one thread", measure("gemm", threads=1).seconds, alone, ours / (alone / shared), gains)


def calls() -> None:
    """The same kernel from Python, where its arrays must go to the worker and back."""
    script = [sys.argv[1], "run", "--", sys.executable, str(HERE / "calls.py")]
    large, small = map(float, subprocess.run(script, capture_output=True, check=True).stdout.split())
    launch = measure("double").seconds
    show(
        "jumar.kernel, 2 arrays of 100 MiB",
        large,
        launch,
        large / launch,
        f"its launch from C++; a small call {small * 1e3:.1f} ms",
    )


def seconds_of(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, capture_output=True, check=False)
    return time.perf_counter() - start


def profiles() -> None:
    """Whole processes, which launch seven times."""
    for name in ("gemm", "add"):
        command = command_for(HERE / f"{name}.asc", "--threads", str(THREADS))
        run, profile = (
            min(seconds_of([command[0], verb, *command[2:]]) for _ in range(2)) for verb in ("run", "profile")
        )
        show(f"profile of {name}", profile, run, profile / run, "the time of run")


def timing_only() -> None:
    """One launch of an 8192-cubed product, from launch to stream synchronisation, its replay included.

    Each side has three tries.
    """

    def profile(*options: str) -> tuple[float, float]:
        with tempfile.NamedTemporaryFile() as report:
            command = command_for(
                HERE / "tensor_gemm.asc", "-DSIDE=8192", "--threads", str(THREADS), *options
            )
            done = subprocess.run(
                [*command, "--profile", "--report", report.name], capture_output=True, text=True, check=False
            )
            if (best := BEST.search(done.stdout)) is None:
                raise SystemExit(f"the large product failed:\n{done.stderr}")
            return float(best[1]), json.loads(Path(report.name).read_bytes())["kernels"][0]["time_us"]

    full, modelled = min(profile() for _ in range(3))
    quick, quickly_modelled = min(profile("--timing-only") for _ in range(3))
    times = f"modelled {quickly_modelled:.1f} and {modelled:.1f} us"
    show("--timing-only, 8192 cubed", quick, full, full / quick, f"the speed of a full profile; {times}")


def turnaround() -> None:
    """From an edit to the verdict, against compiling a plain file with the same standard headers."""
    for original in (HERE.parent / "examples" / "add.asc", HERE / "tensor_gemm.asc"):
        with tempfile.TemporaryDirectory() as folder:
            source, plain = Path(folder) / original.name, Path(folder) / "plain.cpp"
            text = original.read_text(encoding="utf-8")
            plain.write_text(
                "\n".join([*re.findall(r"#include <.*>", text), "int main() {}"]), encoding="utf-8"
            )
            edited = []
            for _ in range(4):
                source.write_text(f"{text}\nint edit = {time.time_ns() % 1000000007};\n", encoding="utf-8")
                edited.append(seconds_of(command_for(source)))
            cached = min(seconds_of(command_for(source)) for _ in range(3))
            peer = min(seconds_of(["c++", "-O2", str(plain), "-o", f"{folder}/plain"]) for _ in range(3))
        show(
            f"edit to verdict, {original.name}", min(edited), peer, min(edited) / peer, "a plain compilation"
        )
        show(f"unchanged, {original.name}", cached, peer, cached / peer, "a plain compilation")


if __name__ == "__main__":
    sections = {
        section.__name__: section
        for section in (peers, checks, scaling, growth, calls, profiles, timing_only, turnaround)
    }
    print(f"{f'checks on, {THREADS} threads':<34}{'Jumar':>12} {'peer':>12}")
    for chosen in sys.argv[2:] or sections:
        sections[chosen]()
