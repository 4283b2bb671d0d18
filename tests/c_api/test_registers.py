"""The C API's loads, stores and reductions of registers, against NumPy."""

from pathlib import Path

import numpy as np
import pytest
from ub_cases import LATEST, Cases, integers

cases = Cases(Path(__file__).with_name("registers.asc"))
X = integers(-30000, 30000, 1024, dtype=np.int16)


def case(values=X):
    return cases.case(values, archs=LATEST)


@case()
def spread(x):
    widened = x[32:96].view(np.uint16).astype(np.uint32).view(np.int16)
    broadcasts = [np.full(128, x[0]), np.tile(x[32:48], 8), x[16:24].repeat(16)]
    return np.concatenate([*broadcasts, x[32:96].repeat(2), x[16:272:2], widened])


@case()
def widened_and_packed(x):
    return np.concatenate([x[:32], x[:128:2]])


@case()
def woven(x):
    return np.concatenate([x[:256].reshape(-1, 2)[:, ::-1].ravel(), x[400:528], x[[272, 400]]])


@case()
def by_blocks(x):
    blocks = x.reshape(-1, 16)
    return np.concatenate([blocks[:16:2], blocks[2:26:3]])


@case(X.view(np.uint8))
def masks(x):
    bits = np.unpackbits(x, bitorder="little")
    return np.packbits(
        np.concatenate([bits[:256], bits[512:640].repeat(2), bits[256:512:2]]), bitorder="little"
    )


@case()
def unaligned(x):
    return np.concatenate([x[3:24], x[53:74], x[103:124], x[153:158], np.zeros(8, np.int16)])


@case()
def indexed(x):
    return np.concatenate([x.view(np.uint8)[127::-1].astype(np.int16), x[127::-1]])


@case()
def reduced(x):
    return np.array([*x[:128].reshape(8, 16).sum(1), 0, x[:128:3].sum(), 0], np.int32)


@case(np.array([0, -0.0, *[0] * 7, np.nan, 5, np.nan, *[1] * 52], np.float32))
def extremes(x):
    bits = x.view(np.uint32)
    minus_infinity = np.float32(-np.inf).view(np.uint32)
    return np.array([bits[9], 9, 0, bits[1], 1, 0, minus_infinity], np.uint32)


@pytest.mark.parametrize(("arch", "name"), cases.pairs())
def test_result(arch, name, tmp_path_factory):
    cases.check(arch, name, tmp_path_factory)
