"""The high-level library against NumPy."""

import math
from pathlib import Path

import numpy as np
import pytest
from ub_cases import EVERY_ARCH, LATEST, NEWER, Cases, integers, normal

cases = Cases(Path(__file__).with_name("library.asc"))
X, Y = normal(4, 64), normal(4, 64, seed=1)
GAMMA, BETA = normal(64, seed=2), normal(64, seed=3)
SIZES = np.concatenate([np.geomspace(1e-6, 3e4, 30), np.linspace(0.11, 9.3, 26), [0.5, 0.9999, 1, 2, 3, 89]])
SPREAD = np.concatenate([SIZES, -SIZES, [0, np.inf, -np.inf, np.nan]]).astype(np.float32)
FRACTIONS = (np.geomspace(0.0011, 0.9899, 128) * np.resize([1, -1], 128)).astype(np.float32)
ABOVE_ONE = (1 + np.geomspace(1e-7, 6e4, 128)).astype(np.float32)
EXPONENTS = np.resize(np.array([3, -2, 0.37, 0, -1.5], np.float32), 128)


def case(*inputs, **options):
    return cases.case(*inputs, tolerance=1e-5, **options)


def blocks(column):
    return column.repeat(8, axis=1)


def padded(rows):
    return np.pad(rows, ((0, 0), (0, 4)))


def probabilities(x):
    return np.exp(x) / np.exp(x).sum(1, keepdims=True)


def standardized(x, axis):
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 0.01)


@case(normal(100, scale=3))
def elementary_functions(x):
    gelu = x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3)))
    return np.tanh(x), 1 / (1 + np.exp(-x)), gelu, 2**x, np.modf(x)[0], x / (1 + np.exp(-x))


@case(np.array([1, 0.5, -0.5], np.float32))
def digamma(_):
    at_half = -np.euler_gamma - 2 * np.log(2)
    return np.array([-np.euler_gamma, at_half, at_half + 2], np.float32)


@cases.case(integers(-9, 9, 100), integers(0, 9, 100, seed=1))
def integer_functions(x, y):
    return x ^ y, x**y


@case(X)
def softmax(x):
    top = x[:, :60].max(1, keepdims=True)
    return (
        padded(probabilities(x[:, :60])),
        blocks(np.exp(x[:, :60] - top).sum(1, keepdims=True)),
        blocks(top),
    )


@case(normal(2, 16, 16))
def softmax_of_fractals(strips):
    return np.stack(np.hsplit(probabilities(np.hstack(strips)), 2))


@case(X, Y)
def flash_softmax_in_two_steps(x, y):
    both = np.hstack([x[:, :60], y[:, :60]])
    top = both.max(1, keepdims=True)
    decay = np.exp(x[:, :60].max(1, keepdims=True) - top)
    return (
        padded(np.exp(y[:, :60] - top)),
        blocks(np.exp(both - top).sum(1, keepdims=True)),
        blocks(top),
        blocks(decay),
    )


@case(X, probabilities(Y))
def softmax_gradient(dy, y):
    return np.stack([(np.diag(p) - np.outer(p, p)) @ g for g, p in zip(dy, y, strict=True)])


@case(X, GAMMA, BETA)
def layer_and_rms_norm(x, gamma, beta):
    rms = np.sqrt((x * x).mean(1, keepdims=True) + 0.01)
    return standardized(x, 1) * gamma + beta, x.mean(1), x.var(1), x / rms * gamma


@case(X, GAMMA[:4, None], BETA[:4, None])
def batch_norm(x, gamma, beta):
    return standardized(x, 0) * gamma + beta


@case(X, GAMMA[:4, None], BETA[:4, None], archs=NEWER)
def group_norm(x, gamma, beta):
    return standardized(x.reshape(2, -1), 1).reshape(4, -1) * gamma + beta


@case(X, archs=NEWER)
def folds(x):
    return x[:, :60].sum(1), x[:, :60].max(0)


@case(X)
def means_and_running_sums(x):
    return x[:, :60].mean(1), x.cumsum(1), x.cumsum(1)[-1]


