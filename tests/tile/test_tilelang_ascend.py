"""tilelang-ascend's dialect against NumPy: the vector core. Each kernel holds many cases."""

import numpy as np
import pytest
import tilelang
import tilelang.language as T
from jumar.errors import CompileError
from numpy.testing import assert_allclose, assert_array_equal

AUTOMATIC = {tilelang.PassConfigKey.TL_ASCEND_AUTO_SYNC: True}
random = np.random.default_rng(1)


def normal(*shape, dtype=np.float32):
    return random.standard_normal(shape).astype(dtype)


def line_of(text):
    with open(__file__) as source:
        return next(number for number, line in enumerate(source, 1) if line.rstrip().endswith("# " + text))


def test_vector_operations(arch):
    cases = [
        (lambda d, a, b: T.tile.sub(d, a, b), lambda a, b: a - b),
        (lambda d, a, b: T.tile.sub(d, a, b[1, 2]), lambda a, b: a - b[1, 2]),
        (lambda d, a, b: T.tile.fill(d, b[3:4, 5:6]), lambda a, b: np.full(640, b[3, 5])),
        (lambda d, a, b: T.tile.div(d, a, 4), lambda a, b: a / 4),
        (lambda d, a, b: T.tile.max(d, a, 0.5), lambda a, b: np.maximum(a, 0.5)),
        (lambda d, a, b: T.tile.leaky_relu(d, a, 0.25), lambda a, b: np.where(a < 0, a / 4, a)),
        (lambda d, a, b: T.tile.sigmoid(d, a), lambda a, b: 1 / (1 + np.exp(-a))),
        (lambda d, a, b: T.tile.silu(d, a), lambda a, b: a / (1 + np.exp(-a))),
        (lambda d, a, b: T.tile.sin(d, a), lambda a, b: np.sin(a)),
        (lambda d, a, b: T.tile.round(d, a, 640), lambda a, b: np.rint(a)),
        (lambda d, a, b: T.tile.clamp(d, a, -1, 1, 640), lambda a, b: a.clip(-1, 1)),
        (lambda d, a, b: (T.copy(b, d), T.tile.axpy(d, a, 3)), lambda a, b: 3 * a + b),
        (lambda d, a, b: (T.copy(b, d), T.tile.mul_add_dst(d, a, a)), lambda a, b: a * a + b),
        (lambda d, a, b: T.tile.broadcast(d, a[2:3, :]), lambda a, b: np.tile(a[2], (8, 1))),
        (lambda d, a, b: T.tile.broadcast(d, a[:, 3:4]), lambda a, b: np.tile(a[:, 3:4], 80)),
        (lambda d, a, b: T.tile.row_expand_mul(d, a, b[0, :8]), lambda a, b: a * b[0, :8, None]),
        (lambda d, a, b: T.tile.arith_progression(d, 5, 2, 640), lambda a, b: 5 + 2 * np.arange(640)),
        (
            lambda d, a, b: (T.copy(a, d), T.tile.add(d[:, 8:29], a[:, 3:24], b[:, 16:37])),
            lambda a, b: np.hstack([a[:, :8], a[:, 3:24] + b[:, 16:37], a[:, 29:]]),
        ),
    ]

    def all_cases(d, a, b, out):
        for index, (compute, _) in enumerate(cases):
            compute(d, a, b)
            T.copy(d, out[index, 0, 0])

    @T.prim_func
    def main(
        A: T.Tensor((8, 80)),
        B: T.Tensor((8, 80)),
        Out: T.Tensor((len(cases) + 1, 8, 80)),
        Rows: T.Tensor((2, 8)),
        Columns: T.Tensor((80,)),
        Best: T.Tensor((2, 16)),
    ):
        with T.Kernel(1, is_npu=True) as (cid, _):
            a, b, d = (
                T.alloc_ub((8, 80), "float"),
                T.alloc_shared((8, 80), "float"),
                T.alloc_ub((8, 80), "float"),
            )
            rows, columns = T.alloc_ub((8,), "float"), T.alloc_ub((80,), "float")
            bits, pairs = T.alloc_ub((80,), "uint8"), T.alloc_ub((32,), "float")
            T.copy(A, a)
            T.copy(B, b)
            all_cases(d, a, b, Out)
            T.tile.compare(bits, a, b, "GT")
            T.tile.select(d, bits, a, -2.0, "VSEL_TENSOR_SCALAR_MODE")
            T.copy(d, Out[len(cases), 0, 0])
            T.reduce_sum(a, rows, dim=-1)
            T.copy(rows, Rows[0, :])
            T.reduce_max(b, rows, dim=-1, real_shape=[8, 5], clear=False)
            T.copy(rows, Rows[1, :])
            T.reduce_min(a, columns, dim=0)
            T.copy(columns, Columns)
            T.tile.topk(pairs, a, 16, 601)
            T.tile.gather_mask(columns, pairs, "P0101")
            T.copy(columns[:16], Best[0, :])
            T.tile.gather_mask(columns, pairs, "P1010")
            T.copy(columns[:16], Best[1, :])

    a, b = normal(8, 80), normal(8, 80)
    out, rows, columns, best = tilelang.compile(main, out_idx=[2, 3, 4, 5], pass_configs=AUTOMATIC)(a, b)
    for index, (_, reference) in enumerate(cases):
        assert_allclose(out[index], reference(a, b).reshape(8, 80), 1e-5, 1e-6, err_msg=f"case {index}")
    assert_array_equal(out[-1], np.where(a > b, a, -2))
    assert_allclose(rows, [a.sum(1), np.maximum(a.sum(1), b[:, :5].max(1))], 1e-5, 1e-5)
    assert_array_equal(columns, a.min(0))
    order = np.argsort(-a.ravel()[:601])[:16]
    assert_array_equal(best, [a.ravel()[order], order])


