"""Triton's run-time plug-in: the device, launches, and the modelled time that autotuning goes by."""

import copy
import itertools
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import triton
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase

from jumar import device as devices
from jumar import runtime
from jumar.tile import addresses, timing
from jumar.tile.launching import TileKernel
from jumar.tile.traced import Traced


def leaves(signature: Any, value: Any) -> Iterator[Any]:
    """The run-time arguments within one Python argument, which may be a tuple."""
    if isinstance(signature, tuple):
        for part, item in zip(signature, value, strict=True):
            yield from leaves(part, item)
    elif signature != "constexpr":
        yield value


def widened(signature: Any, is_wide: Iterator[bool]) -> Any:
    """`is_wide` says of each run-time argument in turn whether it becomes an i64."""
    if isinstance(signature, tuple):
        return getattr(signature, "_make", tuple)(widened(part, is_wide) for part in signature)
    return "i64" if signature != "constexpr" and next(is_wide) else signature


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self._source, self._options = source, metadata._asdict()
        self._kernels: dict[tuple[int, ...], TileKernel] = {}  # by the parameters that had to be widened

    def __call__(self, x: int, y: int, z: int, stream: object, traced: Traced, *rest: Any) -> None:
        # Metadata and hooks come before the kernel's arguments.
        given = zip(self._source.fn.params, self._source.signature.values(), rest[4:], strict=True)
        arguments = [
            (parameter, leaf) for parameter, signature, value in given for leaf in leaves(signature, value)
        ]
        values = [value for _, value in arguments]
        if (narrow := addresses.too_narrow(traced, values)) not in self._kernels:
            specialisable = [not parameter.do_not_specialize for parameter, _ in arguments]
            self._kernels[narrow] = TileKernel(self._trace_again(narrow) if narrow else traced, specialisable)
        self._kernels[narrow].launch((int(x), int(y), int(z)), values)

    def _trace_again(self, narrow: Sequence[int]) -> Traced:
        source, is_wide = copy.copy(self._source), (index in narrow for index in itertools.count())
        source.signature = {name: widened(type_, is_wide) for name, type_ in source.signature.items()}
        return Traced(**json.loads(triton.compile(source, options=self._options).kernel))


class Utilities:
    def load_binary(
        self, name: str, binary: bytes, shared: int, device: int
    ) -> tuple[object, Traced, int, int, int]:
        """Returns a module, a function, registers, spills and the most threads."""
        return name, Traced(**json.loads(binary)), 0, 0, sys.maxsize

    def get_device_properties(self, device: object) -> dict[str, int]:
        chip = runtime.chip()
        return {"max_shared_mem": 0, "num_aicore": chip.cube_cores, "num_vectorcore": chip.vector_cores}

    def get_arch(self) -> str:
        return runtime.chip().soc

    def get_aicore_num(self) -> int:
        return runtime.chip().cube_cores

    def get_aivector_core_num(self) -> int:
        return runtime.chip().vector_cores


def modelled_time(
    call: Callable[[], object], *_: object, quantiles: Sequence[float] | None = None, **__: object
) -> float | list[float]:
    return timing.at_quantiles(timing.milliseconds_if_it_fits(call), quantiles)


class JumarDriver(DriverBase):  # type: ignore[misc]
    utils = Utilities()
    launcher_cls = Launcher

    @classmethod
    def is_active(cls) -> bool:
        return True

    def map_python_to_cpp_type(self, ty: str) -> str:
        return (
            "void*"
            if ty.startswith("*")
            else "float"
            if "f" in ty
            else f"{'u' * ty.startswith('u')}int{ty[1:]}_t"
        )

    def get_current_target(self) -> GPUTarget:
        return GPUTarget("npu", runtime.chip().soc, 1)

    def get_current_device(self) -> int:
        torch = sys.modules.get("torch")
        return int(torch.npu.current_device()) if torch and hasattr(torch, "npu") else 0

    def get_current_stream(self, device: object = None) -> int:
        return devices.current_stream() or 0

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("npu", self.get_current_device())

    def get_benchmarker(self) -> Callable[..., float | list[float]]:
        return modelled_time
