"""Chooses the architecture for a kernel."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from jumar import runtime
from jumar.errors import JumarError
from jumar.tile.writer import Location
from jumar.tilelang.tracing import Dialect, warn

KINDS = ("auto", "ascend", "ascendc", "pto", "npu", "npuir")


class Request(NamedTuple):
    chip: str
    source: str  # for people
    is_the_runs: bool = False  # the device is that chip already


def attributes_of(target: Any) -> Mapping[str, str]:
    """Of a target given as a mapping, as JSON, or as `ascend -mcpu=...`."""
    if isinstance(target, str) and target.startswith("{"):
        target = json.loads(target)
    if not isinstance(target, Mapping):
        kind, _, options = str(target or "auto").partition(" ")
        target = {"kind": kind, **dict(re.findall(r"-+(\w+)=(\S+)", options))}
    if target.get("kind", "ascend") not in KINDS:
        raise JumarError(f"the target `{target['kind']}` is not an Ascend one; use `ascend`")
    return dict(target)


def requests_of(target: Mapping[str, str]) -> list[Request]:
    """Strongest first."""
    source = runtime.chip_source()
    own = [Request(target[key], f"the target's `{key}`") for key in ("arch", "mcpu") if target.get(key)]
    run = [] if source == "the default" else [Request(runtime.chip().arch, source, is_the_runs=True)]
    return run + own if source.startswith("--") else own + run


def warn_of_conflicts(target: Mapping[str, str], at: Location) -> None:
    """Code for the wrong architecture is the first trap of a real toolchain."""
    architectures = [(name, source) for name, source, _ in requests_of(target) if name.startswith("dav-")]
    for arch, source in architectures[1:]:
        if arch != architectures[0][0]:
            message = "this kernel is built for {}, from {}, ".format(*architectures[0])
            fix = "name one architecture, that of the chip that will run the kernel"
            warn("bad-parameter", f"{message}although {source} asks for {arch}", fix, at)


@contextlib.contextmanager
def chip_for(target: Mapping[str, str], dialect: Dialect) -> Iterator[None]:
    """The first of: --arch or --soc, the target's `arch`, its `mcpu`, ASCEND_NPU_ARCH, and the dialect's."""
    implied = [] if runtime.target.get() else [Request(dialect.arch, f"the dialect of {dialect.name}")]
    request = next(iter(requests_of(target) + implied), None)
    if request is None or request.is_the_runs:
        yield
        return
    with runtime.targeting(request.chip):
        runtime.chip()
        runtime.library().jumar_name_chip_source(request.source.encode())
        yield
