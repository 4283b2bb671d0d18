"""What `tl.max`, `tl.min` and their indices make of NaN: they skip it, unless `propagate_nan` is set."""

from collections.abc import Callable
from typing import Any

import triton.language as tl

from jumar.triton_backend.builtins import builtin, jit, plain

Place = tuple[tl.tensor, tl.tensor]  # a value with its index


@jit
def winner(
    a: tl.tensor, i: tl.tensor, b: tl.tensor, j: tl.tensor, keeps: tl.tensor, nan: tl.tensor
) -> "Place":
    """The first, if `keeps` holds or `nan` is NaN. Lanes are combined in order, so it has the lower index."""
    if a.dtype.is_floating():
        keeps |= nan != nan  # noqa: PLR0124
    return tl.where(keeps, a, b), tl.where(keeps, i, j)


@jit
def larger_number(a: tl.tensor, i: tl.tensor, b: tl.tensor, j: tl.tensor) -> "Place":
    return winner(a, i, b, j, a >= b, b)


@jit
def smaller_number(a: tl.tensor, i: tl.tensor, b: tl.tensor, j: tl.tensor) -> "Place":
    return winner(a, i, b, j, a <= b, b)


@jit
def larger_or_nan(a: tl.tensor, i: tl.tensor, b: tl.tensor, j: tl.tensor) -> "Place":
    return winner(a, i, b, j, a >= b, a)


@jit
def smaller_or_nan(a: tl.tensor, i: tl.tensor, b: tl.tensor, j: tl.tensor) -> "Place":
    return winner(a, i, b, j, a <= b, a)


@jit
def maximum(a: tl.tensor, b: tl.tensor) -> tl.tensor:
    return tl.maximum(a, b, tl.PropagateNan.ALL)


@jit
def minimum(a: tl.tensor, b: tl.tensor) -> tl.tensor:
    return tl.minimum(a, b, tl.PropagateNan.ALL)


def taking_propagate_nan(upstream: Any, of_values: Any, with_indices: Any) -> Callable[..., Any]:
    @builtin
    def call(
        input: Any,
        axis: Any = None,
        return_indices: Any = False,
        return_indices_tie_break_left: Any = True,
        keep_dims: Any = False,
        propagate_nan: Any = False,
        _semantic: Any = None,
        _generator: Any = None,
    ) -> Any:
        if plain(propagate_nan) in (False, None, tl.PropagateNan.NONE) or not input.dtype.is_floating():
            options = (axis, return_indices, return_indices_tie_break_left, keep_dims)
            return _generator.call_JitFunction(upstream, [input, *map(tl.constexpr, options)], {})
        # The results have the types that upstream's have.
        indexed = plain(return_indices)
        wide = input if indexed and input.dtype.is_fp16() else _semantic.cast(input, tl.float32)
        reduce, combiner = (tl.core._reduce_with_indices, with_indices) if indexed else (tl.reduce, of_values)
        return reduce(wide, axis, combiner, keep_dims=keep_dims, _semantic=_semantic, _generator=_generator)

    return call


def install() -> None:
    tl.max = taking_propagate_nan(tl.max, maximum, larger_or_nan)
    tl.min = taking_propagate_nan(tl.min, minimum, smaller_or_nan)
    # Upstream's combiners are not associative once a lane is NaN: the answer would depend on the tile's size.
    tl.standard._argmax_combine_tie_break_left = tl.standard._argmax_combine_tie_break_fast = larger_number
    tl.standard._argmin_combine_tie_break_left = tl.standard._argmin_combine_tie_break_fast = smaller_number
