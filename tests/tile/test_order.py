"""Reductions combine lanes in order, NaN follows `propagate_nan`, and parts keep the order of stores."""

import functools

import ml_dtypes
import numpy as np
import pytest
import triton
import triton.language as tl
from jumar import CompileError

random = np.random.default_rng(12)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@triton.jit
def lanes(R: tl.constexpr, C: tl.constexpr):
    return tl.arange(0, R)[:, None] * C + tl.arange(0, C)[None, :]


@triton.jit
def then(gain, offset, next_gain, next_offset):
    return gain * next_gain, offset * next_gain + next_offset


@triton.jit
def last_states(gains, offsets, out, R: tl.constexpr, C: tl.constexpr):
    _, states = tl.reduce((tl.load(gains + lanes(R, C)), tl.load(offsets + lanes(R, C))), 1, then)
    tl.store(out + tl.arange(0, R), states)


@pytest.mark.parametrize("shape", [(1, 256), (3, 480), (70, 9)])
def test_a_combiner_need_not_commute(shape, said):
    gains, offsets = random.integers(0, 2**31, (2, *shape), "i4") | 1
    last_states[(1,)](gains, offsets, out := np.zeros(shape[0], "i4"), *shape)
    steps = zip(gains.T, offsets.T, strict=True)
    assert np.array_equal(out, functools.reduce(lambda state, step: state * step[0] + step[1], steps, 0))
    assert shape[0] == 3 or not said.take("scalar-loop")


@triton.jit
def extremes(x, out, MODE: tl.constexpr, N: tl.constexpr):
    at = tl.arange(0, N)
    a, b, first = tl.load(x + at), tl.load(x + N + at), tl.load(x)
    tl.store(out + at, tl.maximum(a, b, MODE))
    tl.store(out + N + at, tl.minimum(0.5, b, MODE))
    tl.store(out + 2 * N + at, tl.maximum(b, first, MODE))
    tl.store(out + 3 * N + at, tl.clamp(b, -1.0, 1.0, MODE))


@pytest.mark.parametrize("type_", ["f4", ml_dtypes.bfloat16])
@pytest.mark.parametrize(
    ("mode", "larger", "smaller"),
    [(tl.PropagateNan.NONE, np.fmax, np.fmin), (tl.PropagateNan.ALL, np.maximum, np.minimum)],
)
def test_elementwise_extremes_of_nan(type_, mode, larger, smaller):
    a, b = x = random.choice(np.float32([np.nan, np.inf, -np.inf, 0.25, -3, 2]), (2, 100))
    a[0], out = np.nan, np.zeros((4, 100), type_)
    extremes[(1,)](x.astype(type_), out, mode, 100)
    expected = [larger(a, b), smaller(0.5, b), larger(b, a[0]), smaller(larger(b, -1), 1)]
    np.testing.assert_array_equal(out.astype("f4"), expected)


@triton.jit
def reduced(x, out, places, AXIS: tl.constexpr, R: tl.constexpr, C: tl.constexpr):
    tile, count = tl.load(x + lanes(R, C)), C if AXIS == 0 else R
    at = tl.arange(0, C if AXIS == 0 else R)
    tl.store(out + at, tile.max(AXIS))
    tl.store(out + count + at, tl.min(tile, AXIS))
    tl.store(out + 2 * count + at, tl.max(tile, AXIS, propagate_nan=True))
    tl.store(places + at, tl.argmax(tile, AXIS))
    tl.store(places + count + at, tl.min(tile, AXIS, return_indices=True, propagate_nan=True)[1])