# Just above the ties, where float would round up.
@case(((np.arange(256, dtype=np.float32) - 128.499) / 50).reshape(4, 64), integers(-999, 999, 4, 64))
def quantization_in_half(x, words):
    steps = x.astype(np.float16) * np.float16(50) + np.float16(1)
    return np.clip(np.rint(steps), -128, 127).astype(np.int8), words.astype(np.float32) * x[0]


@case(X, normal(4, 2, scale=20), archs=LATEST)
def grouped_quantization(x, scales):
    return np.floor(x * scales.repeat(32, axis=1)).astype(np.int8)


@case(X, normal(4, 1, scale=20), archs=LATEST)
def quantization_of_leading_rows(x, scales):
    return np.rint(x * scales * (np.arange(4) < 2)[:, None]).clip(-128, 127).astype(np.int8)


@case(X)
def softmax_of_a_fixed_shape(x):
    weights = np.exp(x[:, :60])
    return np.pad(weights / weights.sum(1, keepdims=True), ((0, 0), (0, 4)))


@case(X, archs=LATEST)
def sines_and_cosines(x):
    return np.sin(x), np.cos(x)


@case(integers(-40, 40, 160, dtype=np.float32))
def full_sort(x):
    order = np.argsort(-x, kind="stable")
    return x[order], order.astype(np.uint32)


@case(np.where(np.arange(64) < 60, X, 9).astype(np.float32))
def smallest_eight(x):
    return np.sort(x[:, :60])[:, :8], np.argsort(x[:, :60])[:, :8].astype(np.int32)


@case(np.where(np.arange(64) < 60, X, -9).astype(np.float32), archs=("dav-2002",))
def padding_is_ranked_too(x):
    return np.sort(x)[:, :8]


@cases.case(np.array([9.7, 1.01, 0.3], np.float32), np.array([38.1, 7000, -70.5], np.float32), archs=LATEST)
def precise_power(x, y):
    return (x.astype(float) ** y).astype(np.float32)


@case(X, archs=NEWER)
def broadcast_and_transpose(x):
    return x[0, :4].repeat(24), x.reshape(16, 16).T


@cases.case(
    np.where(np.arange(160) < 150, integers(-999, 999, 2, 160), -1000).astype(np.float16),
    np.arange(160, dtype=np.int32) * 3,
    np.array([False, True]),
)
def largest_of_many(x, labels, _):
    order = np.argsort(-x[:, :150], kind="stable")[:, :16]
    return np.take_along_axis(x, order, 1), np.stack([labels[order[0]], np.full(16, 150, np.int32)])


@cases.case(SPREAD, integers(0, 2, 128, dtype=np.uint8), archs=LATEST)
def choices(x, flags):
    cleaned = np.where(np.isnan(x), 7, x)
    bits = np.unpackbits(flags[:64].reshape(2, 32), axis=1, bitorder="little")[:, :64].ravel()
    return np.isnan(x), cleaned, np.isnan(x) ^ (flags != 0), np.where(bits, cleaned * 2, 0)


@case(normal(9, 200), normal(200, seed=1), archs=NEWER)
def in_small_tiles(x, weights):
    return standardized(x, 1) * weights + weights, x.sum(0), x.min(1), x.cumsum(0)


@cases.case(normal(20, 160, dtype=np.float16, scale=3), tolerance=3e-4)
def softmax_of_halves_in_place(x):
    return probabilities(x.astype(float)).astype(np.float16)


@case(X, Y, X.mean(1), X.var(1), GAMMA)
def layer_norm_gradients(x, dy, _, variance, gamma):
    unit, scaled = standardized(x, 1), dy * gamma
    dx = scaled - scaled.mean(1, keepdims=True) - unit * (scaled * unit).mean(1, keepdims=True)
    return np.vstack([dx / np.sqrt(variance[:, None] + 0.01), (dy * unit).sum(0), dy.sum(0)]), unit


def tree_sum(rows):
    rows = np.pad(rows, ((0, 0), (0, 512 - rows.shape[1])))
    while rows.shape[1] > 1:
        rows = rows[:, ::2] + rows[:, 1::2]
    return rows[:, 0]


