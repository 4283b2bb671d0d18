"""`tilelang.compile`: a kernel that can be called with arrays."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from jumar import runtime
from jumar.arrays import place_beside
from jumar.tile.launching import Facts, TileKernel, generate
from jumar.tile.traced import Traced
from jumar.tilelang import targets
from jumar.tilelang.arguments import Binding, open_sizes
from jumar.tilelang.buffers import Buffer
from jumar.tilelang.execution import located
from jumar.tilelang.expressions import Symbol
from jumar.tilelang.profiling import Profiler
from jumar.tilelang.statements import copied
from jumar.tilelang.tracing import PrimFunc, tracing
from jumar.tilelang.writing import written

Indices = int | Sequence[int] | None


def arrays_at(function: PrimFunc, indices: Indices, option: str) -> list[Buffer]:
    arrays, count = [], len(function.parameters)
    for index in [indices] if isinstance(indices, int) else indices or []:
        if not -count <= index < count or not isinstance(array := function.parameters[index], Buffer):
            raise ValueError(f"{option} has {index}, and `{function.name}` has no tensor at that position")
        arrays.append(array)
    return arrays


def place_for_outputs(arguments: Sequence[Any]) -> Any:
    """Beside the inputs: a device of torch's, or none for NumPy."""
    if "torch" not in sys.modules or any(
        hasattr(argument, "ctypes") and argument.ndim for argument in arguments
    ):
        return None
    return place_beside(arguments) or "npu"


class CompiledKernel:
    """Takes the parameters that are neither outputs nor workspace, and returns the outputs."""

    def __init__(
        self,
        func: PrimFunc,
        out_idx: Indices = None,
        workspace_idx: Indices = None,
        target: Any = "auto",
        pass_configs: Mapping[str, Any] | None = None,
        **hints: Any,
    ) -> None:
        """The other options choose among back ends and compiler flags that Jumar has no use for."""
        if not isinstance(func, PrimFunc) or func.dialect is None:
            raise TypeError(f"expected a function that T.prim_func made, not {type(func).__name__}")
        self.prim_func, self._dialect = func, func.dialect
        self.outputs = func.outputs or arrays_at(func, out_idx, "out_idx")
        self._allocated = [*self.outputs, *arrays_at(func, workspace_idx, "workspace_idx")]
        self.params = func.parameters
        self.inputs = [parameter for parameter in func.parameters if parameter not in set(self._allocated)]
        self._target = targets.attributes_of(target)
        targets.warn_of_conflicts(self._target, func.location)
        self._parameters: list[Buffer | Symbol] = [*func.parameters, *open_sizes(func)]
        self._kernel = TileKernel(self._traced(dict(pass_configs or {})), [True] * len(self._parameters))
        self.tuner_result: dict[str, Any] = {}

    @property
    def identity(self) -> object:
        """Equal for two kernels only if either can stand for the other."""
        arrays = [repr((one.dtype, one.shape, one.strides)) for one in self.params if isinstance(one, Buffer)]
        return repr(self._kernel.traced), repr(self.prim_func.blocks), repr(self.outputs), *arrays

    def _traced(self, options: dict[str, Any]) -> Traced:
        function = replace(self.prim_func, body=copied(self.prim_func.body))
        with tracing(function), located(function.location), targets.chip_for(self._target, self._dialect):
            self._dialect.prepare(function, options)
            return written(function, self._parameters)

    def __call__(self, *arguments: Any) -> Any:
        function = self.prim_func
        # A caller may supply the outputs as well.
        supplied = self.params if len(arguments) == len(self.params) else self.inputs
        if len(arguments) != len(supplied):
            names = ", ".join(parameter.name for parameter in self.inputs)
            raise TypeError(
                f"`{function.name}` takes {len(self.inputs)} arguments ({names}), not {len(arguments)}"
            )
        binding = Binding(function, dict(zip(supplied, arguments, strict=True)))
        missing = [array for array in self._allocated if array not in binding.values]
        binding.allocate(missing, place_for_outputs(arguments))
        values = [binding.value_of(parameter) for parameter in self._parameters]
        fresh = {index: one for index, one in enumerate(self._parameters) if one in set(missing)}
        outputs = [index for index, one in fresh.items() if one in set(self.outputs)]
        scratch = [index for index in fresh if index not in outputs]
        with targets.chip_for(self._target, self._dialect):
            self._kernel.launch((binding.number(function.blocks), 1, 1), values, outputs, scratch)
        results = [binding.values[output] for output in self.outputs]
        return results[0] if len(results) == 1 else results or None

    @cached_property
    def kernel_source(self) -> str:
        """Ascend C for arrays that do not overlap, with any sizes that the kernel left open."""
        arrays = [index for index, parameter in enumerate(self._parameters) if isinstance(parameter, Buffer)]
        blocks = self.prim_func.blocks
        grid = (blocks, 1, 1) if isinstance(blocks, int) and blocks else None
        facts = Facts({index: number for number, index in enumerate(arrays)}, {}, grid)
        with targets.chip_for(self._target, self._dialect):
            source, manifest = generate(self._kernel.traced, facts, runtime.chip())
        runtime.add_to_report(manifest["report"])
        return source.read_text()

    def get_kernel_source(self, kernel_only: bool = True) -> str:
        return self.kernel_source

    def get_profiler(self, tensor_supply_type: object = None) -> Profiler:
        return Profiler(self, self.inputs)

    def get_tuner_result(self) -> dict[str, Any]:
        return self.tuner_result
