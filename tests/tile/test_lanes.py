"""Work across the lanes of a tile runs on the vector unit and the DMA, not in scalar loops."""

import numpy as np
import pytest
import triton
import triton.language as tl
from jumar import runtime
from triton.language.extra.cann import extension

random = np.random.default_rng(3)


@pytest.fixture(autouse=True)
def no_scalar_loops(said):
    yield
    assert not said.take("scalar-loop")


@triton.jit
def lanes(R: tl.constexpr, C: tl.constexpr):
    return tl.arange(0, R)[:, None] * C + tl.arange(0, C)[None, :]


@triton.jit
def rearranged(x, picks, out, R: tl.constexpr, C: tl.constexpr):
    tile, at, size = tl.load(x + lanes(R, C)), lanes(R, C), R * C
    tl.store(out + lanes(C, R), tl.trans(tile))
    even, odd = tl.split(tl.reshape(tile, (R, C // 2, 2)))
    tl.store(out + size + at, tl.interleave(odd, even))
    tl.store(out + 2 * size + at, tl.flip(tile, 1))
    tl.store(out + 3 * size + tl.arange(0, R * C), tl.reshape(tile, (R * C,)))
    tl.store(out + 4 * size + at, tl.gather(tile, tl.load(picks + at), 1))
    blocks = tl.permute(tl.reshape(tile, (R, 2, C // 2)), (2, 0, 1))
    tl.store(out + 5 * size + tl.reshape(lanes(C // 2, 2 * R), (C // 2, R, 2)), blocks)
    tl.store(out + 6 * size + lanes(R - 1, 20), extension.extract_slice(tile, (1, 3), (R - 1, 20), (1, 2)))


@pytest.mark.parametrize(
    ("shape", "type_", "target"), [((19, 70), "f4", "dav-2201"), ((3, 1100), "i2", "dav-3510")]
)
def test_transposes_slices_joins_and_gathers(shape, type_, target):
    rows, columns = shape
    x, picks = random.integers(1, 9999, shape).astype(type_), random.integers(0, columns, shape)
    out = np.zeros((7, x.size), type_)
    with runtime.targeting(target):
        rearranged[(1,)](x, picks, out, rows, columns)
    expected = [
        x.T,
        x.reshape(rows, -1, 2)[..., ::-1],
        x[:, ::-1],
        x,
        np.take_along_axis(x, picks, 1),
        x.reshape(rows, 2, -1).transpose(2, 0, 1),
        x[1:, 3:43:2],
    ]
    for result, wanted in zip(out, expected, strict=True):
        assert np.array_equal(result[: wanted.size], wanted.ravel())


@triton.jit(do_not_specialize=["stride"])
def strided(x, turned, spaced, R, C, stride, BR: tl.constexpr, BC: tl.constexpr, N: tl.constexpr):
    r, c = tl.arange(0, BR)[:, None], tl.arange(0, BC)[None, :]
    by_columns = tl.load(x + r + c * R, (r < R) & (c < C), other=-1.0)
    tl.store(turned + r + c * BR, by_columns + r)
    at = tl.arange(0, N)
    tl.store(spaced + at * 2, tl.load(x + at * stride, (at >= 3) & (at < N - 5), other=-1.0), at < N - 1)


def test_strided_loads_and_stores(arch):
    x = random.integers(0, 99, 2000).astype("f2")
    turned, spaced = np.zeros((40, 24), "f2"), np.zeros((600, 2), "f2")
    strided[(1,)](x, turned, spaced, 21, 37, 3, 24, 40, 600)
    assert np.array_equal(
        turned, np.pad(x[: 37 * 21].reshape(37, 21), 3, constant_values=-1)[3:, 3:] + np.arange(24)
    )
    assert np.array_equal(spaced[:, 0], [-1, -1, -1, *x[9 : 595 * 3 : 3], -1, -1, -1, -1, 0])
    assert not spaced[:, 1].any()


@triton.jit
def compose(scale, shift, next_scale, next_shift):
    return scale * next_scale, shift * next_scale + next_shift


@triton.jit
def combinations(x, signs, floats, integers):
    tile, row, sign = (
        tl.load(x + lanes(80, 21)),
        tl.load(x + tl.arange(0, 1024)),
        tl.load(signs + tl.arange(0, 1024)),
    )
    tl.store(floats + lanes(80, 21), tl.cumsum(tile, 0, reverse=True))
    tl.store(floats + 1680 + lanes(80, 21), tl.cumsum(tile, 1))
    tl.store(floats + 3360 + tl.arange(0, 1024), tl.associative_scan((sign, row), 0, compose)[1])
    whole = row.to(tl.int32) * 1000003
    tl.store(integers + tl.arange(0, 1024), tl.cumsum(whole, 0, reverse=True))
    tl.store(integers + 1024 + tl.arange(0, 80), tl.argmax(tile, 1))
    tl.store(integers + 1104, tl.argmin(row, 0))
    tl.store(integers + 1105, tl.sum(whole))
    tl.store(integers + 1106, tl.sum((row > 0).to(tl.int32)))
    tl.store(integers + 1107, tl.xor_sum(whole))


def test_scans_and_reductions(arch):
    x, signs = random.integers(-9, 10, (80, 21)).astype("f4"), random.choice([-1, 1], 1024).astype("f4")
    floats, integers = np.zeros(4384, "f4"), np.zeros(1108, "i4")
    combinations[(1,)](x, signs, floats, integers)
    row, recurrence = x.ravel()[:1024], [0]
    for sign, value in zip(signs, row, strict=True):
        recurrence.append(recurrence[-1] * sign + value)
    assert np.array_equal(floats, [*x[::-1].cumsum(0)[::-1].flat, *x.cumsum(1).flat, *recurrence[1:]])
    whole = row.astype("i4") * 1000003
    scalars = [row.argmin(), whole.sum(), (row > 0).sum(), np.bitwise_xor.reduce(whole)]
    assert np.array_equal(integers, [*whole[::-1].cumsum()[::-1], *x.argmax(1), *scalars])


@triton.jit
def updated_in_place(x, out, turned):
    tile = tl.load(x + lanes(96, 256))
    for row in range(0, 96, 16):
        old = extension.extract_slice(tile, (row, 0), (16, 256), (1, 1))
        tile = extension.insert_slice(tile, old + 1, (row, 0), (16, 256), (1, 1))
        tl.store(turned + row * 256 + lanes(256, 16), tl.trans(old))
    tl.store(out + lanes(96, 256), tile)


def test_slices_are_inserted_in_place_and_earlier_ones_keep_their_values():
    """A second copy of the tile would not fit."""
    x = random.integers(0, 99, (96, 256)).astype("f4")
    out, turned = np.zeros_like(x), np.zeros((6, 256, 16), "f4")
    updated_in_place[(1,)](x, out, turned)
    assert np.array_equal(out, x + 1) and np.array_equal(turned, x.reshape(6, 16, 256).transpose(0, 2, 1))


@triton.jit
def wrapping(words, halves, wide, narrow, octets):
    at = tl.arange(0, 100)
    a, b = tl.load(words + at), tl.load(words + 100 + at)
    c, d = tl.load(halves + at), tl.load(halves + 100 + at)
    tl.store(wide + at, tl.where(a < b, tl.maximum(a, b), c.to(tl.uint32)))
    tl.store(narrow + at, tl.where(c <= d, tl.minimum(c, d), a.to(tl.uint16)))
    tl.store(octets + at, a.to(tl.uint8))
    tl.store(octets + 100 + at, c.to(tl.uint8))


def test_unsigned_orders_and_conversions_that_wrap(arch):
    words, halves = random.integers(0, 2**32, (2, 100), "u4"), random.integers(0, 2**16, (2, 100), "u2")
    wide, narrow, octets = np.zeros(100, "u4"), np.zeros(100, "u2"), np.zeros((2, 100), "u1")
    wrapping[(1,)](words, halves, wide, narrow, octets)
    (a, b), (c, d) = words, halves
    assert np.array_equal(wide, np.where(a < b, b, c))
    assert np.array_equal(narrow, np.where(c <= d, c, a.astype("u2")))
    assert np.array_equal(octets, [a.astype("u1"), c.astype("u1")])
