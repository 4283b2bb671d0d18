"""Runs clang-tidy on every C++ file that the build compiles, the tests too."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def is_unity(source: str) -> bool:
    return Path(source).parent.name == "Unity"


def tidy(build: str, source: str, *more: str) -> str:
    # A unity file includes the sources that it stands for.
    unity = (
        ["--header-filter=/src/|/torch_npu/", "--checks=-bugprone-suspicious-include"]
        if is_unity(source)
        else []
    )
    done = subprocess.run(
        [f"{build}/lint/bin/clang-tidy", "-p", build, "--quiet", *unity, source, *more],
        capture_output=True,
        text=True,
        check=False,
    )
    return done.stdout + done.stderr if done.returncode != 0 else ""


def tidy_back_end(build: str) -> str:
    """Python builds torch's device, so the build folder does not know it."""
    ask = "from torch_npu import build; print(build.all_sources(), *build.compile_flags(), sep='\\0', end='')"
    environment = {**os.environ, "PYTHONPATH": "python", "JUMAR_HOME": os.path.abspath(build)}
    source, *flags = subprocess.check_output([sys.executable, "-c", ask], env=environment, text=True).split(
        "\0"
    )
    unity = Path(build, "Unity/torch_npu.cpp")
    unity.parent.mkdir(exist_ok=True)
    unity.write_text(source, encoding="utf-8")
    return tidy(build, str(unity), "--config-file=.clang-tidy", "--", *flags)


def main(build: str) -> int:
    commands = json.loads((Path(build) / "compile_commands.json").read_text(encoding="utf-8"))
    files = {entry["file"] for entry in commands}
    sources = sorted(
        file for file in files if is_unity(file) or not Path(file).is_relative_to(Path(build).resolve())
    )
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        back_end = pool.submit(tidy_back_end, build)
        outputs = [*pool.map(lambda source: tidy(build, source), sources), back_end.result()]
    failures = [output for output in outputs if output]
    print(*failures, f"clang-tidy: {len(failures)} of {len(outputs)} files have findings", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
