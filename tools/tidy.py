"""Runs clang-tidy on every C++ file that the build compiles, the tests too."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def is_unity(source: str) -> bool:
    return Path(source).parent.name == "Unity"


def tidy(build: str, source: str) -> str:
    # A unity file includes the sources that it stands for.
    unity = ["--header-filter=/src/", "--checks=-bugprone-suspicious-include"] if is_unity(source) else []
    done = subprocess.run(
        [f"{build}/lint/bin/clang-tidy", "-p", build, "--quiet", *unity, source],
        capture_output=True,
        text=True,
        check=False,
    )
    return done.stdout + done.stderr if done.returncode != 0 else ""


def main(build: str) -> int:
    commands = json.loads((Path(build) / "compile_commands.json").read_text(encoding="utf-8"))
    files = {entry["file"] for entry in commands}
    sources = sorted(
        file for file in files if is_unity(file) or not Path(file).is_relative_to(Path(build).resolve())
    )
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = [output for output in pool.map(lambda source: tidy(build, source), sources) if output]
    print(*failures, f"clang-tidy: {len(failures)} of {len(sources)} files have findings", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
