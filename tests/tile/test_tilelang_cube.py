"""Matrix products in upstream's dialect, and the examples, against NumPy."""

import runpy

import ml_dtypes
import numpy as np
import pytest
import tilelang
import tilelang.ascend.language as T
from ml_dtypes import bfloat16, float8_e4m3fn
from running import ROOT

pytestmark = pytest.mark.usefixtures("on_dav_3510")
random = np.random.default_rng(5)


def whole_numbers(shape, type_):
    return random.integers(-3, 4, shape).astype(type_)


@pytest.mark.parametrize("name", ["gemm", "flash_attention", "gqa_backward", "sparse_attention"])
def test_example(name, said):
    """Each compares its results with NumPy's."""
    runpy.run_path(ROOT / f"examples/tilelang/{name}.py")["check"](*[300, 520, 400] * (name == "gemm"))
    assert bool(said.take("order-dependent")) == (name in ("gqa_backward", "sparse_attention"))


def test_block_scaled_product():
    @tilelang.jit
    def main(A, B, ScalesA, ScalesB):
        M, N, K = T.const("M, N, K")
        A: T.Tensor((M, K), "float8_e4m3fn")
        B: T.Tensor((N, K), "float8_e4m3fn")
        ScalesA: T.Tensor((K // 64, M), "uint16")
        ScalesB: T.Tensor((K // 64, N), "uint16")
        C = T.empty((M, N), "float32")
        with T.Kernel(1):
            a, b = T.alloc_l1((M, 384), "float8_e4m3fn"), T.alloc_l1((N, 384), "float8_e4m3fn")
            scales_a, scales_b = T.alloc_l1((M, K // 64), "uint16"), T.alloc_l1((N, K // 64), "uint16")
            c = T.alloc_l0c((M, N), "float32")
            T.copy(ScalesA, scales_a, transpose=True)
            T.copy(ScalesB, scales_b, transpose=True)
            for k in T.Pipelined(K // 384, num_stages=2):
                T.copy(A[0, k * 384], a)
                T.copy(B[0, k * 384], b)
                pairs = slice(k * 6, k * 6 + 6)
                T.gemm_blockscaled(
                    a, b, c, scales_a[:, pairs], scales_b[:, pairs], transpose_B=True, clear_accum=k == 0
                )
            T.copy(c, C)
        return C

    values = [whole_numbers((rows, 1152), float8_e4m3fn) for rows in (48, 128)]
    exponents = [random.integers(125, 130, (rows, 36), np.uint8) for rows in (48, 128)]
    a, b = (
        one.astype(float) * 2.0 ** (scale - 127.0).repeat(32, 1)
        for one, scale in zip(values, exponents, strict=True)
    )
    assert (main(*values, *(scale.view(np.uint16).T.copy() for scale in exponents)) == a @ b.T).all()


@pytest.mark.parametrize("axis", ["M", "K"])
def test_grouped_products_staged_by_hand_with_tails(axis):
    ends, size, columns = np.array([37, 64, 64 + 81], np.int32), 192, 40
    rows, depth = (size, 24) if axis == "M" else (24, size)
    groups = T.dynamic("groups")

    @T.prim_func
    def main(
        A: T.Tensor((rows, depth), "bfloat16"),
        B: T.Tensor((groups, depth, columns), "bfloat16"),
        Ends: T.Tensor((groups,), "int32"),
        C: T.Tensor((groups, rows, columns), "float32"),
    ):
        with T.Kernel(3) as core:
            make = T.AscendMGroupedTileScheduler if axis == "M" else T.AscendKGroupedTileScheduler
            tiles = make(
                block_m=32,
                block_n=32,
                num_cores=3,
                shape_m=rows,
                shape_n=columns,
                grouped_layout=Ends,
                num_groups=groups,
                alignment=64,
            )
            a, b = T.alloc_l1((32, 32), "bfloat16"), T.alloc_l1((32, 32), "bfloat16")
            left, right = T.alloc_l0a((32, 32), "bfloat16"), T.alloc_l0b((32, 32), "bfloat16")
            c = T.alloc_l0c((32, 32), "float32")
            tiles.init(core)
            while tiles.valid():
                group, first, length, _ = (tiles.group(), 0, depth, 0) if axis == "M" else tiles.group()
                row, column, m, n = tiles.tile()
                for step in range(T.ceildiv(length, 32)):
                    at, k = first + step * 32, T.min(length - step * 32, 32)
                    T.copy(A[row : row + m, at : at + k], a[:m, :k])
                    T.copy(B[group, at : at + k, column : column + n], b[:k, :n])
                    T.copy(a[:m, :k], left[:m, :k])
                    T.copy(b[:k, :n], right[:n, :k], transpose=True)
                    T.gemm(left[:m, :k], right[:n, :k], c[:m, :n], transpose_B=True, clear_accum=step == 0)
                T.copy(c[:m, :n], C[group, row : row + m, column : column + n])
                tiles.next_block()

    a, b = whole_numbers((rows, depth), bfloat16), whole_numbers((3, depth, columns), bfloat16)
    expected = np.zeros((3, rows, columns))
    for group, part in (
        (0, slice(0, 64 if axis == "M" else 37)),
        (2, slice(64, 160 if axis == "M" else 145)),
    ):
        along_m, along_k = (part, slice(None)) if axis == "M" else (slice(None), part)
        expected[group, along_m] = a[along_m, along_k].astype(float) @ b[group, along_k].astype(float)
    tilelang.compile(main)(a, b, ends, c := np.zeros(expected.shape, np.float32))
    np.testing.assert_array_equal(c, expected)


def test_scopes_flags_and_a_split_of_columns():
    @tilelang.jit(target="ascend")
    def main(A, B):
        A: T.Tensor((32, 64), T.int8)
        B: T.Tensor((64, 64), T.int8)
        C = T.empty((32, 64), T.int32)
        with T.Kernel(1):
            a, b = T.alloc_l1((32, 64), T.int8), T.alloc_l1((64, 64), T.int8)
            c, half = T.alloc_l0c((32, 64), T.int32), T.alloc_shared((32, 32), T.int32)
            with T.Cube(), T.Stage(0):
                T.copy(A, a)
                T.copy(B, b)
                T.ascend_set_flag("MTE2_MTE1", 3)
                T.ascend_wait_flag("MTE2_MTE1", 3)
                T.gemm(a, b, c, transpose_B=True, clear_accum=True)
            T.dual_copy(c, half)
            with T.Vector() as side, T.SimtVF(threads=128):
                for i, j in T.Parallel(32, 32):
                    half[i, j] = T.max(half[i, j], side)
            T.ascend_pipe_barrier("PIPE_ALL")
            T.dual_copy(half, C)
        return C

    a, b = whole_numbers((32, 64), np.int8), whole_numbers((64, 64), np.int8)
    assert (main(a, b) == np.maximum(a.astype(int) @ b.T, np.arange(64) // 32)).all()


@pytest.mark.parametrize("dtype", ["float8_e4m3fn", "float4_e2m1fn"])
def test_scales_in_l0_with_kept_versions_and_vector_cores_in_turn(dtype):
    """A is stored transposed. It is staged for the first tile only, and stays in its two versions."""
    depth, ratio = 100, 2 if "4_" in dtype else 1

    @T.prim_func
    def main(
        A: T.Tensor((depth, 64 // ratio), "uint8"),
        B: T.Tensor((96, depth // ratio), "uint8"),
        ScalesA: T.Tensor((2, 64), "uint16"),
        ScalesB: T.Tensor((2, 96), "uint16"),
        C: T.Tensor((64, 96), "float32"),
    ):
        with T.MixedKernel(1) as (_, side):
            a, b = T.alloc_l1((128, 64), dtype), T.alloc_l1((96, 128), dtype)
            scales_a, scales_b = T.alloc_l1((64, 2), "uint16"), T.alloc_l1((96, 2), "uint16")
            left, right = T.alloc_l0a((64, 64), dtype), T.alloc_l0b((32, 64), dtype)
            left_scales, right_scales = T.alloc_l0a_sf(left), T.alloc_l0b_sf(right)
            c, out = T.alloc_l0c((64, 32), "float32"), T.alloc_shared((64, 32), "float32")
            T.annotate_buffer_versions({left: 2})
            T.copy(T.view(A, (depth, 64), dtype), a[:depth, :])
            T.copy(T.view(B, (96, depth), dtype), b[:, :depth])
            T.copy(ScalesA, scales_a, transpose=True)
            T.copy(ScalesB, scales_b, transpose=True)
            for tile in range(3):
                rows = slice(tile * 32, tile * 32 + 32)
                for k in T.serial(2, annotations={"multi_buffer_eligible": [left]}):
                    if tile == 0:
                        T.copy(a[k * 64 : k * 64 + 64, :], left, transpose=True)
                        T.copy(scales_a[:, k : k + 1], left_scales)
                    T.copy(scales_b[rows, k : k + 1], right_scales)
                    T.copy(b[rows, k * 64 : k * 64 + 64], right)
                    T.gemm_blockscaled(
                        left, right, c, left_scales, right_scales, transpose_B=True, clear_accum=k == 0
                    )
                if side == tile % 2:
                    T.copy(c, out)
                    T.copy(out, C[:, rows])

    values = [whole_numbers(shape, getattr(ml_dtypes, dtype)) for shape in ((depth, 64), (96, depth))]
    codes = [one.view(np.uint8) for one in values]
    codes = [one if ratio == 1 else one[:, ::2] | one[:, 1::2] << 4 for one in codes]
    exponents = [random.integers(125, 130, (rows, 4), np.uint8) for rows in (64, 96)]
    a, b = (
        one.astype(float) * 2.0 ** (scale - 127.0).repeat(32, 1)[:, :depth]
        for one, scale in zip((values[0].T, values[1]), exponents, strict=True)
    )
    found = tilelang.compile(main, out_idx=-1)(*codes, *(one.view(np.uint16).T.copy() for one in exponents))
    np.testing.assert_array_equal(found, a @ b.T)
