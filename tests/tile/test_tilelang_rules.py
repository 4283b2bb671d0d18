"""Each rule of upstream's dialect, broken. The message must name the line that is marked, and a remedy."""

import inspect

import numpy as np
import pytest
import tilelang
import tilelang.ascend.language as T
from jumar import CompileError
from ml_dtypes import bfloat16

pytestmark = pytest.mark.usefixtures("on_dav_3510")


@pytest.fixture
def finds(said, request):
    """Compiles a kernel, which must draw one finding of this kind, at the line marked `# here`."""

    def check(make, kind, severity, *phrases, source=request.function, mark="# here"):
        try:
            made = make()
            tilelang.compile(made).get_kernel_source()
            assert severity != "error"
        except CompileError:
            assert severity == "error"
        (found,) = said.take(kind)
        lines, first = inspect.getsourcelines(source)
        assert found["severity"] == severity and found["locations"][0]["file"] == __file__
        assert lines[found["locations"][0]["line"] - first].rstrip().endswith(mark)
        for phrase in phrases:
            assert phrase in f"{found['message']}; {found['fix']}"

    return check


def through_l1(rows, columns, source="bfloat16", target="bfloat16", start=0, width=None):
    """Multiplies a part of a buffer in UB by the identity."""
    width = width or columns

    @T.prim_func
    def main(
        X: T.Tensor((rows, width), source),
        Eye: T.Tensor((columns, columns), target),
        Y: T.Tensor((rows, columns), "float32"),
    ):
        with T.Kernel(1):
            x = T.alloc_shared((rows, width), source)
            a, b = T.alloc_l1((rows, columns), target), T.alloc_l1((columns, columns), target)
            c = T.alloc_l0c((rows, columns), "float32")
            T.copy(X, x)
            T.copy(Eye, b)
            T.copy(x[:, start : start + columns], a)  # here
            T.gemm(a, b, c, transpose_B=True, clear_accum=True)
            T.copy(c, Y)

    return main


def test_rule_1_rows_become_fractals_without_a_word():
    x = np.arange(32 * 48).reshape(32, 48).astype(bfloat16)
    assert (tilelang.compile(through_l1(32, 48), -1)(x, np.eye(48, dtype=bfloat16)) == x).all()


@pytest.mark.parametrize(
    ("arguments", "phrases"),
    [
        pytest.param((20, 32), ["20 rows", "use 32 rows"], id="2-rows"),
        pytest.param((16, 24), ["24 columns", "use 32 columns"], id="3-row-bytes"),
        pytest.param(
            (16, 32, "bfloat16", "bfloat16", 3, 48), ["on 32 bytes", "multiple of 16"], id="3-address"
        ),
        pytest.param((16, 48, "float32"), ["float32 to bfloat16", "use 64 columns"], id="4-narrowing"),
        pytest.param((16, 64, "bfloat16", "float32"), ["use 128 columns"], id="4-widening"),
        pytest.param((16, 64, "float32", "float16"), ["does not take", "convert in"], id="4-other-cast"),
        pytest.param((16, 32, "bfloat16", "bfloat16", 16, 48), ["not whole", "of their own"], id="5-compact"),
    ],
)
def test_rules_2_to_5_say_what_upstream_would_refuse(finds, arguments, phrases):
    finds(lambda: through_l1(*arguments), "layout", "warning", "would refuse", *phrases, source=through_l1)


def test_rules_2_to_5_are_handled(said):
    x = np.random.default_rng(0).standard_normal((20, 50), np.float32)
    kernel = tilelang.compile(through_l1(20, 24, "float32", start=3, width=50), -1)
    assert (kernel(x, np.eye(24, dtype=bfloat16)) == x[:, 3:27].astype(bfloat16)).all()
    assert len(said.take("layout")) == 1


def kernel(body, blocks=1):
    """Wraps a macro of an array, a tile in UB, a scalar argument and the block's index."""

    def make():
        @T.prim_func
        def main(X: T.Tensor((64, 64), "float32"), n: T.int32):
            with T.Kernel(blocks) as block:
                tile = T.alloc_shared((8, 64), "float32")
                T.copy(X[56, 0], tile)
                T.macro(body)(X, tile, n, block)

        return main

    return make


def compiles(body, blocks=1):
    """The `said` fixture fails the test if this draws a fault."""
    assert "__global__" in tilelang.compile(kernel(body, blocks)()).get_kernel_source()


def test_rule_6_views_of_a_cube_buffer_must_agree(finds):
    def body(X, tile, n, block):
        halves = T.alloc_l1((32, 64), "float16")
        floats = T.view(halves, (32, 32), "float32")  # here
        T.copy(X[0, 0], floats)

    finds(kernel(body), "layout", "error", "`floats`", "`halves`", "keep the element width")


