"""TileLang's integers wrap, its functions hold at extreme arguments, and its promises are checked."""

import numpy as np
import pytest
import tilelang
import tilelang.language as T
from jumar import CompileError, LaunchError, runtime

pytestmark = pytest.mark.usefixtures("on_dav_3510")


def test_indices_and_remainders_that_wrap():
    @T.prim_func
    def main(X: T.Tensor((256,), "int32"), Out: T.Tensor((5, 128), "int32")):
        with T.Kernel(1):
            x, y = T.alloc_shared((4, 64), "int32"), T.alloc_shared((5, 128), "int32")
            T.copy(T.view(X, (4, 64)), x)
            with T.SimtVF():
                for i in T.Parallel(128):
                    y[0, i] = (i * 1103515245 + 12345) % 1000
                    y[1, i] = X[T.cast(T.cast(i, "uint8") + 200, "int32")]
                    y[2, i] = T.if_then_else(T.cast(i - 3, "uint32") < 40, X[i], -1)
                    y[3, i] = T.if_then_else(T.cast(i, "int8") + 100 < 0, 1, 2)
                for i in T.Parallel(128):
                    y[4, i] = T.view(x, (2, 128))[T.cast(i % 2, "int8"), i]
            T.copy(y, Out)

    x, i = np.random.default_rng(0).integers(0, 999, 256, "i4"), np.arange(128, dtype="i4")
    expected = [
        (i * 1103515245 + 12345) % 1000,
        x[(i + 200) % 256],
        np.where((i >= 3) & (i < 43), x[i], -1),
        np.where(i >= 28, 1, 2),
        x[i % 2 * 128 + i],
    ]
    np.testing.assert_array_equal(tilelang.compile(main, out_idx=1)(x), expected)


def test_functions_at_extreme_arguments_beside_lanes_that_nothing_wrote():
    @T.prim_func
    def main(X: T.Tensor((2000,), "float32"), Out: T.Tensor((3, 2000), "float32")):
        with T.Kernel(1):
            x, y = T.alloc_shared((2048,), "float32"), T.alloc_shared((3, 2048), "float32")
            T.copy(X, x[:2000])
            with T.SimtVF():
                for i in T.Parallel(2048):
                    y[0, i] = T.sin(x[i])
                    y[1, i] = T.truncmod(x[i], 0.1)
                    y[2, i] = T.exp2(T.floor(T.log2(x[i])))
            T.copy(y[:, :2000], Out)

    x = np.geomspace(1e-30, 1e38, 2000).astype("f4")
    x[:200] = 2.0 ** np.arange(-100, 100)
    sines, rests, powers = tilelang.compile(main, out_idx=1)(x)
    np.testing.assert_allclose(sines, np.sin(x.astype("f8")), 2e-6, 2e-11)
    assert np.array_equal(rests, np.fmod(x, np.float32(0.1)))
    assert np.array_equal(powers, 2 ** np.floor(np.log2(x.astype("f8"))))


def test_a_false_promise_is_an_error(said):
    n = T.dynamic("n")

    @T.prim_func
    def main(X: T.Tensor((n,), "int32")):
        T.assume(n > 2)
        with T.Kernel(1):
            T.assume(n % 16 == 0)
            X[0] = n

    kernel = tilelang.compile(main)
    kernel(np.zeros(32, "i4"))
    with pytest.raises(LaunchError):
        kernel(np.zeros(33, "i4"))
    (error,) = said.take("assertion")
    assert "T.assume" in error["message"]
    said.take("unchecked")


def test_unsigned_numbers_and_integer_powers():
    @T.prim_func
    def main(X: T.Tensor((64,), "uint32"), Out: T.Tensor((5, 64), "uint32")):
        with T.Kernel(1):
            x = T.alloc_shared((64,), "uint32")
            T.copy(X, x)
            with T.SimtVF():
                for i in T.Parallel(64):
                    Out[0, i] = T.abs(x[i])
                    Out[1, i] = T.floor(x[i])
                    Out[2, i] = T.pow(x[i], 5)
                    Out[3, i] = T.pow(i - 9, i % 11)
                    T.atomic_max(Out[4, i], x[i])

    x, i = np.random.default_rng(1).integers(0, 2**32, 64, "u4"), np.arange(64, dtype="i4")
    tilelang.compile(main)(x, out := np.full((5, 64), 9, "u4"))
    np.testing.assert_array_equal(out, [x, x, x**5, ((i - 9) ** (i % 11)).astype("u4"), x])


def test_an_unsigned_maximum_by_dma_is_unsupported(said):
    @T.prim_func
    def main(X: T.Tensor((64,), "uint32")):
        with T.Kernel(1):
            x = T.alloc_shared((64,), "uint32")
            T.copy(X, x)
            T.atomic_max(X, x)

    with pytest.raises(CompileError, match="atomic max of unsigned"):
        tilelang.compile(main).get_kernel_source()
    assert said.take("unsupported")


def test_a_copy_converts_floats_to_the_largest_unsigned_numbers():
    @T.prim_func
    def main(X: T.Tensor((8,), "float32"), Out: T.Tensor((8,), "uint32")):
        with T.Kernel(1, is_npu=True):
            x, y = T.alloc_ub((8,), "float32"), T.alloc_ub((8,), "uint32")
            T.copy(X, x)
            T.copy(x, y)
            T.copy(y, Out)

    x = np.linspace(0, 4e9, 8, dtype="f4").round()
    with runtime.targeting("dav-2201"):
        kernel = tilelang.compile(
            main, out_idx=1, pass_configs={tilelang.PassConfigKey.TL_ASCEND_AUTO_SYNC: True}
        )
        assert np.array_equal(kernel(x), x.astype("u4"))


def test_a_comparison_of_data_that_overflows():
    @T.prim_func
    def main(X: T.Tensor((64,), "int32"), Out: T.Tensor((64,), "int32")):
        with T.Kernel(1):
            x, y = T.alloc_shared((64,), "int32"), T.alloc_shared((64,), "int32")
            T.copy(X, x)
            with T.SimtVF():
                for i in T.Parallel(64):
                    y[i] = T.if_then_else(T.max(x[i], 0) * 3 < 0, 1, 2)
            T.copy(y, Out)

    x = np.arange(64, dtype="i4") << 24
    np.testing.assert_array_equal(tilelang.compile(main, out_idx=[1])(x), np.where(x * 3 < 0, 1, 2))
