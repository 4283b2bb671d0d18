"""The loads, stores, shuffles and mutable registers of T.simd, against NumPy."""

import numpy as np
import pytest
import tilelang
import tilelang.ascend.language as T
from jumar import CompileError
from ml_dtypes import bfloat16, float8_e4m3fn
from tilelang.ascend.language import simd as S

pytestmark = pytest.mark.usefixtures("on_dav_3510")
random = np.random.default_rng(7)


def vector_function(body, source, rows, dtype):
    """Runs the macro `body` from a copy of `source` to rows of 256 bytes, which start as zeros."""
    shape = (rows, 256 // np.dtype(dtype).itemsize)

    @T.prim_func
    def main(X: T.Tensor(source.shape, source.dtype.name), Y: T.Tensor(shape, dtype)):
        with T.Kernel(1):
            x, y = T.alloc_shared(X.shape, X.dtype), T.alloc_shared(shape, dtype)
            T.copy(X, x)
            with T.SimdVF():
                T.clear(y)
                body(x, y)
            T.copy(y, Y)

    return tilelang.compile(main, out_idx=-1)(source)


def test_loads_stores_and_shuffles():
    @T.macro
    def body(x, y):
        pointer = S.make_ubuf_ptr(T.access_ptr(x[0], "r", extent=256), "uint16")
        first, pointer = S.vld(pointer, post_inc=128)
        second, pointer = S.vld(pointer, post_inc=-120)
        S.vsts(y[0, 0], S.vld(pointer, "E2B_B16"))
        S.vst2(y[1, 0], first, second)
        S.vsts(y[3, 0], S.vld2(x[0])[1])
        S.vsts(y[4, 0], S.vgather2(x[16], S.vshrs(first, 9), S.vnot(S.pset(16, "PAT_VL32"))))
        S.vsts(y[5, 0], S.vselr(second, first))
        S.vsts(y[6, 0], S.vpack(first, "HIGHER"))
        S.vsts(y[7, 0], S.vunpack(first, 1))
        target = S.make_ubuf_ptr(y[8, 0], "uint16")
        target = S.vsstb(first, target, 2 << 16 | 1, update=True)
        S.vsstb(second, target, 2 << 16)
        S.vsts(T.view(y, (11, 256), "uint8")[10, 0], first, dist="PK4_B32")
        S.vsts(y[10, 64], S.vld(x[192]), S.pset(16, "PAT_H"))

    x = random.integers(0, 2**16, 256, np.uint16)
    first, second = x.reshape(2, 128)
    expected = [
        x[8:16].repeat(16),
        np.stack([first, second], 1),
        x[1::2],
        np.where(np.arange(128) >= 32, x[16 + (first >> 9)], 0),
        second[first % 128],
        np.concatenate([np.zeros(128, np.uint8), first.astype(np.uint8)]),
        first[64:].astype(np.uint32),
        x.reshape(2, 8, 16).transpose(1, 0, 2),
        np.concatenate([first[::2].astype(np.uint8), np.zeros(64, np.uint8)]),
        x[192:],
    ]
    expected = np.concatenate([part.ravel().view(np.uint16) for part in expected])
    np.testing.assert_array_equal(vector_function(body, x, 11, "uint16").ravel(), expected)


def test_mutable_registers_and_8_bit_floats():
    @T.macro
    def body(x, y):
        total, seen = S.alloc_var("float32"), S.alloc_var("bool")
        total, seen = S.vld(x[0, 0]), S.pset(32, "PAT_ALLF")
        before = S.vadds(total, 1)
        for row in range(1, 4):
            total = S.vadd(total, S.vld(x[row, 0]))
            seen = S.por(seen, S.vcmps(total, 300, op="gt"), S.pset(32))
        S.vsts(y[0, 0], S.vsel(total, before, seen))
        small = S.vcvt(total, "float8_e4m3fn", part="PART_P2")
        S.vsts(y[1, 0], small)
        S.vsts(y[2, 0], S.vcvt(small, "float32", part=2))

    x = random.integers(-300, 300, (4, 64)).astype(np.float32)
    sums, found = x.cumsum(0), vector_function(body, x, 3, "float32")
    small = sums[3].clip(-448, 448).astype(float8_e4m3fn)
    np.testing.assert_array_equal(found[0], np.where((sums[1:] > 300).any(0), sums[3], x[0] + 1))
    np.testing.assert_array_equal(found[1].view(np.uint32), small.view(np.uint8).astype(np.uint32) << 16)
    np.testing.assert_array_equal(found[2], small.astype(np.float32))


def test_a_register_keeps_its_type(said):
    @T.macro
    def body(x, y):
        total = S.alloc_var("int32")
        total = S.vld(x[0])
        S.vsts(y[0, 0], total)

    with pytest.raises(CompileError, match="only a register of int32"):
        vector_function(body, np.zeros(64, np.float32), 1, "float32")
    assert said.take("bad-parameter")


def test_packing_lanes_that_nothing_has_written_draws_no_finding(said):
    @T.prim_func
    def main(X: T.Tensor((40,), "float32"), Y: T.Tensor((40,), "bfloat16")):
        with T.Kernel(1):
            x, y = T.alloc_shared((64,), "float32"), T.alloc_shared((64,), "bfloat16")
            T.copy(X, x[:40])
            with T.SimdVF():
                S.vsts(y[0], S.vcvt(S.vld(x[0]), "bfloat16"), dist="PK_B32")
            T.copy(y[:40], Y)

    x = random.standard_normal(40).astype(np.float32)
    np.testing.assert_array_equal(tilelang.compile(main, out_idx=-1)(x), x.astype(bfloat16))
    assert not said.take("scalar-loop")
