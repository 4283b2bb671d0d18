"""Functions of the dialect that are written in Triton itself. Their code takes the line of its call."""

import math
from typing import Any

import triton
import triton.language as tl

from jumar.triton_backend.builtins import constexpr_function, jit

PI, LOG_PI, HALF_LOG_TWO_PI = map(tl.constexpr, (math.pi, math.log(math.pi), math.log(2 * math.pi) / 2))
# Least-squares fits of erfinv(x) / x, with w = -log(1 - x^2): in w - 2.5 below 5, and then in sqrt(w) - 3.
# fmt: off
ERFINV_NEAR = tl.constexpr((
    1.50140936, 0.246640636, -4.17737507e-3, -1.25356161e-3, 2.18333328e-4, -4.45279109e-6, -3.45943156e-6,
    3.49656757e-7, 2.29377699e-8,
))
ERFINV_FAR = tl.constexpr((
    2.83297697, 1.00167526, 9.4362803e-3, -7.63992828e-3, 5.76269696e-3, -3.60992738e-3, 1.27931519e-3,
    3.60919404e-5, -1.32771391e-4,
))
# fmt: on
STIRLING = tl.constexpr((1 / 12, -1 / 360, 1 / 1260))
BESSEL_TAIL = tl.constexpr((1.0, 1 / 8, 9 / 128, 75 / 1024, 3675 / 32768))


@constexpr_function
def along(shape: Any, axis: int) -> list[int]:
    return [extent if other == axis else 1 for other, extent in enumerate(shape)]


@constexpr_function
def merge_levels(length: int) -> int:
    return int(triton.next_power_of_2(length)).bit_length() - 1


@constexpr_function
def comparable(dtype: Any) -> Any:
    """A type that holds every value of `dtype`, and that the vector unit compares."""
    bits = dtype.primitive_bitwidth
    return tl.float16 if bits <= 8 else tl.float32 if bits == 16 and not dtype.is_fp16() else dtype


@jit
def precedes(a: tl.tensor, b: tl.tensor) -> tl.tensor:
    """NaN comes last."""
    return (a < b) | ((a == a) & (b != b)) if a.dtype.is_floating() else a < b  # noqa: PLR0124


@jit
def sort(x: tl.tensor, dim: tl.constexpr = None, descending: tl.constexpr = False) -> tl.tensor:
    """A bitonic network whose comparisons all point one way, so those beyond the end can be left out."""
    axis: tl.constexpr = (-1 if dim is None else dim) % len(x.shape)
    at = tl.reshape(tl.arange(0, x.shape[axis]), along(x.shape, axis))
    keys = x.to(comparable(x.dtype))
    for level in range(merge_levels(x.shape[axis])):
        for step in range(level + 1):
            partner = at ^ tl.where(step == 0, (2 << level) - 1, 1 << (level - step))
            partner = tl.where(partner < x.shape[axis], partner, at)
            other = tl.gather(keys, tl.broadcast_to(partner, x.shape), axis)
            wants_less = tl.broadcast_to(partner < at if descending else at < partner, x.shape)
            swaps = (wants_less & precedes(other, keys)) | (~wants_less & precedes(keys, other))
            keys = tl.where(swaps, other, keys)
    return keys.to(x.dtype)


@jit
def histogram(input: tl.tensor, num_bins: tl.constexpr, mask: tl.tensor = None) -> tl.tensor:
    wide = input if input.dtype.primitive_bitwidth == 64 else input.to(tl.int32)
    values = wide if mask is None else tl.where(mask, wide, num_bins)
    counts = tl.zeros((num_bins,), tl.int32)
    for value in range(num_bins):
        counts = tl.where(tl.arange(0, num_bins) == value, tl.sum((values == value).to(tl.int32)), counts)
    return counts


