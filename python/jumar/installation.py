"""Finds Jumar's command and library, and builds Ascend C with them."""

import contextlib
import ctypes
import functools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from jumar.errors import BuildError, JumarError


@functools.cache
def prefix() -> Path:
    """JUMAR_HOME, else the installation or checkout that holds this package, else the one on PATH."""
    here = Path(__file__).resolve()
    command = shutil.which("jumar")
    candidates = [
        *([Path(os.environ["JUMAR_HOME"])] if os.environ.get("JUMAR_HOME") else []),
        *here.parents[4:5],
        here.parents[2] / "build",
        *([Path(command).resolve().parents[1]] if command else []),
    ]
    for candidate in candidates:
        if (candidate / "lib/libjumar.so").is_file():
            return candidate
    raise JumarError(
        "libjumar.so was not found: run under `jumar run`, or set JUMAR_HOME to the installation"
    )


def run_command(
    *arguments: str | Path, cwd: str | None = None, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    command = [prefix() / "bin/jumar", *arguments]
    return subprocess.run(
        command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", errors="replace", check=False
    )


@functools.cache
def libjumar() -> ctypes.CDLL:
    library = load(prefix() / "lib/libjumar.so")
    library.jumar_scratch_folder.restype = ctypes.c_char_p
    return library


def new_folder() -> Path:
    """It lasts until this process has made its report. If the process is killed, a later one removes it."""
    scratch = os.fsdecode(libjumar().jumar_scratch_folder())
    if not scratch.startswith("/"):
        raise JumarError(scratch)
    return Path(tempfile.mkdtemp(dir=scratch))


@contextlib.contextmanager
def temporary_folder() -> Iterator[Path]:
    folder = new_folder()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def build_library(source: Path, arch: str, flags: Sequence[str] = ()) -> Path:
    library = new_folder() / "kernel.so"
    done = run_command("cc", f"--npu-arch={arch}", "-shared", *flags, source, "-o", library)
    if done.returncode != 0:
        raise BuildError(done.stderr)
    return library


def load(library: Path) -> ctypes.CDLL:
    return ctypes.CDLL(str(library))
