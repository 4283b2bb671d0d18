"""The statements and expressions of TileLang, against plain Python and NumPy."""

import numpy as np
import pytest
import tilelang
import tilelang.language as T
from jumar import CompileError
from ml_dtypes import bfloat16
from tilelang.profiler import do_bench

random = np.random.default_rng(3)

pytestmark = pytest.mark.usefixtures("on_dav_3510")


def scalar_work(out, values, variable, count):
    """Runs both as Python and as a macro."""
    total, other = variable(), variable()
    for i in range(count):
        value = values[i]
        if value == 0:
            continue
        if not -90 < value < 90 and i > 20:
            break
        total += value // 7 + value % -5 + (i if value < 0 or i % 3 == 1 else min(value, 4))
        total, other = other, total
    out[0], out[1] = total, other
    while True:
        other += 37
        if other % 8 == 0:
            break
    out[2] = other
    for down in range(9, 2, -3):
        out[down] = values[down + 1000] if down + 1000 < count else down


def test_scalar_code_means_what_python_does():
    count = T.dynamic("count")

    @T.prim_func
    def main(Values: T.Tensor((count,), "int32"), Out: T.Tensor((10,), "int32")):
        with T.Kernel(1):
            T.macro(scalar_work)(Out, Values, lambda: T.alloc_var("int32"), count)

    values, expected = random.integers(-100, 100, 200, np.int32), [0] * 10
    values[5] = 0
    scalar_work(expected, values.tolist(), int, len(values))
    tilelang.compile(main)(values, got := np.zeros(10, np.int32))
    assert got.tolist() == expected


def test_persistent_deals_every_tile_once(said):
    @T.prim_func
    def main(Visits: T.Tensor((2, 3, 11), "int32")):
        with T.Kernel(4) as core:
            for tile in T.Persistent([2, 3, 11], 4, core, group_size=4):
                T.atomic_add(Visits[tile[0], tile[1], tile[2]], 1)

    tilelang.compile(main)(visits := np.zeros((2, 3, 11), np.int32))
    assert (visits == 1).all() and not said.take("uninitialized")
    # An output that TileLang allocates starts undefined.
    tilelang.compile(main, out_idx=0)()
    assert [found["severity"] for found in said.take("uninitialized")] == ["error"]


def test_parallel_loops_of_every_form(said):
    rows, columns = 70, 100

    @tilelang.jit
    def main(X, Picks):
        X: T.Tensor((rows, columns), T.float32)
        Picks: T.Tensor((rows,), T.int32)
        Out = T.empty((6, rows, columns), T.float32)
        with T.Kernel(1):
            x, picks = T.alloc_shared((rows, columns), T.float32), T.alloc_shared((rows,), T.int32)
            y = T.alloc_shared((5, rows, columns), T.float32)
            T.copy(X, x)
            T.copy(Picks, picks)
            with T.SimtVF():
                T.clear(y)
                for i, j in T.Parallel(rows, 128):
                    if j < columns:
                        y[0, i, j] = x[i, j - 1] if j >= 1 else x[0, j] + i
                for i, j in T.Parallel(rows, columns):
                    old = x[i, j]
                    x[i, j] = 0
                    if old > 0:
                        y[1, i, j] = old * 2
                    else:
                        y[1, i, j] = j
                    x[i, j] = old
                for i, j in T.Parallel(rows, columns):
                    y[2, 0, j] += x[i, j]
                    y[2, 1, i] = T.max(y[2, 1, i], x[i, j])
                for i, j in T.Parallel(8, 16):
                    y[3, j, i] = x[picks[i], 2 * j]
                    Out[5, i, j] = X[j, picks[i]]
                for i in T.Parallel(rows):
                    y[4, picks[i], 0] = x[i, 0]
            T.copy(y, Out[:5])
        return Out

    x, picks = random.integers(-9, 9, (rows, columns)).astype(np.float32), random.permutation(rows)
    expected = np.zeros((6, rows, columns), np.float32)
    expected[0] = np.column_stack([x[0, 0] + np.arange(rows), x[:, :-1]])
    expected[1] = np.where(x > 0, 2 * x, np.arange(columns))
    expected[2, 0], expected[2, 1, :rows] = x.sum(0), x.max(1).clip(0)
    expected[3, :16, :8] = x[picks[:8], :32:2].T
    expected[4, picks, 0] = x[:, 0]
    expected[5, :8, :16] = x[:16, picks[:8]].T
    np.testing.assert_array_equal(main(x, picks.astype(np.int32)), expected)
    assert "gives the host memory that nothing has written" in said.take("uninitialized")[0]["message"]
    assert any("in any pattern" in found["message"] for found in said.take("scalar-loop"))


