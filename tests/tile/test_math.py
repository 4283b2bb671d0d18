"""Math functions over all floats, against NumPy in float64."""

import math
from fractions import Fraction

import numpy as np
import pytest
import triton
import triton.language as tl
from triton.language.extra.cann import libdevice

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

LANES = 4096
LIMITS = np.finfo("f4")
EDGES = [0, 1, 0.5, 2, 3, 89, 1e5, math.pi, math.pi / 2, LIMITS.max, LIMITS.tiny, 1e-45, math.inf, math.nan]
SPECIAL = np.array([sign * edge for edge in EDGES for sign in (1, -1)], "f4")


def any_floats(seed):
    """The special values, then any bit patterns, then the sizes at which functions change the most."""
    random = np.random.default_rng(seed)
    patterns = random.integers(0, 2**32, LANES // 2 - len(SPECIAL), "u4").view("f4")
    moderate = 10 ** random.uniform(-3, 2.2, LANES // 2) * random.choice([-1, 1], LANES // 2)
    return np.concatenate([SPECIAL, patterns, moderate], dtype="f4")


def any_pairs():
    x, y = any_floats(1), any_floats(2)
    x[: len(SPECIAL) ** 2], y[: len(SPECIAL) ** 2] = (grid.ravel() for grid in np.meshgrid(SPECIAL, SPECIAL))
    return x, y


@triton.jit
def each(x, y, out, NAMES: tl.constexpr, COUNT: tl.constexpr, N: tl.constexpr):
    at = tl.program_id(0) * N + tl.arange(0, N)
    for row in tl.static_range(COUNT):
        to = out + row * N * tl.num_programs(0) + at
        if y is None:
            tl.store(to, getattr(libdevice, NAMES[row])(tl.load(x + at)))
        else:
            tl.store(to, getattr(libdevice, NAMES[row])(tl.load(x + at), tl.load(y + at)))


def results(names, x, y=None, block=1024):
    block = min(block, len(x))
    out = np.zeros((len(names), len(x)), x.dtype)
    each[(len(x) // block,)](x, y, out, tuple(names), len(names), block)
    return out


def assert_close(result, exact, relative, name):
    """dav-3510 flushes subnormal results."""
    wanted = exact.astype("f4")
    np.testing.assert_allclose(result, wanted, relative, LIMITS.tiny, err_msg=name)


REFERENCES = {
    "erf": np.vectorize(math.erf),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "round": lambda x: np.trunc(x + np.copysign(0.5, x)),
}
UNARY = """
    exp exp2 expm1 log log2 log10 log1p sqrt rsqrt erf floor ceil rint trunc round sin cos tan asin acos atan
    sinh cosh tanh asinh acosh atanh
""".split()  # noqa: SIM905


def test_functions_of_one_argument_hold_over_all_floats(arch):
    x = any_floats(0)
    for name, result in zip(UNARY, results(UNARY, x), strict=True):
        assert_close(result, (REFERENCES.get(name) or getattr(np, name))(x.astype("f8")), 2e-6, name)


def test_functions_of_two_arguments_hold_over_all_floats(arch):
    x, y = any_pairs()
    names = ["atan2", "hypot", "copysign", "pow", "fmod"]
    for name, result in zip(names, results(names, x, y), strict=True):
        exact = getattr(np, name)(x.astype("f8"), y.astype("f8"))
        assert_close(result, exact, 1e-5 if name == "pow" else 2e-6, name)
    assert np.array_equal(result, np.fmod(x, y), equal_nan=True)


@pytest.mark.parametrize("largest", [9.9e4, 1e7])
def test_sines_keep_their_digits_next_to_a_zero(largest):
    x = (np.random.default_rng(3).integers(1, largest / math.pi * 2, LANES) * math.pi / 2).astype("f4")
    sine, cosine = results(["sin", "cos"], x)
    np.testing.assert_allclose([sine, cosine], [np.sin(x.astype("f8")), np.cos(x.astype("f8"))], 2e-6, 2e-11)
    assert np.abs([sine, cosine]).max() <= 1


@pytest.mark.parametrize("type_", ["f2", "f4"])
def test_a_remainder_is_exact_for_small_quotients(type_):
    random = np.random.default_rng(4)
    y = random.uniform(0.01, 9, LANES).astype(type_)
    x = (y * random.integers(-2000, 2000, LANES)).astype(type_)
    x[::3] = np.nextafter(x[::3], 0)
    assert np.array_equal(results(["fmod"], x, y)[0], np.fmod(x, y))


def test_powers_of_two_and_of_ten_are_exact(arch):
    exponents = np.arange(-149, 128, dtype="f4")
    powers = np.ldexp(np.float32(1), exponents.astype("i4"))
    assert np.array_equal(results(["exp2"], exponents)[0], powers)
    assert np.array_equal(results(["pow"], np.full_like(powers, 2), exponents)[0], powers)
    assert np.array_equal(results(["log2"], powers)[0], exponents)
    decades = np.arange(-37, 39)
    assert np.array_equal(results(["log10"], (10.0**decades).astype("f4"))[0], decades)


def test_a_whole_power_is_exact_if_a_float_can_hold_it():
    pairs = [(base, n) for base in np.arange(-40, 40, 0.5) for n in range(25) if abs(2 * base) ** n < 2**24]
    x, y = np.array(pairs, "f4").T.copy()
    assert np.array_equal(results(["pow"], x, y, len(x))[0], x.astype("f8") ** y)


@pytest.mark.parametrize("type_", ["i1", "i2", "i4", "u4", "i8"])
def test_integer_powers_wrap_as_products_do(type_):
    random, limits = np.random.default_rng(5), np.iinfo(type_)
    x, y = random.integers(max(limits.min, -12), 12, 64, type_), random.integers(0, 40, 64, type_)
    x[:8], y[:8] = random.integers(limits.min, limits.max, 8, type_), random.integers(0, limits.max, 8, type_)
    assert np.array_equal(results(["pow"], x, y)[0], x**y)


def test_a_negative_power_of_an_integer_is_truncated():
    x, y = np.int32([1, -1, -1, 2, -7]), np.int32([-5, -3, -4, -1, -2])
    assert list(results(["pow"], x, y)[0]) == [1, -1, 1, 0, 0]


@triton.jit
def fused(x, out, N: tl.constexpr):
    at = tl.arange(0, N)
    tl.store(out + at, tl.fma(tl.load(x + at), tl.load(x + N + at), tl.load(x + 2 * N + at)))


def test_fma_does_not_round_its_product():
    a, b, c = x = np.random.default_rng(6).standard_normal((3, 1024), "f4")
    c[::2], out = -(a * b)[::2], np.zeros(1024, "f4")
    a[-1] = math.inf
    fused[(1,)](x, out, 1024)
    exact = [Fraction(p) * Fraction(q) + Fraction(r) for p, q, r in x.T[:-1].tolist()]
    assert np.array_equal(out, np.array([*map(float, exact), a[-1] * b[-1]], "f4"))


@triton.jit
def on_scalars(x, y, out):
    at = tl.program_id(0)
    a, b = tl.load(x + at), tl.load(y + at)
    tl.store(out + 2 * at, tl.cos(a))
    tl.store(out + 2 * at + 1, a % b)


def test_scalars_take_the_long_paths_too():
    x, y, out = np.float32([1, 1e9, -3e38, 7.5]), np.float32([0.1, 7, 1e-30, -2]), np.zeros((4, 2), "f4")
    on_scalars[(4,)](x, y, out)
    np.testing.assert_allclose(out[:, 0], np.cos(x.astype("f8")), 2e-6)
    assert np.array_equal(out[:, 1], np.fmod(x, y))


@triton.jit
def converted(x, out, N: tl.constexpr):
    at = tl.arange(0, N)
    tl.store(out + at, tl.load(x + at))


def test_conversions_of_the_largest_unsigned_numbers():
    words, floats = np.array([2**63, 2**64 - 2**40, 5, 2**63 + 2**41], "u8"), np.zeros(4, "f4")
    converted[(1,)](words, floats, 4)
    assert np.array_equal(floats, words.astype("f4"))
    converted[(1,)](floats, back := np.zeros_like(words), 4)
    assert np.array_equal(back, words)


def test_special_functions_at_huge_and_tiny_arguments():
    x = np.float32([-3e38, -math.inf, -1e-40, 1e30, 3e38, -1e-3, 200, 90])
    lgamma, bessel = results(["lgamma", "cyl_bessel_i0"], x)
    assert_close(lgamma, np.array([math.inf, math.inf, *map(math.lgamma, x[2:].tolist())]), 2e-6, "lgamma")
    assert_close(bessel, np.where(abs(x) < 1e3, np.i0(x.astype("f8")), math.inf), 2e-6, "i0")


def test_rounding_leaves_integers_alone():
    x = np.int32([2**24 + 1, -(2**31) + 1])
    assert (results(["floor", "round"], x) == x).all()


@triton.jit
def narrow_integers(x, picks, gathered, saturated):
    at = tl.arange(0, 256)
    values = tl.load(x + at)
    tl.store(gathered + at, tl.gather(values, tl.load(picks + at), 0))
    tl.store(saturated + at, tl.cast(values, tl.int8, overflow_mode="saturate"))


def test_unsigned_bytes_as_indices_and_a_saturated_nan():
    x, picks = np.float32([math.nan, *range(-100, 155)]), np.arange(256, dtype="u1")[::-1].copy()
    narrow_integers[(1,)](x, picks, gathered := np.zeros_like(x), saturated := np.ones(256, "i1"))
    np.testing.assert_array_equal(gathered, x[::-1])
    assert np.array_equal(saturated, np.nan_to_num(x).clip(-128, 127))


def test_a_function_takes_pieces_where_its_temporaries_would_not_fit():
    x = np.random.default_rng(7).uniform(0, 2e5, 33003).astype("f4")
    assert_close(results(["tan"], x, block=len(x))[0], np.tan(x.astype("f8")), 2e-6, "tan")
    x, y = x[:16384] / 1e4, x[-16384:] / 1e4
    assert_close(results(["pow"], x, y, len(x))[0], x.astype("f8") ** y, 1e-5, "pow")


@triton.jit
def add_powers(a, b):
    return tl.log2(tl.exp2(a) + tl.exp2(b))


@triton.jit
def add_residues(a, b):
    return (a + b) % 7.0


@triton.jit
def running(x, out, N: tl.constexpr):
    at = tl.arange(0, N)
    tl.store(out + at, tl.associative_scan(tl.load(x + at), 0, add_powers))
    tl.store(out + N + at, tl.associative_scan(tl.load(x + at), 0, add_residues))


@pytest.mark.parametrize("lanes", [10, 128])
def test_functions_in_a_combiner(lanes):
    x, out = np.random.default_rng(8).integers(1, 7, lanes).astype("f4"), np.zeros((2, lanes), "f4")
    running[(1,)](x, out, lanes)
    np.testing.assert_allclose(out, [np.logaddexp2.accumulate(x.astype("f8")), x.cumsum() % 7], 1e-5)
