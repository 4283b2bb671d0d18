"""Streams and events. Most of them is torch's own, over the back end's device guard."""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch

from torch_npu.npu.devices import Device, index_of


class Event:
    def __init__(
        self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> None:
        if interprocess:
            raise NotImplementedError("events between processes are not supported by Jumar's torch_npu")
        # torch's own refuses a subclass as an argument.
        self._event = torch.Event("npu", enable_timing=enable_timing)
        self.query, self.synchronize = self._event.query, self._event.synchronize

    def record(self, stream: torch.Stream | None = None) -> None:
        self._event.record(stream or current_stream())

    def wait(self, stream: torch.Stream | None = None) -> None:
        self._event.wait(stream or current_stream())

    def elapsed_time(self, end_event: "Event") -> float:
        """Modelled, in milliseconds. It waits for both events."""
        self.synchronize()
        end_event.synchronize()
        return float(self._event.elapsed_time(end_event._event))


class Stream(torch.Stream):  # type: ignore[misc]
    def __new__(cls, device: Device = None, priority: int = 0, **identity: int) -> Any:
        if identity:
            return super().__new__(cls, **identity)
        return super().__new__(cls, torch.device("npu", index_of(device)), priority=priority)

    @property
    def npu_stream(self) -> int:
        """Its `aclrtStream`."""
        return int(torch.ops.jumar.stream_handle(self.device_index, self.stream_id))

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        event.wait(self)

    def wait_stream(self, stream: torch.Stream) -> None:
        event = Event()
        event.record(stream)
        event.wait(self)


def stream_with(device: Device, stream_id: int | None) -> Stream:
    current = torch.accelerator.current_stream(index_of(device))
    found: Stream = Stream(
        stream_id=current.stream_id if stream_id is None else stream_id,
        device_index=current.device_index,
        device_type=current.device_type,
    )
    return found


def current_stream(device: Device = None) -> Stream:
    return stream_with(device, None)


def default_stream(device: Device = None) -> Stream:
    return stream_with(device, 0)


def set_stream(stream: torch.Stream) -> None:
    torch.accelerator.set_stream(stream)


@contextlib.contextmanager
def stream(stream: torch.Stream | None) -> Iterator[None]:
    before = [current_stream(stream.device_index), current_stream()] if stream is not None else []
    if stream is not None:
        set_stream(stream)
    try:
        yield
    finally:
        for earlier in before:
            set_stream(earlier)