def test_rule_7_versions_that_overflow_get_a_table(finds):
    def body(X, tile, n, block):
        wide = T.alloc_shared((20001,), "float32")
        T.annotate_buffer_versions({wide: 4, tile: 2})
        for step in T.Pipelined(4, num_stages=4):  # here
            T.copy(X[step, :], wide[:64])
            T.copy(wide[:64], tile[step, :])

    finds(
        kernel(body), "capacity", "warning", "`wide` 4 x 80032 = 320128", "`tile` 2 x 2048", "fewer versions"
    )


def test_rule_7_a_region_stays_within_its_version(finds):
    def body(X, tile, n, block):
        T.annotate_buffer_versions({tile: 2})
        T.copy(X[:4, :], tile[6:10, :])  # here

    finds(kernel(body), "out-of-bounds", "error", "next version", "shorten")


@pytest.mark.parametrize(
    ("strides", "phrase"), [((4, 256), "given an array with [1, 64]"), ((4, 4), "no clear major axis")]
)
def test_rule_8_strides_are_checked_at_launch(finds, strides, phrase):
    array = np.lib.stride_tricks.as_strided(np.zeros(4096, np.float32), (64, 64), strides)

    def launch():
        @T.prim_func
        def main(X: T.Tensor((64, 64), "float32")):  # here
            with T.Kernel(1):
                T.copy(X, T.alloc_shared((64, 64), "float32"))

        tilelang.compile(main)(array)

    finds(launch, "layout", "error", phrase, ".contiguous()")


def test_rule_9_atomic_mode_is_followed_to_an_early_exit(finds):
    def make():
        @T.prim_func
        def main(X: T.Tensor((64, 64), "float32")):
            with T.Kernel(4) as block:
                tile = T.alloc_shared((8, 64), "float32")
                T.copy(X[56, 0], tile)
                T.set_atomic("max", "float32")  # here
                if block == 3:
                    return
                T.copy(tile, X[0, 0])
                T.set_atomic_none()

        return main

    finds(make, "state-leak", "error", "block 3", "T.set_atomic_none()")


def test_rule_9_a_leak_that_depends_on_an_argument_is_a_warning(finds):
    def body(X, tile, n, block):
        for step in T.serial(4):
            T.set_atomic("max", "float32")  # here
            if n == step:
                break
            T.set_atomic_none()

    finds(kernel(body), "state-leak", "warning", "on some path", "T.set_atomic_none()")


def test_rule_9_paired_conditions_are_no_alarm():
    def body(X, tile, n, block):
        if (block + n) % 4 != 0 and tile[0, 0] > 0:
            T.set_atomic("max", "float32")
        T.copy(tile, X[block * 8, 0])
        if not ((block + n) % 4 == 0 or not tile[0, 0] > 0):
            T.set_atomic_none()

    compiles(body, blocks=4)
    compiles(body, blocks=1000)


def test_rule_9_atomic_mode_has_a_type(finds):
    def body(X, tile, n, block):
        T.set_atomic("add", "float16")
        T.copy(tile, X[0, 0])  # here
        T.set_atomic_none()

    finds(kernel(body), "state-leak", "error", "atomic on f16", "give T.set_atomic its type")


def test_rule_10_other_registers_persist(finds):
    def hf32(X, tile, n, block):
        T.set_hf32_mode("nearest_even")  # hf32

    def direction(X, tile, n, block):
        T.set_mmad_direction("n")  # direction

    def pad(X, tile, n, block):
        if block == 0:
            T.ascend_set_copy_pad_value(1.0, "float32")
        T.copy(X[:8, :30], tile[:, :30], data_select=True)  # pad

    def random(X, tile, n, block):
        with T.SimtVF():
            if block == 0:
                T.rng_init(7)
            for i in T.Parallel(64):
                tile[0, i] = T.rng_rand_float()  # random

    finds(kernel(hf32), "state-leak", "warning", "T.set_hf32_mode(None)", mark="# hf32")
    finds(kernel(direction), "state-leak", "advice", 'T.set_mmad_direction("m")', mark="# direction")
    finds(kernel(pad, 2), "state-leak", "error", "block 1", "T.ascend_set_copy_pad_value", mark="# pad")
    finds(kernel(random, 2), "state-leak", "error", "block 1", "T.rng_init", mark="# random")


def test_state_that_is_not_followed_to_its_use_is_unchecked(finds):
    def body(X, tile, n, block):
        if block == 0:
            T.ascend_set_copy_pad_value(1.0, "float32")
        for step in T.serial(n):
            if step == 5:
                T.copy(X[:8, :30], tile[:, :30], data_select=True)  # here

    finds(kernel(body, 2), "unchecked", "warning", "too many paths", "outside the loops")