def test_copies_clip_pad_convert_and_close_gaps(arch):
    rows = T.symbolic("rows")

    @T.prim_func
    def main(
        X: T.Tensor((rows, 45), "float16"),
        Copy: T.Tensor((rows, 45), "float32"),
        Padded: T.Tensor((8, 64), "float16"),
        Narrow: T.Tensor((3, 5), "float16"),
        Column: T.Tensor((8, 2), "float16"),
        Sums: T.Tensor((64,), "float32"),
    ):
        with T.Kernel(T.ceildiv(rows, 16), is_npu=True) as (cid, vid):
            x, wide = T.alloc_ub((8, 32), "float16"), T.alloc_ub((8, 32), "float32")
            for part in T.Pipelined(2, num_stages=2):
                T.copy(X[cid * 16 + vid * 8, part * 32], x)
                T.copy(x, wide)
                T.copy(wide, Copy[cid * 16 + vid * 8, part * 32])
                for row in T.serial(8):
                    T.tile.atomic_add(Sums[part * 32], wide[row, :])
            if cid + vid == 0:
                padded, column = T.alloc_ub((8, 64), "float16"), T.alloc_ub((8,), "float16")
                narrow, turned = T.alloc_ub((5, 3), "float16"), T.alloc_ub((3, 5), "float16")
                T.copy(X[rows - 3, 0], padded, pad_value=-T.infinity("float16"))
                T.copy(padded, Padded)
                T.copy(X[1:6, 2:5], narrow)
                T.tile.transpose(turned, narrow)
                T.copy(turned, Narrow)
                T.copy(X[:8, 7], column)
                T.copy(column, Column[:, 1])

    x = random.integers(-9, 9, (37, 45)).astype(np.float16)
    kernel = tilelang.compile(main, out_idx=[1, 2, 3], pass_configs=AUTOMATIC)
    column, sums = np.zeros((8, 2), np.float16), np.zeros(64, np.float32)
    copy, padded, narrow = kernel(x, column, sums)
    assert_array_equal(copy, x)
    assert_array_equal(padded, np.pad(x[-3:], ((0, 5), (0, 19)), constant_values=-np.inf))
    assert_array_equal(narrow, x[1:6, 2:5].T)
    assert_array_equal(column, np.stack([np.zeros(8), x[:8, 7]], 1))
    assert_array_equal(sums, np.pad(x.sum(0), (0, 19)))
    assert ".acquire()" in kernel.get_kernel_source()


def test_buffers_share_memory_only_while_their_contents_are_dead():
    """Four buffers of 80 KiB, of which `total` lives across the iterations and the others within one."""

    @T.prim_func
    def main(X: T.Tensor((3, 20, 1024)), Out: T.Tensor((20, 1024))):
        with T.Kernel(1, is_npu=True) as (cid, _):
            total, whole = T.alloc_ub((20, 1024), "float"), T.alloc_ub((20, 1024), "float")
            gathered, ones = T.alloc_ub((20, 1024), "float"), T.alloc_ub((20, 1024), "float")
            for step in T.serial(3):
                T.copy(X[step, :, :], whole)
                if step == 0:
                    T.tile.fill(total, 0)
                T.tile.add(total, total, whole)
                for row in T.serial(20):
                    T.copy(X[step, 19 - row, :], gathered[row, :])
                T.tile.add(total, total, gathered)
                T.copy(total, Out)
                T.tile.fill(ones, 1)
                T.copy(ones[0, :], X[step, 0, :])

    x = normal(3, 20, 1024)
    expected = (x + x[:, ::-1]).sum(0)
    assert_allclose(tilelang.compile(main, out_idx=1, pass_configs=AUTOMATIC)(x), expected, 1e-5, 1e-5)
    assert_array_equal(x[:, 0], 1)


