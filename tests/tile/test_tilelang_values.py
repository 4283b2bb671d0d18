"""TileLang's integers wrap, its functions hold at extreme arguments, and its promises are checked."""

import numpy as np
import pytest
import tilelang
import tilelang.language as T
from jumar import LaunchError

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