def test_rule_11_all_cores_reach_every_barrier(finds):
    def body(X, tile, n, block):
        for _ in T.Persistent([10], 4, block):
            T.ascend_sync_inter_arrive("PIPE_MTE3", 0)  # here
            T.ascend_sync_inter_wait("PIPE_MTE3", 0)

    finds(kernel(body, 4), "deadlock", "error", "3 times and block 2 2 times", "same number of iterations")
    finds(kernel(body, 100), "deadlock", "warning", "100 cores", "no more blocks")


def test_rule_11_the_plain_store_comes_first(finds):
    def body(X, tile, n, block):
        if block == 0:
            T.copy(tile[:, :32], X[0:8, 0:32])
        else:
            T.atomic_add(X[7:15, 31:63], tile[:, :32])  # here

    def beside(X, tile, n, block):
        if block == 0:
            T.copy(tile[:, :32], X[0:8, 0:32])
        else:
            T.atomic_add(X[7:15, 32:64], tile[:, :32])

    finds(
        kernel(body, 2),
        "race",
        "error",
        "can overtake the plain store of block 0",
        "T.ascend_sync_inter_wait",
    )
    compiles(beside, 2)


@pytest.mark.parametrize(("rows", "verdict"), [(8, "is bit-reproducible"), (4, "is not bit-reproducible")])
def test_rule_12_a_sum_is_said_to_be_reproducible_or_not(said, rows, verdict):
    def body(X, tile, n, block):
        T.atomic_add(X[block * rows, 0], tile)

    compiles(body, 4)
    (note,) = [note for note in said.rewrites if note["name"] == "reproducible-sum"]
    assert verdict in note["reason"] and note["line"] == body.__code__.co_firstlineno + 1
    assert note["applied"] or "take turns" in note["reason"]


def test_rule_13_a_target_that_is_overruled_is_reported(finds, monkeypatch):
    """tests/tile/test_tilelang_commands.py has the whole order."""

    def make():
        @T.prim_func
        def main(X: T.Tensor((64,), "float32")):  # here
            with T.Kernel(1):
                T.copy(X, T.alloc_shared((64,), "float32"))

        tilelang.compile(main, target={"kind": "ascend", "arch": "dav-3510", "mcpu": "dav-2201"})
        return main

    finds(make, "bad-parameter", "warning", "`mcpu` asks for dav-2201", "name one architecture")


def test_rule_14_vector_functions(finds):
    def loose(X, tile, n, block):
        for i in T.Parallel(64):  # loose
            tile[0, i] = 0

    def far(X, tile, n, block):
        with T.SimdVF():
            T.simd.vsts(tile[0, 0], T.simd.vld(X[0, 0]))  # far

    def cast(X, tile, n, block):
        T.copy(X[:8, :], T.alloc_shared((8, 64), "float16"))  # cast

    def escape(X, tile, n, block):
        with T.SimtVF():
            kept = T.alloc_fragment((8, 64), "float32")
            T.copy(tile, kept)
        T.copy(kept, X[0, 0])  # escape

    def assign(X, tile, n, block):
        count = T.alloc_var("int32")
        with T.SimtVF():
            count += 1  # assign

    for body, phrases in {
        loose: ["needs a vector function", "T.SimtVF"],
        far: ["cannot reach `X`", "T.alloc_shared"],
        cast: ["cannot convert float32 to float16", "convert in UB"],
        escape: ["`kept` is used outside", "T.alloc_shared"],
        assign: ["`count` by value", "T.alloc_shared"],
    }.items():
        finds(kernel(body), "bad-parameter", "error", *phrases, mark=f"# {body.__name__}")


def test_faults_in_python_and_gaps_name_their_line(finds):
    def needs_value(X, tile, n, block):
        T.copy(X[[0, 8][block], 0], tile)  # needs_value

    def halves(X, tile, n, block):
        T.dual_copy(tile, X[:8, :])  # halves

    def lost(X, tile, n, block):
        row = 0
        for _ in T.serial(4):
            T.copy(tile, X[row, 0])
            row += 8  # lost

    def gap(X, tile, n, block):
        T.cumsum(tile)  # gap

    finds(kernel(needs_value, 2), "bad-parameter", "error", "only when the kernel runs", mark="# needs_value")
    finds(kernel(halves), "layout", "error", "half the rows", mark="# halves")
    finds(kernel(lost), "bad-parameter", "warning", "`row` is lost", "T.alloc_var", mark="# lost")
    finds(kernel(gap), "unsupported", "error", "`T.cumsum`", mark="# gap")
