"""Triton's run-time plug-in: the device, launches, and the modelled time that autotuning goes by."""

import functools
import json
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase

from jumar import runtime
from jumar.errors import CompileError
from jumar.tile.launching import TileKernel
from jumar.tile.traced import Traced


def leaves(signature: Any, value: Any) -> Iterator[Any]:
    """The run-time arguments within one Python argument, which may be a tuple."""
    if isinstance(signature, tuple):
        for part, item in zip(signature, value, strict=True):
            yield from leaves(part, item)
    elif signature != "constexpr":
        yield value


class Launcher:
    def __init__(self, source: Any, metadata: object) -> None:
        self._signature = list(source.signature.values())
        self._parameters = source.fn.params
        self._kernel: TileKernel | None = None

    def __call__(self, x: int, y: int, z: int, stream: object, traced: Traced, *rest: Any) -> None:
        # Metadata and hooks come before the kernel's arguments.
        given = zip(self._parameters, self._signature, rest[4:], strict=True)
        arguments = [
            (parameter, leaf) for parameter, signature, value in given for leaf in leaves(signature, value)
        ]
        self._kernel = self._kernel or TileKernel(
            traced, [not parameter.do_not_specialize for parameter, _ in arguments]
        )
        self._kernel.launch((int(x), int(y), int(z)), [value for _, value in arguments])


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


@functools.cache
def say_that_times_are_modelled() -> None:
    print(
        "jumar: autotuning and do_bench use the modelled time of Jumar's code, not a measurement",
        file=sys.stderr,
    )


def modelled_time(
    call: Callable[[], object], *_: object, quantiles: Sequence[float] | None = None, **__: object
) -> float | list[float]:
    """In milliseconds. Only kernel launches take time, and they leave their arrays unchanged."""
    say_that_times_are_modelled()
    try:
        with runtime.trial() as trial:
            call()
        milliseconds = trial.time_us / 1000
    except CompileError as error:
        if error.kind != "capacity":
            raise
        milliseconds = math.inf
    return [milliseconds] * len(quantiles) if quantiles and len(quantiles) > 1 else milliseconds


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
        return 0

    def get_current_stream(self, device: object = None) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("cpu")

    def get_benchmarker(self) -> Callable[..., float | list[float]]:
        return modelled_time
