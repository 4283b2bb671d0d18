"""Indices that wrap between the lanes of a tile, where a DMA would otherwise do the access."""

import numpy as np
import pytest
import triton
import triton.language as tl
from jumar import LaunchError

MOST = 2**31 - 1
random = np.random.default_rng(11)


@triton.jit
def delayed(x, out, delay, length):
    at = tl.program_id(0) * 64 + tl.arange(0, 64)
    source = (at - delay).to(tl.uint32)
    tl.store(out + at, tl.load(x + source, source < length.to(tl.uint32), other=-1.0))


def test_one_unsigned_comparison_tests_both_ends(arch):
    x, out = random.random(150, "f4"), np.zeros(192, "f4")
    delayed[(3,)](x, out, 3, 150)
    assert np.array_equal(out, np.pad(x, (3, 39), constant_values=-1))


@triton.jit
def masked_by_a_counter(x, starts, loaded, stored, spaced, sums):
    at = tl.arange(0, 64)
    start = tl.load(starts + tl.program_id(0))
    live, to = start + at < 10, tl.program_id(0) * 64 + at
    tl.store(loaded + to, tl.load(x + at, live, other=-1))
    tl.store(stored + to, tl.load(x + at), live)
    tl.store(spaced + 2 * to, tl.load(x + 2 * at, live, other=-1), live | (at < 0))
    tl.atomic_add(sums + at, tl.load(x + at), live)


def test_a_counter_that_overflows_is_live_again(arch, said):
    x, starts = random.integers(1, 99, 128, "i4"), np.int32([MOST - 20, -5, MOST])
    loaded, stored, spaced, sums = (
        np.zeros((3, 64), "i4"),
        np.zeros((3, 64), "i4"),
        np.zeros((3, 64, 2), "i4"),
        np.zeros(64, "i4"),
    )
    masked_by_a_counter[(3,)](x, starts, loaded, stored, spaced, sums)
    live = starts[:, None] + np.arange(64, dtype="i4") < 10
    assert np.array_equal(loaded, np.where(live, x[:64], -1))
    assert np.array_equal(stored, live * x[:64])
    assert np.array_equal(spaced[..., 0], live * x[::2])
    assert np.array_equal(sums, live.sum(0) * x[:64])
    assert not said.take("idle-cores")


@triton.jit
def far_apart(x, out, start, limit):
    at = tl.arange(0, 16)
    tl.store(out + at, tl.load(x + at, start + at.to(tl.int64) <= limit, other=-1))


@pytest.mark.parametrize(("start", "limit"), [(-(2**63), 2**63 - 1), (2**63 - 5, 2**63 - 3)])
def test_bounds_at_the_ends_of_64_bits(start, limit):
    x, out = np.arange(16, dtype="i4"), np.zeros(16, "i4")
    far_apart[(1,)](x, out, start, limit)
    assert np.array_equal(out, np.where(start + np.arange(16) <= limit, x, -1))


@triton.jit(do_not_specialize=["start", "stride"])
def product(a, b, c, start, stride, first_row):
    rows, columns = tl.arange(0, 32)[:, None], tl.arange(0, 32)[None, :]
    left = tl.load(a + rows * 32 + columns, start + columns < 20)
    right = tl.load(b + rows + columns * 32, start + rows < 25)
    tl.store(c + (first_row * 32 + rows * stride + columns), tl.dot(left, right), start + rows < 30)


@pytest.mark.parametrize(("start", "stride"), [(0, 32), (MOST - 9, 32), (0, -32)])
def test_the_cube_follows_a_mask_that_wraps_and_rows_that_go_backwards(arch, start, stride):
    (a, b), c = random.integers(-4, 5, (2, 32, 32)).astype("f2"), np.zeros((32, 32), "f4")
    product[(1,)](a, b, c, start, stride, 31 if stride < 0 else 0)
    counter = np.int32(start) + np.arange(32, dtype="i4")
    expected = (a * (counter < 20)).astype("f4") @ (b * (counter < 25)).T * (counter < 30)[:, None]
    assert np.array_equal(c[:: np.sign(stride)], expected)


@triton.jit
def count_steps(out, start, end):
    steps = 0
    for _ in range(start, end, 7):
        steps += 1
    tl.store(out, steps)


def test_a_loop_ends_at_the_largest_integer():
    count_steps[(1,)](out := np.zeros(1, "i4"), MOST - 20, MOST)
    assert out == len(range(MOST - 20, MOST, 7))


@triton.jit
def promising(out, n):
    tl.assume(n % 16 == 0)
    tl.store(out, n)


def test_a_false_promise_is_an_error(said):
    promising[(1,)](np.zeros(1, "i4"), 32)
    with pytest.raises(LaunchError):
        promising[(1,)](np.zeros(1, "i4"), 33)
    (error,) = said.take("assertion")
    assert "tl.assume" in error["message"]
    said.take("unchecked")
