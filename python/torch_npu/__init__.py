"""Jumar's stand-in for torch_npu. Tensors "on the NPU" are CPU tensors."""

import contextlib
import re
import sys
from collections.abc import Callable, Iterator
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

import torch
from jumar import runtime
from jumar.tile import addresses
from torch.overrides import TorchFunctionMode

from torch_npu import operators, products

# Marks a storage whose tensors the program believes to be on the NPU, so that moves copy when they would.
MARK = "on_jumar_npu"


def is_npu(device: object) -> bool:
    return isinstance(device, str) and re.fullmatch(r"npu(:\d+)?", device) is not None


class Device(str):
    """What a tensor on the NPU gives as its `device`. torch accepts a string wherever it wants a device.

    It equals the CPU as well, because not every result that a program takes to be on the NPU is marked.
    """

    type = "npu"
    index = 0  # type: ignore[assignment]

    def __eq__(self, other: object) -> bool:
        return is_npu(other) or other == CPU

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(CPU)


CPU = torch.device("cpu")


def is_marked(value: object) -> bool:
    return (
        isinstance(value, torch.Tensor)
        and value.layout == torch.strided
        and hasattr(value.untyped_storage(), MARK)
    )


def marked(tensor: torch.Tensor) -> torch.Tensor:
    setattr(tensor.untyped_storage(), MARK, True)
    return tensor


def beside(result: Any, args: tuple[Any, ...]) -> Any:
    """What is computed from a tensor on the NPU is there too."""
    is_dense = isinstance(result, torch.Tensor) and result.layout == torch.strided
    return marked(result) if is_dense and args and is_marked(args[0]) else result


def place_in(argument: object) -> object:
    return argument if isinstance(argument, str | torch.device) else None


# The NPU sums these in float32. A CPU without 16-bit arithmetic is also far faster that way.
PRODUCTS = {torch.matmul, torch.mm, torch.bmm, torch.einsum, torch.Tensor.matmul, torch.Tensor.__matmul__}


def common_half_type(args: tuple[Any, ...]) -> torch.dtype | None:
    types = {value.dtype for value in args if isinstance(value, torch.Tensor)}
    return types.pop() if types in ({torch.float16}, {torch.bfloat16}) else None


def product_in_float32(function: Callable[..., Any], args: tuple[Any, ...], narrow: torch.dtype) -> Any:
    rank = {torch.mm: 2, torch.bmm: 3}.get(function)
    on_npu = all(is_marked(value) and rank in (None, value.dim()) for value in args)
    if on_npu and products.can_order(*args):
        return marked(products.ordered_product(*args))
    wide = (value.float() if isinstance(value, torch.Tensor) else value for value in args)
    return beside(function(*wide).to(narrow), args)


class NpuIsCpu(TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        # All host memory is as good as pinned.
        kwargs = {name: value for name, value in (kwargs or {}).items() if name != "pin_memory"}
        if function == torch.Tensor.device.__get__ and is_marked(args[0]):
            return Device("npu:0")
        if function is torch.Tensor.pin_memory:
            return args[0]
        if function is torch.Tensor.data_ptr:
            addresses.exposed.add(args[0].untyped_storage())
        if function is torch.Tensor.cpu and is_marked(args[0]):
            return args[0].clone()
        if function is torch.nn.functional.cross_entropy and len(args) > 1 and args[1].dtype == torch.int32:
            args = (args[0], args[1].long(), *args[2:])  # only the NPU takes such classes
        if function in PRODUCTS and not kwargs and (narrow := common_half_type(args)):
            return product_in_float32(function, args, narrow)
        places = (*args, *kwargs.values())
        if not any(map(is_npu, places)):
            result = function(*args, **kwargs)
            if function is not torch.Tensor.to or "cpu" not in map(str, map(place_in, places)):
                return beside(result, args)
            # `torch.device("npu")` is the CPU too, so only the name is sure to mean a move.
            moves = any(isinstance(place, str) and place == "cpu" for place in places)
            return result.clone() if moves and is_marked(result) else result
        result = function(
            *("cpu" if is_npu(value) else value for value in args),
            **{name: "cpu" if is_npu(value) else value for name, value in kwargs.items()},
        )
        if not isinstance(result, torch.Tensor):
            return result
        return marked(result.clone() if args and result is args[0] and not is_marked(result) else result)


class AnyGenerator(type(torch.Generator)):  # type: ignore[misc]
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, torch._C.Generator)


class Generator(torch.Generator, metaclass=AnyGenerator):  # type: ignore[misc]
    """torch's own parses its device without asking the mode."""

    def __new__(cls, device: object = "cpu") -> Any:
        return torch._C.Generator("cpu" if is_npu(device) else device)


def to_npu(tensor: torch.Tensor, device: object = None, non_blocking: bool = False) -> torch.Tensor:
    return tensor.to("npu")


def nothing_to_do(*args: object, **kwargs: object) -> None:
    """Launches are synchronous, there is one device, and it caches no memory."""


@contextlib.contextmanager
def device_scope(device: object) -> Iterator[None]:
    yield


def properties(device: object = None) -> SimpleNamespace:
    chip = runtime.chip()
    return SimpleNamespace(name=chip.soc, cube_core_num=chip.cube_cores, vector_core_num=chip.vector_cores)


def stream(device: object = None) -> SimpleNamespace:
    return SimpleNamespace(npu_stream=0, synchronize=nothing_to_do)


def missing(name: str) -> NoReturn:
    raise AttributeError(f"`{name}` is not supported by Jumar's stand-in for torch_npu")


def __getattr__(name: str) -> Any:
    return getattr(operators, name) if name in operators.__all__ else missing(name)


npu = ModuleType("torch_npu.npu")
vars(npu).update(
    is_available=lambda: True,
    device_count=lambda: 1,
    current_device=lambda: 0,
    get_device_name=lambda device=None: properties().name,
    get_device_properties=properties,
    current_stream=stream,
    device=device_scope,
    utils=npu,
    matmul=SimpleNamespace(allow_hf32=False),
    manual_seed=torch.manual_seed,
    manual_seed_all=torch.manual_seed,
    __getattr__=lambda name: missing(f"npu.{name}"),
    **dict.fromkeys(["set_device", "synchronize", "empty_cache", "reset_peak_memory_stats"], nothing_to_do),
)
sys.modules["torch_npu.npu"] = sys.modules["torch.npu"] = vars(torch)["npu"] = npu
vars(torch.ops.npu).update({name: getattr(operators, name) for name in operators.__all__})
torch.Tensor.npu = to_npu
torch.Generator = Generator
NpuIsCpu().__enter__()
