"""The high-level library against NumPy."""

from pathlib import Path

import numpy as np
import pytest
from ub_cases import LATEST, NEWER, Cases, integers, normal

cases = Cases(Path(__file__).with_name("library.asc"))
X, Y = normal(4, 64), normal(4, 64, seed=1)
GAMMA, BETA = normal(64, seed=2), normal(64, seed=3)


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
def batch_and_group_norm(x, gamma, beta):
    return standardized(x, 0) * gamma + beta, standardized(x.reshape(2, -1), 1).reshape(4, -1) * gamma + beta


@case(X)
def folds(x):
    return x[:, :60].sum(1), x[:, :60].max(0), x[:, :60].mean(1), x.cumsum(1), x.cumsum(1)[-1]


@case(X, integers(-999, 999, 4, 64))
def quantization(x, words):
    return np.clip(np.rint(x * 50 + 1), -128, 127).astype(np.int8), words.astype(np.float32) * x[0]


@case(X, normal(4, 2, scale=20), archs=LATEST)
def grouped_quantization(x, scales):
    return np.floor(x * scales.repeat(32, axis=1)).astype(np.int8)


@case(integers(-40, 40, 160, dtype=np.float32))
def full_sort(x):
    order = np.argsort(-x, kind="stable")
    return x[order], order.astype(np.uint32)


@case(X)
def smallest_eight(x):
    return np.sort(x[:, :60])[:, :8], np.argsort(x[:, :60])[:, :8].astype(np.int32)


@case(X, archs=NEWER)
def broadcast_and_transpose(x):
    return x[0, :4].repeat(24), x.reshape(16, 16).T


@cases.case(archs=LATEST)
def philox():
    """The known answer of Philox4x32-10 for a zero key and counter."""
    return np.array([0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8], np.uint32)


@pytest.mark.parametrize(("arch", "name"), cases.pairs())
def test_matches_its_reference(arch, name, tmp_path_factory):
    cases.check(arch, name, tmp_path_factory)
