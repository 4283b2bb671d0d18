"""TileLang's profiler, which here gives the modelled time."""

from collections.abc import Callable, Sequence
from typing import Any

from jumar import runtime
from jumar.tile import timing
from jumar.tilelang.arguments import new_array
from jumar.tilelang.buffers import Buffer
from jumar.tilelang.expressions import Symbol


class Detail:
    """The time of a call, and the share of it for which each pipe is busy, on average over the cores."""

    def __init__(self, launches: Sequence[runtime.Json]) -> None:
        self.dur_us: float = sum(launch["time_us"] for launch in launches)
        self.dur_ns = self.dur_us * 1000

        def share(pipe: str) -> float:
            return float(sum(launch["pipes"][pipe]["busy_us"] for launch in launches) / (self.dur_us or 1))

        self.aic_mad, self.aic_mte1, self.aic_fixpipe = share("M"), share("MTE1"), share("FIX")
        self.aiv_vec, self.aiv_mte3 = share("V"), share("MTE3")
        self.aic_mte2 = self.aiv_mte2 = share("MTE2")
        self.aic_scalar = self.aiv_scalar = share("S")

    def tflops(self, flops: float) -> float:
        return flops / self.dur_us / 1e6


def do_bench(
    fn: Callable[[], object],
    *_: object,
    backend: str = "",
    quantiles: Sequence[float] | None = None,
    **__: object,
) -> Any:
    """In milliseconds."""
    trial = timing.trial_of(fn)
    return (
        Detail(trial.launches)
        if backend == "msprof_detail"
        else timing.at_quantiles(trial.time_us / 1000, quantiles)
    )


def random_inputs(parameters: Sequence[Buffer | Symbol]) -> list[Any]:
    import torch

    arrays = []
    for parameter in parameters:
        if not isinstance(parameter, Buffer) or not all(isinstance(size, int) for size in parameter.shape):
            raise ValueError(f"no input can be made up for `{parameter}`; supply the inputs")
        array = new_array([*map(int, parameter.shape)], parameter.dtype, "npu")
        is_float = parameter.dtype.is_float
        arrays.append(array.copy_(torch.randn(array.shape) if is_float else torch.randint(3, array.shape)))
    return arrays


class Profiler:
    def __init__(self, kernel: Callable[..., Any], parameters: Sequence[Buffer | Symbol]) -> None:
        self._kernel, self._parameters = kernel, parameters

    def do_bench(
        self,
        func: Callable[..., Any] | None = None,
        *_: object,
        input_tensors: Sequence[Any] | None = None,
        **options: Any,
    ) -> Any:
        inputs = input_tensors or random_inputs(self._parameters)
        return do_bench(lambda: (func or self._kernel)(*inputs), **options)

    def assert_allclose(
        self,
        reference_program: Callable[..., Any],
        input_tensors: Sequence[Any] | None = None,
        atol: float = 1e-2,
        rtol: float = 1e-2,
        **hints: object,
    ) -> None:
        import torch

        inputs = input_tensors or random_inputs(self._parameters)
        got, expected = self._kernel(*inputs), reference_program(*inputs)
        torch.testing.assert_close(got, expected, atol=atol, rtol=rtol, check_dtype=False)
