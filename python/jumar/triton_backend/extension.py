"""triton.language.extra.cann.extension."""

from collections.abc import Sequence
from typing import Any

import triton.language as tl

from jumar.triton_backend import library
from jumar.triton_backend.builtins import builtin, missing, plain, tile_op

# Jumar shares a program between vector cores by itself, so a parallel loop is a loop.
parallel = tl.range
sort = library.sort
gather = tl.gather


def starts(offsets: Sequence[Any], semantic: Any) -> list[Any]:
    return [semantic.cast(semantic.to_tensor(plain(offset)), tl.int32) for offset in offsets]


def steps(strides: Sequence[Any]) -> str:
    return " ".join(str(plain(stride)) for stride in strides)


@builtin
def extract_slice(ful: Any, offsets: Any, sizes: Any, strides: Any, _semantic: Any = None) -> Any:
    type_ = tl.block_type(ful.dtype, [plain(size) for size in sizes])
    return tile_op(_semantic, f"slice {steps(strides)}", [ful, *starts(offsets, _semantic)], type_)


@builtin
def insert_slice(ful: Any, sub: Any, offsets: Any, sizes: Any, strides: Any, _semantic: Any = None) -> Any:
    shape = [plain(size) for size in sizes]
    part = _semantic.reshape(sub, shape, False) if sub.type.is_block() else _semantic.splat(sub, shape)
    return tile_op(
        _semantic,
        f"insert {steps(strides)}",
        [ful, _semantic.cast(part, ful.dtype), *starts(offsets, _semantic)],
        ful.type,
    )


@builtin
def get_element(src: Any, indice: Any, _semantic: Any = None) -> Any:
    return tile_op(
        _semantic, f"slice {steps([1] * len(src.shape))}", [src, *starts(indice, _semantic)], src.dtype
    )


@builtin
def flip(x: Any, dim: Any = None, _semantic: Any = None) -> Any:
    axis = (-1 if plain(dim) is None else plain(dim)) % len(x.shape)
    offsets = [plain(extent) - 1 if other == axis else 0 for other, extent in enumerate(x.shape)]
    return extract_slice(
        x,
        offsets,
        x.shape,
        [-1 if other == axis else 1 for other in range(len(x.shape))],
        _semantic=_semantic,
    )


@builtin
def index_select_simd(
    src: Any, dim: Any, index: Any, src_shape: Any, src_offset: Any, read_shape: Any, _semantic: Any = None
) -> Any:
    """Loads a box of a dense array, cut off at its ends, whose positions along `dim` are `index`."""
    rank, axis = len(src_shape), plain(dim)
    if (
        not 0 <= axis < rank - 1
        or len(src_offset) != rank
        or len(read_shape) != rank
        or len(index.shape) != 1
    ):
        raise ValueError(
            "index_select_simd takes a row of indices, shapes of one rank, and any axis but the last"
        )
    offsets, mask = _semantic.to_tensor(0), _semantic.to_tensor(True)
    for other in range(rank):
        extent, line = _semantic.to_tensor(plain(src_shape[other])), index
        if other != axis:
            line = _semantic.add(
                _semantic.arange(0, plain(read_shape[other])), plain(src_offset[other]), False
            )
        line = _semantic.reshape(line, [line.shape[0] if at == other else 1 for at in range(rank)], False)
        if other != axis:
            mask = _semantic.and_(mask, _semantic.less_than(line, extent))
        offsets = _semantic.add(_semantic.mul(offsets, extent, False), _semantic.cast(line, tl.int64), False)
    return tl.core.load(_semantic.add(src, offsets, False), mask, _semantic=_semantic)


def clamped(value: Any, target: Any, semantic: Any) -> Any:
    """To the range of an integer type."""
    if target.int_bitwidth < 32:
        wide = tl.float32 if value.dtype.primitive_bitwidth < 32 else value.dtype
    elif value.dtype.is_floating() and target.is_int_signed():
        return value  # such a conversion saturates by itself
    else:
        wide = value.dtype if value.dtype.is_int() and value.dtype.int_bitwidth >= 32 else tl.int64
    low, high = target.get_int_min_value(), target.get_int_max_value()
    if wide.is_int():
        low, high = max(low, wide.get_int_min_value()), min(high, wide.get_int_max_value())
    # NaN stays, and is converted to 0.
    floored = semantic.maximum(
        semantic.cast(value, wide), semantic.scalar_constant(low, wide), tl.PropagateNan.ALL
    )
    return semantic.minimum(floored, semantic.scalar_constant(high, wide), tl.PropagateNan.ALL)


@builtin
def cast(
    input: Any,
    dtype: Any,
    fp_downcast_rounding: Any = None,
    bitcast: Any = False,
    overflow_mode: Any = None,
    _semantic: Any = None,
) -> Any:
    value, target, mode = _semantic.to_tensor(input), plain(dtype), plain(overflow_mode)
    if mode not in (None, "trunc", "saturate"):
        raise ValueError(f"overflow_mode is 'trunc' or 'saturate', not {mode!r}")
    if mode == "saturate" and target.is_int() and target.int_bitwidth > 1:
        value = clamped(value, target, _semantic)
    return tl.core.cast(value, target, fp_downcast_rounding, bitcast, _semantic=_semantic)


@builtin
def compile_hint(ptr: Any, hint_name: Any, hint_val: Any = None, _semantic: Any = None) -> None:
    """Advice to the vendor's compiler, which does not change what the kernel means."""


@builtin
def multibuffer(src: Any, size: Any, _semantic: Any = None) -> None:
    """Jumar gives second versions wherever they fit."""


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    return missing(f"extension.{name}")
