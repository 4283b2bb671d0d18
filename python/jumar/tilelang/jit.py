"""`tilelang.jit` and `tilelang.autotune`."""

import ast
import functools
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from jumar.tile.timing import milliseconds_if_it_fits
from jumar.tilelang import eager
from jumar.tilelang.execution import definition_of
from jumar.tilelang.kernels import CompiledKernel
from jumar.tilelang.profiling import random_inputs
from jumar.tilelang.tracing import PrimFunc


def opens_kernel(python: Callable[..., Any]) -> bool:
    """Whether the function is itself a kernel, in the eager style, or one that makes a kernel."""
    items = (item for node in definition_of(python).body if isinstance(node, ast.With) for item in node.items)
    return any(ast.unparse(item.context_expr).partition("(")[0].endswith("Kernel") for item in items)


class Jit:
    """The function runs at every call, and a kernel is reused only if it comes out the same."""

    def __init__(self, python: Callable[..., Any], options: dict[str, Any]) -> None:
        functools.update_wrapper(self, python)
        self.python, self._options = python, options
        self._kernels: dict[object, CompiledKernel] = {}
        self.__jit_impl__ = SimpleNamespace(**{"target": "auto", **options})

    def _compiled(self, function: PrimFunc) -> CompiledKernel:
        kernel = CompiledKernel(function, **self._options)
        if os.environ.get("TILELANG_DISABLE_CACHE", "").lower() in ("1", "true", "yes", "on"):
            return kernel
        return self._kernels.setdefault(kernel.identity, kernel)

    def compile(self, *arguments: Any, **keywords: Any) -> CompiledKernel:
        if opens_kernel(self.python):
            return self._compiled(eager.trace(self.python, arguments, keywords)[0])
        return self._compiled(self.python(*arguments, **keywords))

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if not opens_kernel(self.python):
            return self.compile(*arguments, **keywords)
        function, values = eager.trace(self.python, arguments, keywords)
        return self._compiled(function)(*values)


def jit(func: Any = None, **options: Any) -> Any:
    if func is None:
        return functools.partial(jit, **options)
    return CompiledKernel(func, **options) if isinstance(func, PrimFunc) else Jit(func, options)


Config = Mapping[str, Any]


def configs_from(make: Callable[..., Sequence[Config]], arguments: Any, keywords: Any) -> Sequence[Config]:
    """It takes nothing, the kernel's own arguments, or those as a tuple and a dictionary."""
    signature = inspect.signature(make)
    if not signature.parameters:
        return make()
    try:
        signature.bind(*arguments, **keywords)
    except TypeError:
        return make(arguments, keywords)
    return make(*arguments, **keywords)


def autotune(
    configs: Sequence[Config] | Callable[..., Sequence[Config]],
    ref_prog: Callable[..., Any] | None = None,
    supply_prog: Callable[..., Sequence[Any]] | None = None,
    atol: float = 1e-2,
    rtol: float = 1e-2,
    skip_check: bool = False,
    **hints: Any,
) -> Callable[[Jit], Callable[..., CompiledKernel]]:
    """Picks the configuration with the least modelled time, among those that fit; then checks its results."""

    def tuned(make: Jit, *arguments: Any, **keywords: Any) -> CompiledKernel:
        given = inspect.signature(make.python).bind_partial(*arguments, **keywords).arguments
        candidates = configs
        if callable(candidates):
            candidates = configs_from(candidates, arguments, keywords)
        if not candidates or any(name in given for name in candidates[0]):
            return make.compile(*arguments, **keywords)

        def inputs_for(kernel: CompiledKernel) -> Sequence[Any]:
            return supply_prog(kernel.inputs) if supply_prog else random_inputs(kernel.inputs)

        def launch(config: Config) -> None:
            kernel = make.compile(*arguments, **keywords, **config)
            kernel(*inputs_for(kernel))

        times = [milliseconds_if_it_fits(functools.partial(launch, config)) for config in candidates]
        latency, config = min(zip(times, candidates, strict=True), key=lambda pair: pair[0])
        best = make.compile(*arguments, **keywords, **config)
        if ref_prog and not skip_check:
            best.get_profiler().assert_allclose(ref_prog, inputs_for(best), atol, rtol)
        best.tuner_result = {"latency": latency, "config": config, "ref_latency": None}
        vars(best).update(best.tuner_result)
        return best

    return lambda make: functools.partial(tuned, make)
