"""Triton kernels on the vector core, against NumPy."""

import math
import runpy

import ml_dtypes
import numpy as np
import pytest
import triton
import triton.language as tl
from jumar import CompileError, LaunchError
from triton.language.extra.cann import extension, libdevice

random = np.random.default_rng(7)


@triton.jit
def mixed_elementwise(x, h, b, n, flags, out, out_h, out_b, out_n, out_flags, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    live = at < count
    wide, small = tl.load(x + at, live, other=1.0), tl.load(h + at, live, care_padding=False)
    brain, whole, flag = tl.load(b + at, live), tl.load(n + at, live), tl.load(flags + at, live)
    tl.store(out + at, tl.where(flag & (whole > 3), wide / 3 - small, tl.maximum(wide, 0.25) * whole), live)
    tl.store(out_h + at, tl.abs(small) * small + 2, live)
    tl.store(out_b + at, brain * brain - brain, live)
    tl.store(out_n + at, ((whole << 3) | 5) - whole // 3 + (whole ^ at) + (wide * 9).to(tl.int32), live)
    tl.store(out_flags + at, ~flag | (wide <= small), live)


def test_elementwise_operations_on_every_width(arch):
    count = 70 * 100 + 13
    x, h, b = (random.standard_normal(count).astype(type_) for type_ in ("f4", "f2", ml_dtypes.bfloat16))
    n, flags = random.integers(-50, 50, count, "i4"), random.random(count) < 0.5
    out, out_h, out_b, out_n, out_flags = outputs = [np.zeros_like(array) for array in (x, h, b, n, flags)]
    mixed_elementwise[(71,)](x, h, b, n, flags, *outputs, count, 100)
    assert np.array_equal(out, np.where(flags & (n > 3), x / 3 - h, np.maximum(x, 0.25) * n.astype("f4")))
    assert np.array_equal(out_h, abs(h) * h + 2)
    assert np.array_equal(out_b, b * b - b)
    assert np.array_equal(out_n, ((n << 3) | 5) - np.fix(n / 3) + (n ^ np.arange(count)) + np.fix(x * 9))
    assert np.array_equal(out_flags, ~flags | (x <= h))


@triton.jit
def narrow_floats(x, out, halves):
    at = tl.arange(0, 64)
    tile = tl.load(x + at)
    tl.store(out + at, tl.sigmoid(tile))
    tl.store(out + 64 + at, tl.softmax(tile))
    tl.store(out + 128 + at, tl.fma(tile, tile, tile))
    tl.store(out + 192 + at, tl.sqrt(tile))
    tl.store(halves + at, tile.to(tl.float16) * 32768)


def test_16_bit_floats_round_once_and_keep_infinity_and_nan(arch):
    x, halves = np.linspace(-4, 4, 64).astype(ml_dtypes.bfloat16), np.zeros(64, "f2")
    out = np.zeros((4, 64), x.dtype)
    narrow_floats[(1,)](x, out, halves)
    wide, powers = x.astype("f8"), np.exp(x.astype("f8"))
    with np.errstate(invalid="ignore", over="ignore"):
        exact = np.array([powers / (1 + powers), powers / powers.sum(), wide * wide + wide, np.sqrt(wide)])
        assert np.array_equal(out.astype("f4"), exact.astype(x.dtype).astype("f4"), equal_nan=True)
        assert np.array_equal(halves, (wide * 32768).astype("f2")) and np.isinf(halves).any()


@triton.jit
def reductions(x, rows, columns, where, running, total, R, C, BR: tl.constexpr, BC: tl.constexpr):
    r, c = tl.arange(0, BR), tl.arange(0, BC)
    at, live = r[:, None] * C + c[None, :], (r[:, None] < R) & (c[None, :] < C)
    tile = tl.load(x + at, live, other=-100.0)
    centred = tl.where(live, tile - tl.max(tile, 1)[:, None], 0.0)
    tl.store(rows + r, tl.sum(centred, 1), r < R)
    tl.store(columns + c, tl.min(centred * c[None, :], 0), c < C)
    tl.store(where + r, tl.argmax(tile, 1), r < R)
    tl.store(running + at, tl.cumsum(tl.where(live, tile, 0.0), 1, reverse=True), live)
    tl.store(total, tl.sqrt(tl.sum(centred * centred)))


def test_reductions_and_scans(arch):
    x = random.integers(-9, 9, (11, 139)).astype("f4")
    rows, columns, where, running, total = (
        np.zeros(11, "f4"),
        np.zeros(139, "f4"),
        np.zeros(11, "i4"),
        0 * x,
        np.zeros(1, "f4"),
    )
    reductions[(1,)](x, rows, columns, where, running, total, 11, 139, 13, 150)
    centred = x - x.max(1, keepdims=True)
    assert np.array_equal(rows, centred.sum(1))
    assert np.array_equal(columns, (centred * np.arange(139)).min(0))
    assert np.array_equal(where, x.argmax(1))
    assert np.array_equal(running, x[:, ::-1].cumsum(1)[:, ::-1])
    assert total == np.sqrt((centred * centred).sum())


@triton.jit
def control_flow(x, lengths, out, steps, N: tl.constexpr):
    row = tl.program_id(0) + 2 * tl.program_id(1)
    length = tl.load(lengths + row)
    if length == 0:
        return
    at = x + row * N + tl.arange(0, N)
    a, b = tl.load(at), tl.zeros((N,), tl.float32)
    for step in range(length):
        a, b = b, a
        if step % 3 == 1:
            a += step
        else:
            b = b * 2 - 1
    count = 0
    while length > 1:
        length //= 2
        count += 1
    tl.store(out + row * N + tl.arange(0, N), a - b)
    tl.store(steps + row, count)


def test_loops_branches_and_early_returns():
    x, lengths = random.integers(0, 5, (6, 20)).astype("f4"), np.array([5, 0, 1, 2, 9, 4], "i4")
    out, steps = np.full_like(x, -7), np.full(6, -7, "i4")
    control_flow[(2, 3)](x, lengths, out, steps, 20)
    for row, length in enumerate(lengths):
        a, b = x[row], np.zeros(20)
        for step in range(length):
            a, b = (b + step, a) if step % 3 == 1 else (b, a * 2 - 1)
        assert np.array_equal(out[row], a - b if length else np.full(20, -7))
        assert steps[row] == (int(math.log2(length)) if length else -7)


@triton.jit
def addressing(table, picks, gathered, block, lower, strided, shifted, R: tl.constexpr, C: tl.constexpr):
    r, c = tl.arange(0, R), tl.arange(0, C)
    at = r[:, None] * C + c[None, :]
    pick = tl.load(picks + r)
    tl.store(gathered + at, tl.load(table + pick[:, None] * C + c[None, :], pick[:, None] >= 0, other=-1))
    corner = tl.make_block_ptr(table, (R, C), (C, 1), (0, 0), (R, C), (1, 0))
    tl.store(block + at, tl.load(tl.advance(corner, (2, -3)), boundary_check=(0, 1)))
    tl.store(lower + at, tl.load(table + at), c[None, :] <= r[:, None])
    tl.store(strided + at, tl.load(table + r[:, None] + c[None, :] * R))
    tl.store(shifted + at, tl.load(table + at), c[None, :] >= 5)


def test_gathers_block_pointers_and_irregular_masks(said):
    table, picks = random.integers(1, 99, (6, 21), "i2"), np.array([4, -1, 0, 0, 5, -1], "i8")
    gathered, block, lower, strided, shifted = outputs = [np.zeros_like(table) for _ in range(5)]
    addressing[(1,)](table, picks, *outputs, 6, 21)
    assert np.array_equal(gathered, np.where(picks[:, None] >= 0, table[picks], -1))
    assert np.array_equal(block, np.pad(table[2:, :-3], ((0, 2), (3, 0))))
    assert np.array_equal(lower, np.tril(table))
    assert np.array_equal(strided, table.reshape(21, 6).T)
    assert np.array_equal(shifted, table * (np.arange(21) >= 5))
    assert not said.take("scalar-loop")


@triton.jit
def shapes(x, out):
    at = tl.arange(0, 6)[:, None] * 32 + tl.arange(0, 32)[None, :]
    tile = tl.load(x + at)
    part = extension.extract_slice(tile, (1, 16), (3, 16), (2, 1)) + extension.get_element(tile, (5, 7))
    tl.store(out + at, extension.insert_slice(tile, part, (2, 0), (3, 16), (1, 1)))
    tl.store(out + 192 + at, tl.reshape(tl.trans(tile), (6, 32)))
    even, odd = tl.split(tl.reshape(tile, (6, 16, 2)))
    tl.store(out + 384 + at, tl.flip(tl.reshape(tl.join(odd, even), (6, 32)), 0))
    tl.store(out + 576 + at, tl.gather(tile, (at * 7 % 32), 1))


def test_slices_transposes_and_joins():
    x, out = random.random((6, 32), "f4"), np.zeros((4, 6, 32), "f4")
    shapes[(1,)](x, out)
    inserted = x.copy()
    inserted[2:5, :16] = x[1::2, 16:] + x[5, 7]
    swapped = x.reshape(6, 16, 2)[::-1, :, ::-1].reshape(6, 32)
    assert np.array_equal(out, [inserted, x.T.reshape(6, 32), swapped, x[:, np.arange(32) * 7 % 32]])


@triton.jit
def atomics(x, sums, peaks, tickets, counter, SERIAL: tl.constexpr):
    at = tl.arange(0, 24)
    row = tl.load(x + tl.program_id(0) * 24 + at)
    tl.atomic_add(sums + at, row, at < 20)
    tl.atomic_max(peaks, tl.max(row))
    if SERIAL:
        tl.store(tickets + tl.atomic_add(counter, 1), tl.program_id(0))


@pytest.mark.parametrize("serial", [False, True])
def test_atomics(serial, said):
    x = random.integers(-99, 99, (60, 24)).astype("f4")
    sums, peaks, tickets, counter = (
        np.ones(24, "f4"),
        np.zeros(1, "f4"),
        np.zeros(60, "i4"),
        np.zeros(1, "i4"),
    )
    atomics[(60,)](x, sums, peaks, tickets, counter, serial)
    assert np.array_equal(sums, 1 + x.sum(0) * (np.arange(24) < 20)) and peaks == x.max()
    assert len(said.take("idle-cores")) == serial
    assert not serial or sorted(tickets) == list(range(60))


@triton.jit
def normalise(x, out, R: tl.constexpr, C: tl.constexpr):
    at = tl.arange(0, R)[:, None] * C + tl.arange(0, C)[None, :]
    tile = tl.load(x + at)
    tl.store(out + at, tile - tl.max(tile, 1)[:, None])


def test_a_tile_too_large_for_ub_runs_in_parts_with_a_warning(said):
    x = random.random((96, 1024), "f4")
    out = np.zeros_like(x)
    normalise[(1,)](x, out, 96, 1024)
    assert np.array_equal(out, x - x.max(1, keepdims=True))
    (warning,) = said.take("capacity")
    assert warning["severity"] == "warning" and "the vendor's compiler may refuse" in warning["message"]
    with pytest.raises(CompileError, match="may reach the same memory"):
        normalise[(1,)](x, x, 96, 1024)
    assert said.take("capacity")


def test_a_tile_that_cannot_fit_names_its_line_and_sizes(said):
    x = np.zeros((1, 65536), "f4")
    with pytest.raises(
        CompileError, match=r"bytes of UB, which holds 188416; the largest is f32\[1, 65536\].*times smaller"
    ):
        normalise[(1,)](x, x.copy(), 1, 65536)
    (error,) = said.take("capacity")
    assert error["locations"][0]["file"] == __file__


@triton.jit
def overrun(x, out, N: tl.constexpr):
    at = tl.arange(0, N)
    tl.store(out + at, tl.load(x + at), (at < 8) and (at > 1))


def test_faults_in_the_kernel_point_at_its_python(said):
    overrun[(1,)](np.zeros(8, "f4"), np.zeros(8, "f4"), 64)
    line = overrun.fn.__code__.co_firstlineno + 3
    for kind in ("out-of-bounds", "bad-parameter"):
        at = said.take(kind)[0]["locations"][0]
        assert __file__.endswith(at["file"]) and at["line"] == line


@triton.jit
def bessel(x):
    tl.store(x, libdevice.j0(tl.load(x)))


def test_what_is_unsupported_is_named(said):
    with pytest.raises(CompileError, match=r"test_vector.py:\d+: unsupported: `libdevice.j0`"):
        bessel[(1,)](np.zeros(1, "f4"))
    with pytest.raises(CompileError, match="the type f64"):
        normalise[(1,)](np.zeros(4), np.zeros(4), 2, 2)
    assert len(said.take("unsupported")) == 2
    with pytest.raises(LaunchError, match="grid"):
        overrun[(-1,)](np.zeros(8, "f4"), np.zeros(8, "f4"), 8)
    said.take("bad-parameter")


@pytest.mark.parametrize(
    "name", ["or_", "for_", "NULL", "size_t", "stdin", "blocks", "out_0", "exp", "vector_f32"]
)
def test_a_kernel_may_have_any_name(name, tmp_path):
    (source := tmp_path / "named.py").write_text(f"@jit\ndef {name}(out):\n    tl.store(out, 5)\n")
    runpy.run_path(str(source), {"jit": triton.jit, "tl": tl})[name][(1,)](out := np.zeros(1, "i4"))
    assert out == 5
