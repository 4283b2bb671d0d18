"""Capture and replay, on acl's graphs."""

import contextlib
import ctypes
import weakref
from collections.abc import Iterator

import torch
from jumar import device

from torch_npu.npu import streams


def current() -> ctypes.c_void_p:
    return ctypes.c_void_p(device.current_stream())


class NPUGraph:
    def __init__(self) -> None:
        self._handle = ctypes.c_void_p()
        self._destroy: weakref.finalize[..., NPUGraph] | None = None

    def capture_begin(self, pool: object = None, capture_error_mode: str = "global") -> None:
        self.reset()
        device.call("aclmdlRICaptureBegin", current(), 0)

    def capture_end(self) -> None:
        device.call("aclmdlRICaptureEnd", current(), ctypes.byref(self._handle))
        self._destroy = weakref.finalize(self, device.call, "aclmdlRIDestroy", self._handle)

    def replay(self) -> None:
        if self._destroy is None:
            raise RuntimeError("this graph has captured nothing to replay")
        device.call("aclmdlRIExecuteAsync", self._handle, current())

    def reset(self) -> None:
        if self._destroy is not None:
            self._destroy()
        self._destroy = None

    def pool(self) -> tuple[int, int]:
        return graph_pool_handle()


def graph_pool_handle() -> tuple[int, int]:
    """Sharing a pool only saves memory. Here each graph keeps its own."""
    return 0, 0


def is_current_stream_capturing() -> bool:
    return device.is_capturing()


@contextlib.contextmanager
def graph(
    npu_graph: NPUGraph,
    pool: object = None,
    stream: torch.Stream | None = None,
    auto_dispatch_capture: bool = False,
    capture_error_mode: str = "global",
) -> Iterator[None]:
    torch.accelerator.synchronize()
    with streams.stream(stream or streams.Stream()):
        npu_graph.capture_begin(pool, capture_error_mode)
        try:
            yield
        finally:
            npu_graph.capture_end()
