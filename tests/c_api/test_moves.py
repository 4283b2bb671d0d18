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


@pytest.mark.parametrize(("arch", "name"), cases.pairs())
def test_result(arch, name, tmp_path_factory):
    cases.check(arch, name, tmp_path_factory)
