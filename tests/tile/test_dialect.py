"""What Triton-Ascend adds to Triton's language, and the stand-in for torch_npu, against torch and NumPy."""

import ctypes
import mmap

import numpy as np
import pytest
import torch
import torch_npu  # noqa: F401
import triton
import triton.language as tl
from jumar import CompileError
from triton.language.extra.cann import extension, libdevice

random = np.random.default_rng(5)


@triton.jit
def special_functions(x, out, N: tl.constexpr):
    at = tl.arange(0, N)
    tl.store(out + at, libdevice.erfinv(tl.load(x + at)))
    tl.store(out + N + at, libdevice.lgamma(tl.load(x + N + at)))
    tl.store(out + 2 * N + at, libdevice.gamma(tl.load(x + N + at)))
    tl.store(out + 3 * N + at, libdevice.cyl_bessel_i0(tl.load(x + N + at)))
    tl.store(out + 4 * N + at, libdevice.nextafter(tl.load(x + N + at), tl.load(x + at)))


def test_special_functions_are_within_their_documented_error():
    unit = np.array([1, -1, 0, 2, 1 - 2**-24, *np.tanh(random.uniform(-7, 7, 1019))], "f4")
    wide = np.array([0, 0, 1, 2, 1e-30, *random.uniform(-25, 30, 1019)], "f4")
    out = np.zeros((5, 1024), "f4")
    special_functions[(1,)](np.array([unit, wide]), out, 1024)
    x = torch.tensor(wide).double()
    sign = np.where((wide < 0) & (np.floor(wide) % 2 == 1), -1, 1)
    np.testing.assert_allclose(out[0], torch.tensor(unit).double().erfinv(), 2e-6)
    np.testing.assert_allclose(out[1], x.lgamma(), 2e-6, 3e-6)
    np.testing.assert_allclose(out[2], x.lgamma().exp().numpy() * sign, 3e-5)
    np.testing.assert_allclose(out[3], x.i0(), 2e-6)
    assert np.array_equal(out[4], np.nextafter(wide, unit))


@triton.jit
def orderings(x, n, ascending, descending, counts):
    at = tl.arange(0, 3)[:, None] * 37 + tl.arange(0, 37)[None, :]
    tl.store(ascending + at, tl.sort(tl.load(x + at)))
    tl.store(descending + at, extension.sort(tl.load(n + at), dim=0, descending=True))
    row = tl.arange(0, 111)
    tl.store(counts + tl.arange(0, 5), tl.histogram(tl.load(n + row), 5, row > 9))


def test_sorts_and_histograms_of_any_length():
    x, n = random.standard_normal((3, 37)).astype("f4"), random.integers(-2, 7, (3, 37), "i1")
    x[0, 5] = np.nan
    ascending, descending, counts = np.zeros_like(x), np.zeros_like(n), np.zeros(5, "i4")
    orderings[(1,)](x, n, ascending, descending, counts)
    assert np.array_equal(ascending, np.sort(x), equal_nan=True)
    assert np.array_equal(descending, np.sort(n, 0)[::-1])
    assert list(counts) == [(n.ravel()[10:] == value).sum() for value in range(5)]


@triton.jit
def wider_types(x, n, out, POWER: tl.constexpr):
    at = tl.arange(0, 16)
    real, whole = tl.load(x + at), tl.load(n + at)
    tl.store(out + at, real.logical_and(whole))
    tl.store(out + 16 + at, not whole)
    tl.store(out + 32 + at, tl.cdiv(real, 3) + tl.ceil(whole) + tl.cdiv(whole + 9, 4))
    tl.store(out + 48 + at, libdevice.pow(real, POWER))
    rows = extension.index_select_simd(x, 0, tl.arange(0, 4) ^ 1, (4, 4), (-1, 1), (-1, 4))
    tl.store(out + 64 + at, tl.reshape(rows, (16,)))


