"""The C API's calls that gather, transpose and merge, against NumPy."""

from pathlib import Path

import numpy as np
import pytest
from ub_cases import Cases, integers, normal

cases = Cases(Path(__file__).with_name("moves.asc"))
X, Y = normal(128), normal(128, seed=1)


def case(*inputs):
    return cases.case(*inputs, archs=["dav-2201"])


@case(normal(16, 32, dtype=np.float16))
def transposed_blocks(x):
    return x.T


@case(X[:64], np.arange(64, dtype=np.uint32))
def sorted_and_merged(x, indices):
    order = np.argsort(-x)
    return np.stack([x[order].view(np.uint32), indices[order]], 1)


@case(X, 4 * integers(0, 128, 100))
def gathered(x, offsets):
    return x[offsets // 4]


@case(X, integers(0, 256, 32, dtype=np.uint8))
def kept(x, bits):
    values = x[:100][np.unpackbits(bits, bitorder="little")[:100] == 1]
    return values, np.array([values.size], np.int64)


@case(X[:64], Y[:64])
def chosen(x, y):
    return np.minimum(x, y)


@case(normal(3, 128, dtype=np.float16))
def extremes(x):
    pairs = np.zeros((3, 4), np.uint16)
    pairs[:, 0], pairs[:, 1] = x.argmax(1), x.max(1).view(np.uint16)
    return x.argmax(1).astype(np.uint32), pairs, np.array([x.argmax()], np.uint32), x.max().reshape(1)


@case(integers(-60, 60, 8, 16, dtype=np.int16))
def dequantised(x):
    lane = np.arange(16)
    return np.hstack([np.rint(x / 2) + 3, np.rint(x * lane / 4) - lane]).clip(-128, 127).astype(np.int8)


@case(np.array([60000, 60000, -30000, 100], np.float16))
def saturated_sum(x):
    return np.array([65504 + float(x[2] + x[3])], np.float16)


@case(integers(-30000, 30000, 128, dtype=np.int16))
def shifted(x):
    return (x + 4) >> 3, x >> 15


@case(integers(-40, 40, 128, dtype=np.float16) / 2, integers(-20, 20, 128, dtype=np.float16, seed=1))
def narrowed_product(x, y):
    return np.rint(x * y).clip(-128, 127).astype(np.int8)


@pytest.mark.parametrize(("arch", "name"), cases.pairs())
def test_result(arch, name, tmp_path_factory):
    cases.check(arch, name, tmp_path_factory)
