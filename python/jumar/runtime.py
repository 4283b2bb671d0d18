"""This process's simulated device: libjumar, through the calls in src/runtime/python_bridge.cpp."""

import contextlib
import ctypes
import functools
import json
import os
import time
import warnings
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path

from jumar import installation, programs, results
from jumar.chips import Chip as Chip
from jumar.chips import chip_in
from jumar.results import Json as Json


@functools.cache
def library() -> ctypes.CDLL:
    loaded = installation.libjumar()
    for name in ("jumar_chip", "jumar_chip_source", "jumar_take_report", "jumar_end_trial"):
        getattr(loaded, name).restype = ctypes.c_char_p
    loaded.jumar_set_profiling.restype = ctypes.c_bool
    # The workers of `multiprocessing` leave by this call. libjumar's reports their findings first.
    os._exit = lambda status: loaded._exit(status)
    return loaded


target: ContextVar[str | None] = ContextVar("target", default=None)


@contextlib.contextmanager
def targeting(arch: str | None) -> Iterator[None]:
    """Launches on this architecture or chip, in place of the run's own choice."""
    token = target.set(arch or target.get())
    try:
        yield
    finally:
        target.reset(token)


def chip() -> Chip:
    """Readies the device as the chip that is targeted."""
    arch = target.get()
    return chip_in(library().jumar_chip(arch.encode() if arch else None))


@functools.cache
def chip_source() -> str:
    """What chose the run's own chip: `--arch`, `--soc`, `ASCEND_NPU_ARCH` or `the default`."""
    chip()
    return str(library().jumar_chip_source().decode())


def take_report() -> Json:
    """What was found since the last call. It then no longer sets this process's exit status."""
    report: Json = json.loads(library().jumar_take_report())
    return report


def tell_listeners(part: Json) -> None:
    if results.listeners and any(found["severity"] != "advice" for found in part.get("findings", [])):
        report, text = programs.judge([part])
        results.announce(results.Result(results.findings_of(report), {}, text=text))


def announce_findings() -> None:
    """Tile kernels run in this process, where their findings collect until they are asked for."""
    if library.cache_info().currsize > 0:
        tell_listeners(take_report())


@contextlib.contextmanager
def profiling() -> Iterator[None]:
    before = library().jumar_set_profiling(True)
    try:
        yield
    finally:
        library().jumar_set_profiling(before)


class Trial:
    """Launches made only for their modelled time. They leave nothing in the report."""

    active = False
    time_us = 0.0
    launches: list[Json]


@contextlib.contextmanager
def trial() -> Iterator[Trial]:
    result = Trial()
    library().jumar_begin_trial()
    Trial.active = True
    try:
        with profiling():
            yield result
    finally:
        Trial.active = False
        result.launches = json.loads(library().jumar_end_trial())["kernels"]
        result.time_us = sum(launch["time_us"] for launch in result.launches)


def add_to_report(part: Json) -> None:
    """Hands findings and rewrites to the enclosing `jumar run`; with none, warns in Python's way."""
    tell_listeners(part)
    if os.path.isdir(folder := os.environ.get("JUMAR_REPORT_DIR", "")):
        # Parts are merged in the order of their names.
        Path(folder, f"{time.monotonic_ns():020}-{os.getpid()}.json").write_text(
            json.dumps({"version": 1, **part})
        )
        return
    for finding in part.get("findings", []):
        if finding["severity"] == "warning":
            at = finding["locations"][0]
            warnings.warn_explicit(
                f"{finding['message']}; {finding['fix']}", UserWarning, at["file"], at["line"]
            )


def add_finding(kind: str, severity: str, message: str, file: str, line: int, fix: str) -> None:
    finding = {"kind": kind, "severity": severity, "message": message, "fix": fix, "count": 1}
    add_to_report(
        {"findings": [{**finding, "rule": "tile compiler", "locations": [{"file": file, "line": line}]}]}
    )