def test_hand_written_flags_stay_as_written_and_are_judged(said):
    @T.prim_func
    def main(X: T.Tensor((64,)), Out: T.Tensor((64,)), forgets: T.int32):
        with T.Kernel(1, is_npu=True) as (cid, _):
            x = T.alloc_ub((64,), "float")
            T.annotate_address({x: 4096})
            T.copy(X, x)
            T.set_flag("mte2", "v", 3)
            T.wait_flag("mte2", "v", 3)
            T.tile.mul(x, x, x)
            T.tile.add(x, x, 1)  # the writer
            if forgets == 0:
                T.barrier_all()
            T.copy(x, Out)  # the reader

    kernel, x = tilelang.compile(main, out_idx=1), normal(64)
    assert "SetFlag<HardEvent::MTE2_V>(3)" in kernel.get_kernel_source()
    assert "VECCALC, 4096" in kernel.get_kernel_source()
    assert_allclose(kernel(x, 0), x * x + 1, 1e-6)
    assert not said.take("race")
    kernel(x, 1)
    lines = {at["line"] for race in said.take("race") for at in race["locations"]}
    assert {line_of("the writer"), line_of("the reader")} <= lines


def buffer(*shape, dtype="float"):
    return T.alloc_ub(shape, dtype)


def too_much(x):
    first, second = buffer(32768), buffer(32768)
    T.tile.add(first, first, second)


def in_the_wrong_scope(x):
    with T.Scope("C"):
        T.tile.fill(buffer(8), 0)


@pytest.mark.parametrize(
    ("body", "kind", "message"),
    [
        (too_much, "capacity", "need 262144 bytes of UB.*131072 bytes"),
        (in_the_wrong_scope, "bad-parameter", "needs the vector core"),
        (lambda x: T.tile.add(buffer(8), buffer(16), buffer(8)), "bad-parameter", r"cannot make f32\[8\]"),
        (lambda x: T.tile.exp(buffer(64), x), "bad-parameter", "works in UB"),
        (lambda x: T.copy(x, buffer(64, dtype="half")), "unsupported", "cannot convert"),
        (lambda x: T.copy(x, T.alloc_L0A((1, 64), "float")), "unsupported", "no pipe copies"),
        (lambda x: T.copy(buffer(64), x, pad_value=1), "unsupported", "takes a `pad_value`"),
        (lambda x: T.alloc_L1((16, 16), "half").__setitem__((0, 0), 1), "bad-parameter", "no unit can reach"),
        (lambda x: T.tile.div(*[buffer(8, dtype="int32")] * 2, 3), "unsupported", "does not divide integers"),
        (lambda x: T.tile.fill(buffer(8), buffer(2)), "bad-parameter", "has 2 elements"),
        (lambda x: T.set_flag("v", "v", 0), "event-misuse", "no flag from V to V"),
        (lambda x: T.set_flag("v", "dma", 0), "bad-parameter", "a pipe is one of .* not 'DMA'"),
        (
            lambda x: T.tile.cast(buffer(8), buffer(8), "UP", 8),
            "bad-parameter",
            "is one of CAST_NONE.* not 'UP'",
        ),
        (lambda x: T.tile.sort32(x, x, x), "unsupported", "T.tile.sort32"),
        (lambda x: T.printf("%d %d", 1), "bad-parameter", "takes 2 values"),
    ],
)
def test_what_cannot_be_compiled_says_why(said, body, kind, message):
    with pytest.raises(CompileError, match=message):

        @T.prim_func
        def main(X: T.Tensor((64,))):
            with T.Kernel(1, is_npu=True) as (cid, _):
                body(X)

        tilelang.compile(main).get_kernel_source()
    assert said.take(kind)


def test_an_index_may_be_renumbered_in_place():
    @T.prim_func
    def main(Out: T.Tensor((3, 2), "int32")):
        with T.Kernel(2, is_npu=True) as (cid, _):
            for wave in T.serial(3):
                cid = wave * 2 + cid
                Out[wave, cid % 2] = cid

    assert tilelang.compile(main, out_idx=0)().tolist() == [[0, 1], [2, 3], [4, 5]]