def test_operations_on_more_types_than_upstream_takes():
    x, n, out = np.arange(-8, 8, dtype="f4"), np.arange(16, dtype="i2") % 3, np.zeros((5, 16), "f4")
    wider_types[(1,)](x, n, out, 2.0)
    rows = np.pad(x.reshape(4, 4)[[1, 0, 3, 2], 1:], ((0, 0), (0, 1))).ravel()
    np.testing.assert_allclose(
        out, [np.logical_and(x, n), ~n, np.ceil(x / 3) + n + (n + 12) // 4, x * x, rows], 1e-5
    )


@triton.jit
def scaled_product(a, b, a_scale, b_scale, out, FORMAT: tl.constexpr):
    outer, depth = tl.arange(0, 16), tl.arange(0, 64)
    groups = outer[:, None] * 2 + tl.arange(0, 2)[None, :]
    left, right = (
        tl.load(a + outer[:, None] * 64 + depth[None, :]),
        tl.load(b + depth[:, None] * 16 + outer[None, :]),
    )
    product = tl.dot_scaled(left, tl.load(a_scale + groups), FORMAT, right, tl.load(b_scale + groups), FORMAT)
    tl.store(out + outer[:, None] * 16 + outer[None, :], product)


def test_a_scaled_dot_takes_signed_or_biased_exponents(said):
    a, b = (random.integers(-3, 4, shape).astype("f2") for shape in ((16, 64), (64, 16)))
    exponents, out = random.integers(-2, 3, (2, 16, 2)), np.zeros((16, 16), "f4")
    scales = exponents[0].astype("i1"), (exponents[1] + 127).astype("u1")
    scaled_product[(1,)](a, b, *scales, out, "fp16")
    left, right = 2.0 ** exponents.repeat(32, 2)
    assert np.array_equal(out, (a * left) @ (b * right.T))
    with pytest.raises(CompileError, match=r"tl.dot_scaled\(e4m3\)"):
        scaled_product[(1,)](a, b, *scales, out, "e4m3")
    assert said.take("unsupported")


@triton.jit
def through_addresses(table, target):
    at = tl.program_id(0) * 4 + tl.arange(0, 4)
    source = tl.load(table + tl.program_id(0)).to(tl.pointer_type(tl.float32))
    tl.store(target.to(tl.pointer_type(tl.float32)) + at, tl.load(source + tl.arange(0, 4)))


def test_addresses_that_are_passed_as_integers_reach_their_tensors():
    generator = torch.Generator(device="npu").manual_seed(1)
    first, second = (torch.rand(9, generator=generator, device="npu") for _ in range(2))
    addresses = [first.data_ptr(), second[5:].data_ptr()]
    table, out = torch.tensor(addresses, pin_memory=True).npu(), torch.zeros(8, device="npu")
    through_addresses[(2,)](table, out.data_ptr())
    assert torch.equal(out, torch.cat([first[:4], second[5:]])) and table.tolist() == addresses
    assert isinstance(generator, torch.Generator) and isinstance(torch.default_generator, torch.Generator)


def test_an_address_that_fits_in_32_bits_reaches_its_tensor():
    mapping = ctypes.CDLL(None).mmap
    mapping.restype = ctypes.c_void_p
    flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS
    low = mapping(ctypes.c_void_p(1 << 30), ctypes.c_size_t(4096), 3, flags, -1, ctypes.c_long(0))
    if low >= 2**31:
        pytest.skip("the host has no room at a low address")
    out = torch.frombuffer((ctypes.c_float * 12).from_address(low), dtype=torch.float32)
    source = torch.arange(8.0)
    through_addresses[(2,)](
        torch.tensor([source.data_ptr(), source.data_ptr() + 16]), out[8:].data_ptr() - 16
    )
    assert out.tolist() == [0] * 4 + list(range(8))

    # An integer that no pointer is made from stays as it is, even if it looks like an address.
    found = torch.zeros(3, dtype=torch.int64)
    beside_addresses[(1,)]((out[5:].data_ptr(), 0), low, torch.tensor([low]), found)
    assert found.tolist() == [1, low, low]


@triton.jit
def beside_addresses(addresses, number, numbers, found):
    floats = tl.pointer_type(tl.float32)
    optional = tl.load(addresses[1].to(floats), addresses[1] != 0)
    tl.store(found, tl.load(addresses[0].to(tl.int64).to(floats)) + optional)
    tl.store(found + 1, number)
    tl.store(found + 2, tl.load(numbers))


def test_a_move_to_the_cpu_is_a_copy():
    x = torch.zeros(4).npu()
    before = x.to("cpu")
    x += 1
    assert before.tolist() == [0] * 4 and x.to("npu") is x


@triton.jit
def saturating(x, out):
    at = tl.arange(0, 4)
    tl.store(out + at, extension.cast(tl.load(x + at), out.dtype.element_ty, overflow_mode="saturate"))


@pytest.mark.parametrize(
    ("values", "source", "target"),
    [
        ([-(2**40), -5, 2**31, 2**40], "i8", "i4"),
        ([0, 5, 200, 2**32 - 1], "u4", "i1"),
        ([-3e9, -1, 3e9, 5e9], "f4", "u4"),
    ],
)
def test_a_saturating_cast_clamps(values, source, target):
    out, limits = np.zeros(4, target), np.iinfo(target)
    saturating[(1,)](np.array(values, source), out)
    assert out.tolist() == [min(max(value, limits.min), limits.max) for value in values]


@triton.jit
def bitwise_atomic(x):
    tl.atomic_or(x, 1.0)


def test_a_bitwise_atomic_on_floats_is_refused_by_name(said):
    with pytest.raises(CompileError, match=r"test_dialect.py:\d+: .*`tl.atomic_or` takes integers, not f32"):
        bitwise_atomic[(1,)](np.zeros(1, "f4"))
    assert said.take("bad-parameter")


@triton.jit
def show(words, floats):
    word, value = tl.load(words + tl.arange(0, 2)), tl.load(floats)
    tl.device_print("a", word, word.to(tl.uint32), word.to(tl.uint64), value)
    tl.device_print("b", word.to(tl.int8), value, value.to(tl.float16), hex=True)
    tl.device_print("done")


def test_device_print_shows_signs_and_bits(capfd):
    show[(1,)](np.array([-1, 26], "i4"), np.array([-1.5], "f4"))
    shown = [line.split()[-1] for line in capfd.readouterr().out.splitlines()]
    decimal = [-1, 26, 2**32 - 1, 26, 2**64 - 1, 26, "-1.500000"]
    bits = [0xFF, 26, np.float32(-1.5).view("u4"), np.float16(-1.5).view("u2")]
    assert shown == [*map(str, decimal), *map(hex, bits), "done"]
