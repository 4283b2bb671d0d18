"""`torch.npu`."""

import contextlib
import functools
import sys
from collections.abc import Iterator
from types import SimpleNamespace
from typing import NoReturn

import torch
from jumar import runtime

from torch_npu.npu import amp as amp
from torch_npu.npu.devices import Device, index_of
from torch_npu.npu.graphs import NPUGraph as NPUGraph
from torch_npu.npu.graphs import graph as graph
from torch_npu.npu.graphs import graph_pool_handle as graph_pool_handle
from torch_npu.npu.graphs import is_current_stream_capturing as is_current_stream_capturing
from torch_npu.npu.streams import Event as Event
from torch_npu.npu.streams import Stream as Stream
from torch_npu.npu.streams import current_stream as current_stream
from torch_npu.npu.streams import default_stream as default_stream
from torch_npu.npu.streams import set_stream as set_stream
from torch_npu.npu.streams import stream as stream

utils = sys.modules[__name__]
matmul = SimpleNamespace(allow_hf32=False)
conv = SimpleNamespace(allow_hf32=False)
config = SimpleNamespace(allow_internal_format=False)
default_generators = tuple(
    torch.ops.jumar.default_generator(index) for index in range(torch.ops.jumar.device_count())
)


def device_count() -> int:
    return len(default_generators)


def is_available() -> bool:
    return device_count() > 0


def is_initialized() -> bool:
    return True


def init() -> None:
    """The devices are ready from the import on."""


def _is_in_bad_fork() -> bool:
    return False


def set_compile_mode(jit_compile: bool = False) -> None:
    """This chooses how the vendor's operators are built, and Jumar runs torch's."""


def get_cann_version(module: str = "CANN") -> str:
    """The release whose manual Jumar follows."""
    return "9.0.0"


def current_device() -> int:
    return index_of(None)


def set_device(device: Device) -> None:
    torch.accelerator.set_device_index(index_of(device))


@contextlib.contextmanager
def device(device: Device) -> Iterator[None]:
    before = current_device()
    set_device(device)
    try:
        yield
    finally:
        set_device(before)


def synchronize(device: Device = None) -> None:
    torch.accelerator.synchronize(index_of(device))


def get_device_properties(device: Device = None) -> SimpleNamespace:
    index_of(device)
    chip = runtime.chip()
    return SimpleNamespace(
        name=chip.soc,
        total_memory=chip.memory_bytes["GM"],
        L2_cache_size=chip.memory_bytes["L2"],
        cube_core_num=chip.cube_cores,
        vector_core_num=chip.vector_cores,
        multi_processor_count=chip.vector_cores,
    )


def get_device_name(device: Device = None) -> str:
    return str(get_device_properties(device).name)


def is_bf16_supported(including_emulation: bool = False) -> bool:
    return runtime.chip().has("scalar_bfloat16")


def get_amp_supported_dtype() -> list[torch.dtype]:
    return [torch.float16, torch.float32, *([torch.bfloat16] if is_bf16_supported() else [])]


def memory_figure(position: int, device: Device = None) -> int:
    return int(torch.ops.jumar.memory_use(index_of(device), False)[position])


memory_allocated, max_memory_allocated, memory_reserved, max_memory_reserved = (
    functools.partial(memory_figure, position) for position in range(4)
)
empty_cache = torch.ops.jumar.empty_cache


def reset_peak_memory_stats(device: Device = None) -> None:
    torch.ops.jumar.memory_use(index_of(device), True)


def mem_get_info(device: Device = None) -> tuple[int, int]:
    total = runtime.chip().memory_bytes["GM"]
    return total - memory_reserved(device), total


def manual_seed(seed: int) -> None:
    default_generators[current_device()].manual_seed(int(seed))


def manual_seed_all(seed: int) -> None:
    for generator in default_generators:
        generator.manual_seed(int(seed))


def initial_seed() -> int:
    return int(default_generators[current_device()].initial_seed())


def get_rng_state(device: Device = None) -> torch.Tensor:
    return default_generators[index_of(device)].get_state()


def set_rng_state(state: torch.Tensor, device: Device = None) -> None:
    default_generators[index_of(device)].set_state(state)


def __getattr__(name: str) -> NoReturn:
    raise AttributeError(f"`npu.{name}` is not supported by Jumar's torch_npu")