def test_simd_registers():
    @tilelang.jit
    def main(X):
        X: T.Tensor((2, 64), T.float32)
        Out, Packed = T.empty((8, 64), T.float32), T.empty((64,), T.bfloat16)
        with T.Kernel(1):
            x, y = T.alloc_shared((2, 64), T.float32), T.alloc_shared((8, 64), T.float32)
            packed = T.alloc_shared((64,), T.bfloat16)
            T.copy(X, x)
            with T.SimdVF():
                T.fill(y, -1)
                a, b, some = T.simd.vld(x[0, 0]), T.simd.vld(x[1, 0]), T.simd.pset(32, "PAT_VL16")
                T.simd.vsts(x[0, 0], b)
                T.simd.vsts(y[0, 0], T.simd.vadd(a, b, some))
                T.simd.vsts(
                    y[1, 0], T.simd.vsel(a, T.simd.vci(5, "float32"), T.simd.vcmps(b, 0, op="gt")), some
                )
                T.simd.vsts(y[2, 0], T.simd.vdupv(T.simd.vcadd(a, some)))
                T.simd.vsts(y[3, 0], T.simd.vcmax(a))
                low, high = T.simd.vintlv(a, b)
                T.simd.vsts(y[4, 0], high)
                T.simd.vsts(y[5, 0], T.simd.vdintlv(low, high)[1])
                total = T.simd.alloc_local((1,), "float32")
                total[0] = a
                for row in range(2):
                    T.simd.vmula(total[0], b, T.simd.vld(x[row, 3], "BRC_B32"))
                T.simd.vsts(y[6, 0], total[0])
                T.simd.vsts(packed[0], T.simd.vcvt(T.simd.vmuls(a, 1.001), "bfloat16"), dist="PK_B32")
                T.simd.vsts(y[7, 0], T.simd.vcvt(T.simd.vld(packed[0], "UNPK_B16"), "float32"))
            T.copy(y, Out)
            T.copy(packed, Packed)
        return Out, Packed

    a, b = x = random.integers(-500, 500, (2, 64)).astype(np.float32)
    lanes, rounded = np.arange(64), (a * np.float32(1.001)).astype(bfloat16)
    largest = np.zeros(64, np.float32)
    largest[0], largest.view(np.int32)[1] = a.max(), a.argmax()
    out, packed = main(x)
    expected = [
        np.where(lanes < 16, a + b, 0),
        np.where(lanes < 16, np.where(b > 0, a, lanes + 5), -1),
        np.full(64, a[:16].sum()),
        largest,
        x.T.ravel()[64:],
        b,
        a + 2 * b * b[3],
        rounded.astype(np.float32),
    ]
    np.testing.assert_array_equal(out, expected)
    assert (packed == rounded).all()


def test_strided_tensors_padding_and_random_numbers():
    rows, stride = T.dynamic("rows"), T.dynamic("stride", "int64")

    @T.prim_func
    def main(
        X: T.StridedTensor((rows, 30), (stride, 1), "float32"),
        seed: T.int32,
        Padded: T.Tensor((rows, 32), "float32"),
        Noise: T.Tensor((2, 2, 2048), "float32"),
    ):
        with T.Kernel(T.ceildiv(rows, 4)) as block:
            x, noise = T.alloc_shared((4, 32), "float32"), T.alloc_shared((2, 2048), "float32")
            T.ascend_set_copy_pad_value(-7, "float32")
            T.copy(X[block * 4 : block * 4 + 4, :], x[:, :30], data_select=True)
            T.copy(x, Padded[block * 4, 0])
            with T.SimtVF():
                T.rng_init(seed)
                for i in T.Parallel(2048):
                    noise[0, i], noise[1, i] = T.rng_rand_float(), T.rng_rand_float(dist="normal")
            T.copy(noise, Noise[block, 0, 0])

    kernel, x = tilelang.compile(main, out_idx=[2, 3]), random.random((7, 45), np.float32)[:, 5:35]
    padded, noise = kernel(x, 1)
    np.testing.assert_array_equal(padded, np.pad(x, ((0, 0), (0, 2)), constant_values=-7))
    uniform, normal = noise[:, 0], noise[:, 1]
    assert uniform.min() >= 0 and uniform.max() < 1 and len(np.unique(uniform)) > 4080
    np.testing.assert_allclose(
        [uniform.mean(), uniform.var(), normal.mean(), normal.var()], [1 / 2, 1 / 12, 0, 1], atol=0.06
    )
    assert (kernel(x, 1)[1] == noise).all() and (kernel(x, 2)[1] != noise).mean() > 0.99