@jit
def scaled(matrix: tl.tensor, exponents: tl.tensor, depth_axis: tl.constexpr) -> tl.tensor:
    """Scales each group of lanes along K by a power of two. Unsigned exponents are biased, as on a GPU."""
    if exponents is None:
        return matrix
    else:  # noqa: RET505
        biased = exponents.to(tl.int32) + (127 if exponents.dtype.is_int_signed() else 0)
        powers = (biased << 23).to(tl.float32, bitcast=True).to(matrix.dtype)
        lines: tl.constexpr = matrix.shape[1 - depth_axis]
        groups: tl.constexpr = exponents.shape[1]
        tl.static_assert(
            exponents.shape[0] == lines and matrix.shape[depth_axis] % groups == 0,
            "dot_scaled takes a row of scales for each row of lhs or column of rhs, whose length divides K",
        )
        lanes = tl.broadcast_to(powers[:, :, None], (lines, groups, matrix.shape[depth_axis] // groups))
        factors = tl.reshape(lanes, (lines, matrix.shape[depth_axis]))
        return matrix * (factors if depth_axis == 1 else tl.trans(factors))


@jit
def dot_scaled(
    lhs: tl.tensor, lhs_scale: tl.tensor, rhs: tl.tensor, rhs_scale: tl.tensor, acc: tl.tensor
) -> tl.tensor:
    return tl.dot(scaled(lhs, lhs_scale, 1), scaled(rhs, rhs_scale, 0), acc)


@jit
def integer_power(base: tl.tensor, exponent: tl.tensor) -> tl.tensor:
    """By squaring, so it wraps as a product does. A negative power is truncated towards zero."""
    power, square, rest = base * 0 + 1, base, exponent
    for _ in range(base.dtype.primitive_bitwidth):
        power += power * (square - 1) * (rest & 1)
        square, rest = square * square, rest >> 1
    return tl.where((exponent < 0) & (tl.abs(base) != 1), 0, power).to(base.dtype)


@jit
def polynomial(x: tl.tensor, coefficients: tl.constexpr, count: tl.constexpr) -> tl.tensor:
    total = x * coefficients[count - 1]
    for power in tl.static_range(count - 2, 0, -1):
        total = (total + coefficients[power]) * x
    return total + coefficients[0]


@jit
def erfinv(x: tl.tensor) -> tl.tensor:
    w = -tl.log((1 - x) * (1 + x))
    ratio = tl.where(w < 5, polynomial(w - 2.5, ERFINV_NEAR, 9), polynomial(tl.sqrt(w) - 3, ERFINV_FAR, 9))
    return x * tl.where(tl.abs(x) == 1, w, ratio)


@jit
def lgamma(x: tl.tensor) -> tl.tensor:
    """Stirling's series, after moving a small argument up by 4 and reflecting a negative one."""
    z = tl.where(x < 0, 1 - x, x)
    raised = tl.where(z < 4, z + 4, z)
    series = (raised - 0.5) * (tl.log(raised) - 1) + (HALF_LOG_TWO_PI - 0.5)
    series += polynomial(1 / (raised * raised), STIRLING, 3) / raised
    positive = series - tl.where(z < 4, tl.log(z * (z + 1) * (z + 2) * (z + 3)), 0)
    sine = tl.sin(PI * tl.abs(x - tl.floor(x + 0.5)))
    has_pole = ((x < 0) & (x == tl.floor(x))) | (x > 3e38)
    return tl.where(has_pole, float("inf"), tl.where(x < 0, LOG_PI - tl.log(sine) - positive, positive))


@jit
def gamma(x: tl.tensor) -> tl.tensor:
    size, whole = tl.exp(lgamma(x)), tl.floor(x)
    signed = tl.where(whole * 0.5 == tl.floor(whole * 0.5), size, -size)
    return tl.where(x < 0, tl.where(x == whole, float("nan"), signed), tl.where(x == 0, 1 / x, size))


@jit
def cyl_bessel_i0(x: tl.tensor) -> tl.tensor:
    """The power series below 15, and the asymptotic one above."""
    size = tl.abs(x)
    near = tl.full(x.shape, 1, tl.float32) if x.type.is_block() else 1.0
    for term in range(24, 0, -1):
        near = 1 + near * (x * x) * (0.25 / (term * term))
    root = tl.exp(size * 0.5)
    far = root * (polynomial(1 / size, BESSEL_TAIL, 5) / tl.sqrt(2 * PI * size)) * root
    return tl.where(size < 15, near, tl.where(size > 100, float("inf"), far))


@jit
def nextafter(x: tl.tensor, y: tl.tensor) -> tl.tensor:
    word: tl.constexpr = tl.int32 if x.dtype.is_fp32() else tl.int16
    start = tl.where(x == 0, (tl.where(y < 0, -1.0, 1.0) * 0).to(x.dtype), x).to(word, bitcast=True)
    grows = (x == 0) | ((x < y) & (x > 0)) | ((y < x) & (x < 0))
    moved = (start + tl.where(grows, 1, -1).to(word)).to(x.dtype, bitcast=True)
    return tl.where((x < y) | (y < x), moved, tl.where(x == y, y, x + y).to(x.dtype))
