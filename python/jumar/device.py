"""This process's devices, for Python: the current stream, work on it, and calls of acl."""

import contextlib
import ctypes
import functools
import importlib.util
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from jumar import runtime
from jumar.errors import LaunchError

# A finding on the host points at the innermost line outside these.
NOT_THE_USERS = "jumar", "tilelang", "torch", "triton", "contextlib", "functools"


@functools.cache
def library() -> ctypes.CDLL:
    loaded = runtime.library()
    loaded.aclGetRecentErrMsg.restype = ctypes.c_char_p
    places = [str(Path(__file__).parents[1] / "torch_npu"), "<frozen "]
    for spec in filter(None, map(importlib.util.find_spec, NOT_THE_USERS)):
        places += [f"{folder}/" for folder in spec.submodule_search_locations or ()] or [str(spec.origin)]
    for place in places:
        loaded.jumar_skip_frames_in(os.fsencode(place))
    return loaded


def call(name: str, *arguments: Any) -> None:
    if (status := getattr(library(), name)(*arguments)) != 0:
        raise LaunchError(f"{library().aclGetRecentErrMsg().decode()} (error {status})")


# Gives an aclrtStream. Without torch it is always the default one.
current_stream: Callable[[], int | None] = lambda: None  # noqa: E731


def use_streams_of(back_end: Path) -> None:
    """Loads torch's back end."""
    global current_stream
    library()
    current_stream = ctypes.CDLL(str(back_end)).jumar_current_stream
    current_stream.restype = ctypes.c_void_p


def is_capturing() -> bool:
    status = ctypes.c_int()
    call("aclmdlRICaptureGetInfo", ctypes.c_void_p(current_stream()), ctypes.byref(status), None)
    return status.value != 0


def access(operation: str, begin: int, end: int, writes: bool) -> bool:
    """Announces a use of these bytes, within `work`. Returns whether all are defined."""
    return bool(
        library().jumar_access(
            operation.encode(), ctypes.c_void_p(begin), ctypes.c_int64(end - begin), writes
        )
    )


@contextlib.contextmanager
def work() -> Iterator[None]:
    """What is done within is work of the current stream, and the host waits for none of it."""
    library().jumar_begin_work(ctypes.c_void_p(current_stream()))
    try:
        yield
    finally:
        library().jumar_end_work()