def copier(length, block):
    @T.prim_func
    def main(X: T.Tensor((length,), "float32"), Y: T.Tensor((length,), "float32")):
        with T.Kernel(1):
            tile = T.alloc_shared((block,), "float32")
            for start in T.serial(0, length, block):
                T.copy(X[start], tile)
                T.copy(tile, Y[start])

    return main


def test_autotuning_goes_by_modelled_time_and_skips_what_does_not_fit():
    x = random.random(4096, np.float32)
    configs = [{"block": block} for block in (64, 4096, 2**17)]
    best = tilelang.autotune(configs, supply_prog=lambda _: [x])(tilelang.jit(out_idx=-1)(copier))(4096)
    assert best.config == {"block": 4096} and (best(x) == x).all()
    assert do_bench(lambda: best(x)) == best.latency > 0
    assert 0 < do_bench(lambda: best(x), backend="msprof_detail").aiv_mte2 < 1


def test_a_kernel_is_reused_only_while_it_stays_the_same():
    settings = {"block": 64}

    @tilelang.jit
    def make():
        return copier(128, settings["block"])

    first = make()
    assert make() is first
    settings["block"] = 32
    assert make() is not first


def test_arguments_are_checked(said):
    kernel = tilelang.compile(copier(128, 64), out_idx=-1)
    for array, phrase in ((np.zeros(128), "given float64"), (np.zeros(64, np.float32), r"given \[64\]")):
        with pytest.raises(CompileError, match=phrase):
            kernel(array)
    assert len(said.take("bad-parameter")) == 2
    with pytest.raises(TypeError, match=r"takes 1 arguments \(X\), not 0"):
        kernel()
    with pytest.raises(ValueError, match="no tensor at that position"):
        tilelang.compile(copier(128, 64), out_idx=2)


def test_a_ring_that_is_never_refilled_draws_no_advice(said):
    @T.prim_func
    def main(X: T.Tensor((64,), "float32"), Y: T.Tensor((64,), "float32")):
        with T.Kernel(1):
            x = T.alloc_shared((32,), "float32")
            for step in T.Pipelined(2, num_stages=2):
                T.copy(X[step * 32], x)
                T.copy(x, Y[step * 32])

    kernel, x = tilelang.compile(main, out_idx=1), np.arange(64, dtype=np.float32)
    np.testing.assert_array_equal(kernel(x), x)
    assert "tile::Ring" in kernel.get_kernel_source()
    assert not said.take("redundant-fence")


def test_a_kernel_may_have_any_name_and_unroll_in_steps():
    def 隔位(Y: T.Tensor((6,), "int32")):  # noqa: PLC2401
        with T.Kernel(1):
            for i in T.unroll(0, 6, step=2, explicit=True):
                Y[i] = 1

    for 隔位.__name__ in "隔位", "stream":
        tilelang.compile(T.prim_func(隔位))(y := np.zeros(6, np.int32))
        assert y.tolist() == [1, 0] * 3


def test_an_option_that_is_no_known_hint_is_refused(said):
    def main(X: T.Tensor((16, 16), "float32")):
        with T.Kernel(1):
            x = T.alloc_shared((16, 16), "float32")
            T.copy(X, x, l2_cache_ctrl=1, tranpose=True)

    with pytest.raises(CompileError, match="the option `tranpose` of T.copy"):
        T.prim_func(main)
    assert said.take("unsupported")


def test_a_load_stays_behind_the_copy_that_it_reads():
    @T.prim_func
    def main(Total: T.Tensor((64,), "float32"), Step: T.Tensor((64,), "float32")):
        with T.Kernel(1):
            x = T.alloc_shared((64,), "float32")
            for _ in T.serial(3):
                with T.SimtVF():
                    for i in T.Parallel(64):
                        x[i] = Total[i] + 1
                T.copy(x, Step)
                with T.SimtVF():
                    for i in T.Parallel(64):
                        Total[i] = Step[i] * 2

    total = np.zeros(64, np.float32)
    tilelang.compile(main)(total, np.zeros(64, np.float32))
    assert total.tolist() == [14] * 64


def test_a_parallel_loop_waits_for_what_the_cube_core_stores():
    @T.prim_func
    def main(A: T.Tensor((16, 16), "float16"), C: T.Tensor((16, 16), "float32")):
        with T.Kernel(1):
            a, c = T.alloc_l1((16, 16), "float16"), T.alloc_l0c((16, 16), "float32")
            T.copy(A, a)
            T.gemm(a, a, c, transpose_B=True, clear_accum=True)
            T.copy(c, C)
            with T.SimtVF():
                for i, j in T.Parallel(16, 16):
                    C[i, j] += 1

    a = random.integers(-3, 4, (16, 16)).astype(np.float16)
    np.testing.assert_array_equal(tilelang.compile(main, out_idx=1)(a), a @ a.T + 1)