@pytest.mark.parametrize(("shape", "axis"), [((5, 512), 1), ((24, 70), 0)])
def test_reductions_skip_nan_unless_asked(arch, shape, axis):
    x = random.integers(-50, 50, shape).astype("f4")
    lines = np.moveaxis(x, axis, 1)
    lines[0], lines[1, ::2], lines[1, 1::2], lines[2, :3], lines[3, -1] = (
        np.nan,
        np.nan,
        -np.inf,
        np.nan,
        np.nan,
    )
    out, places = np.zeros((3, len(lines)), "f4"), np.zeros((2, len(lines)), "i4")
    reduced[(1,)](x, out, places, axis, *shape)
    np.testing.assert_array_equal(out, [np.nanmax(lines, 1), np.nanmin(lines, 1), lines.max(1)])
    assert np.array_equal(places, [[0, 1, *np.nanargmax(lines[2:], 1)], lines.argmin(1)])


WIDTH = 65536  # floats, which UB cannot hold


@pytest.fixture
def in_parts(said):
    yield
    assert "parts" in said.take("capacity")[0]["message"]


@triton.jit(do_not_specialize=["free_hop"])
def lay_frames(frames, window, out, count, hop, free_hop, WIDTH: tl.constexpr):
    at = tl.arange(0, WIDTH)
    weights, to = tl.load(window + at), out + at
    for frame in range(count):
        tl.store(to, tl.load(frames + frame * WIDTH + at) * weights)
        to += free_hop if hop is None else hop


@pytest.mark.parametrize(("hop", "is_known"), [(WIDTH // 2, True), (WIDTH, True), (100, False)])
def test_a_later_iteration_overwrites_an_earlier_one(in_parts, hop, is_known):
    frames, window = random.random((3, WIDTH), "f4"), random.random(WIDTH, "f4")
    out, expected = np.zeros(3 * WIDTH, "f4"), np.zeros(3 * WIDTH, "f4")
    lay_frames[(1,)](frames, window, out, 3, hop if is_known else None, hop, WIDTH)
    for number, frame in enumerate(frames):
        expected[number * hop :][:WIDTH] = frame * window
    assert np.array_equal(out, expected)


@triton.jit
def running_sums(x, out, hop, WIDTH: tl.constexpr):
    at, total = tl.arange(0, WIDTH), tl.zeros((WIDTH,), tl.float32)
    for row in range(3):
        total += tl.load(x + row * WIDTH + at)
        tl.store(out + row * hop + at, total)


def test_a_carried_tile_runs_in_parts_only_if_its_stores_stay_apart(in_parts):
    x = random.random((3, WIDTH), "f4")
    running_sums[(1,)](x, out := np.zeros_like(x), WIDTH, WIDTH)
    assert np.array_equal(out, x.cumsum(0))
    with pytest.raises(CompileError, match="cannot be run in parts"):
        running_sums[(1,)](x, out, WIDTH - 1, WIDTH)


@triton.jit
def increment(x, width, stride):
    rows, columns = tl.arange(0, 64)[:, None], tl.arange(0, 1024)[None, :]
    at = x + rows * stride + columns
    tl.store(at, tl.load(at, columns < width) + 1, columns < width)


def test_an_update_in_place_runs_in_parts_only_if_its_rows_stay_apart(in_parts):
    increment[(1,)](x := np.zeros((64, 1000), "f4"), 1000, 1000)
    assert (x == 1).all()
    with pytest.raises(CompileError, match="would change their order"):
        increment[(1,)](x, 1000, 999)


@triton.jit
def peak_and_sines(x, peak, sines, N: tl.constexpr, M: tl.constexpr):
    tl.store(peak, tl.max(tl.load(x + tl.arange(0, N))))
    tl.store(sines + tl.arange(0, M), tl.sin(tl.load(x + tl.arange(0, M))))


def test_long_paths_fit_beside_a_tile_that_nearly_fills_ub(said):
    x, peak, sines = random.random(40001, "f4") * 1e7, np.zeros(1, "f4"), np.zeros(5003, "f4")
    x[7], x[-1] = np.nan, 2e7
    peak_and_sines[(1,)](x, peak, sines, len(x), len(sines))
    assert peak == 2e7 and not said.take("scalar-loop")
    np.testing.assert_allclose(sines, np.sin(x[:5003].astype("f8")), 2e-6, 2e-11)
