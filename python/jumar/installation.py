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
from typing import IO

from jumar.errors import BuildError, JumarError

OUTPUT_PIECE = 16 << 20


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


class Output:
    """An endless loop may print gigabytes before it is stopped, so the middle of such output is left out."""

    def __init__(self) -> None:
        self._first, self._last, self._dropped = bytearray(), bytearray(), 0

    def add(self, piece: bytes) -> None:
        room = OUTPUT_PIECE - len(self._first)
        self._first += piece[:room]
        self._last += piece[room:]
        excess = max(len(self._last) - 2 * OUTPUT_PIECE, 0)
        self._dropped += excess
        del self._last[:excess]

    def text(self) -> str:
        gap = f"\n[jumar: {self._dropped} bytes of output are left out here]\n" if self._dropped else ""
        return (self._first + gap.encode() + self._last).decode(errors="replace")


def read_output(stream: IO[bytes]) -> str:
    output = Output()
    while piece := stream.read(1 << 16):
        output.add(piece)
    return output.text()


def run_command(
    *arguments: str | Path, cwd: str | None = None, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    command = [prefix() / "bin/jumar", *arguments]
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=errors) as process:
            assert process.stdout is not None
            try:
                output = read_output(process.stdout)
            except BaseException:
                process.terminate()
                raise
        errors.seek(0)
        return subprocess.CompletedProcess(command, process.returncode, output, read_output(errors))


@functools.cache
def libjumar() -> ctypes.CDLL:
    library = load(prefix() / "lib/libjumar.so")
    library.jumar_scratch_folder.restype = ctypes.c_char_p
    library.jumar_begin_script()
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
