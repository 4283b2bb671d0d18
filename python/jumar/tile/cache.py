"""Keeps built tile kernels among the entries of the driver's cache, which trims them with its own."""

import functools
import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path

from jumar import installation, programs, runtime


@functools.cache
def toolchain() -> str:
    """Changes with all that goes into a kernel besides its text and its chip."""
    home = installation.prefix()
    files = [str(home / "bin/jumar"), str(home / "lib/libjumar.so"), programs.known_set_up()["clang"]["path"]]
    for folder, _, names in os.walk(home / "include", followlinks=True):
        files += (f"{folder}/{name}" for name in names)
    stamps = [
        (file, status.st_size, status.st_mtime_ns) for file in sorted(files) for status in [os.stat(file)]
    ]
    return hashlib.sha256(repr((stamps, runtime.library().jumar_rewrites())).encode()).hexdigest()


def cached(
    text: str, chip: runtime.Chip, build: Callable[[], tuple[Path, runtime.Json]]
) -> tuple[Path, runtime.Json]:
    """A library and its description. The library is this process's own copy, which no trimming takes away."""
    facts = Path(chip.file).read_text(errors="replace") if chip.file else ""
    key = hashlib.sha256(repr((toolchain(), chip.soc, facts, text)).encode()).hexdigest()[:32]
    entry = programs.cache_folder("entries") / f"{key}.tile-kernel"
    try:
        checksum, description, library = entry.read_bytes().split(b"\n", 2)
    except (OSError, ValueError):
        checksum = description = library = b""
    if checksum == hashlib.sha256(description + library).hexdigest().encode():
        os.utime(entry)
        path = installation.new_folder() / "kernel.so"
        path.write_bytes(library)
        return path, json.loads(description)
    path, manifest = build()
    description, library = json.dumps(manifest).encode(), path.read_bytes()
    checksum = hashlib.sha256(description + library).hexdigest().encode()
    programs.write_whole(entry, b"\n".join([checksum, description, library]))
    return path, manifest