@cases.case(normal(2, 304, dtype=np.float16, scale=30))
def sums_of_halves(x):
    narrow, wide = tree_sum(x[:, :300]), tree_sum(x[:, :300].astype(np.float32))
    assert (narrow != wide.astype(np.float16)).any()
    return narrow, narrow / np.float16(300), (wide / 300).astype(np.float16)


@cases.case(integers(0, 999, 256, dtype=np.int16), integers(0, 999, 256, dtype=np.int16, seed=1))
def xor_sum_saturates(x, y):
    return np.minimum((x ^ y).sum(keepdims=True), 32767).astype(np.int16)


@case(X, archs=NEWER)
def short_series(x):
    rest = x - np.floor(x)
    return np.exp(np.floor(x)) * (1 + rest + rest**2 / 2)


@cases.case(normal(2, 5, 16, 16, dtype=np.float16))
def heads_of_any_width(strips):
    heads = strips.transpose(0, 2, 1, 3).reshape(2, 16, 4, 20).transpose(0, 2, 1, 3)
    heads = np.pad(heads, ((0, 0), (0, 0), (0, 0), (0, 12)))
    return heads, heads.reshape(2, 4, 16, 2, 16).transpose(0, 1, 3, 2, 4), strips


@cases.case(np.arange(256, dtype=np.uint8).reshape(32, 8), archs=LATEST)
def interleaved_transpose(x):
    return x.reshape(32, 4, 2).transpose(1, 0, 2)


# It has a test of its own, as its errors are relative.
@cases.case(np.stack([SPREAD, FRACTIONS, ABOVE_ONE]), EXPONENTS)
def every_function(*_):
    return ()


def log_gamma(x):
    return math.inf if x <= 0 and x == np.floor(x) else math.lgamma(x)


def derivative_of_log_gamma(x):
    if not math.isfinite(x) or (x <= 0 and x == np.floor(x)):
        return math.inf if x == math.inf else -math.inf if x == 0 else math.nan
    step = 1e-5 * (x if x > 0 else abs(x - round(x)))
    return (math.lgamma(x + step) - math.lgamma(x - step)) / (2 * step)


OF_ONE = [np.sin, np.cos, np.tan, np.arcsin, np.arccos, np.arctan, np.sinh, np.cosh, np.tanh, np.arcsinh]
OF_ONE += [np.arccosh, np.arctanh, math.erf, math.erfc, np.log2, lambda x: np.nan_to_num(np.sign(x))]
WITH_ZEROS = [log_gamma, derivative_of_log_gamma]
DOMAINS = {np.arcsin: FRACTIONS, np.arccos: FRACTIONS, np.arctanh: FRACTIONS, np.arccosh: ABOVE_ONE}
OF_TWO = [np.power, np.fmod, np.hypot]


@pytest.mark.parametrize("arch", EVERY_ARCH)
@np.errstate(all="ignore")
def test_functions_are_accurate_in_the_least_scratch_space(arch, tmp_path_factory):
    cases.check(arch, "every_function", tmp_path_factory)
    results = cases.images[arch]["every_function"][2:].view(np.float32).reshape(-1, len(SPREAD))
    for function, got in zip(OF_ONE + WITH_ZEROS + OF_TWO, results, strict=False):
        arguments = np.array([DOMAINS.get(function, SPREAD), EXPONENTS][: 1 + (function in OF_TWO)], float)
        want = np.array([function(*values) for values in arguments.T]).astype(np.float32)
        floor = 2e-6 if function in WITH_ZEROS else 1e-37
        if function is np.hypot and arch not in LATEST:
            continue
        if function is np.fmod and arch not in LATEST:
            exact = np.abs(SPREAD / EXPONENTS) < 4096
            got, want = got[exact], want[exact]
        np.testing.assert_allclose(got, want, rtol=1e-5, atol=floor, err_msg=function.__name__)


@cases.case(archs=LATEST)
def philox():
    """The known answer of Philox4x32-10 for a zero key and counter."""
    return np.array([0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8], np.uint32)


@pytest.mark.parametrize(("arch", "name"), cases.pairs())
def test_matches_its_reference(arch, name, tmp_path_factory):
    cases.check(arch, name, tmp_path_factory)
