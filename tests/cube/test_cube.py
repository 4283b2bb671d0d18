"""The copy and cube APIs, as programs use them."""

from pathlib import Path

import numpy as np
import pytest
from running import run_program

COPIES = Path(__file__).with_name("copies.asc")
PRODUCTS = Path(__file__).with_name("products.asc")
ALL_CHIPS = ["dav-2002", "dav-2201", "dav-3510"]
X = np.arange(256.0)


def marked(source, mark):
    lines = source.read_text().splitlines()
    return {number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}")}


def padded(rows, left, right, value):
    return np.pad(rows, ((0, 0), (left, right)), constant_values=value)


FIVE_OF_SEVEN = X[:28].reshape(4, 7)[:, :5]
EXPECTED_COPIES = {
    "strided": padded(X[:96].reshape(4, 24)[:, :8], 0, 8, -1),
    "padded": padded(FIVE_OF_SEVEN, 1, 2, 0.5),
    "padded-by-register": padded(FIVE_OF_SEVEN, 0, 3, 9.5),
    "unasked-padding": FIVE_OF_SEVEN[:, [0, 1, 2, 3, 4, 0, 0, 0]],
    "sliced": X[:240].reshape(8, 30)[1::2][:, np.r_[3:11, 13:21]],
    "to-nz": padded(X[:80].reshape(4, 20)[:, :11], 0, 5, 0).reshape(4, 2, 8).transpose(1, 0, 2),
    "looped": padded(X[:200].reshape(2, 100)[:, np.r_[0:8, 10:18]], 0, 16, -1),
    "axes": np.pad(X[:70].reshape(7, 10)[:, :6], ((1, 0), (1, 1)), constant_values=0.5).T,
    "atomic": 3 * X[:64] - 1,
    "filled": np.full(5, 2.5),
}


@pytest.mark.parametrize("variant", EXPECTED_COPIES)
def test_a_copy_equals_numpy(variant, tmp_path):
    run = run_program(COPIES, tmp_path, arch="dav-3510", args=[variant])
    run.assert_clean()
    expected = EXPECTED_COPIES[variant].ravel()
    np.testing.assert_array_equal(
        np.array(run.stdout.split(), float), np.pad(expected, (0, 64 - expected.size), constant_values=-1)
    )


@pytest.mark.parametrize(
    ("variant", "kind"),
    [
        ("rounded-down", "bad-parameter"),
        ("too-many-bursts", "bad-parameter"),
        ("loops-left-on", "state-leak"),
    ],
)
def test_a_misuse_is_reported_at_its_call(variant, kind, tmp_path):
    run = run_program(COPIES, tmp_path, arch="dav-3510", args=[variant])
    assert marked(COPIES, variant) & run.lines(kind)


def test_padding_without_a_value_is_undefined(tmp_path):
    run = run_program(COPIES, tmp_path, arch="dav-3510", args=["junk-padding"])
    assert [finding["kind"] for finding in run.faults] == ["uninitialized"]


@pytest.mark.parametrize(
    ("source", "arch", "variant", "named"),
    [
        (COPIES, "dav-2002", "padded", "DataCopyPad"),
        (COPIES, "dav-2002", "axes", "NDDMA"),
        (PRODUCTS, "dav-3510", "fill-of-l0", "Fill of L1, then LoadData"),
        (PRODUCTS, "dav-3510", "int4-factors", "int4b_t"),
    ],
)
def test_what_a_chip_lacks_is_named(source, arch, variant, named, tmp_path):
    run = run_program(source, tmp_path, arch=arch, args=[variant])
    assert run.status != 0 and named in run.stderr


def test_a_unit_flag_orders_nothing_on_the_chip_that_lacks_it(tmp_path):
    run = run_program(PRODUCTS, tmp_path, arch="dav-2002", args=["unit-flag"])
    assert any(fault["severity"] == "warning" and "unitFlag" in fault["message"] for fault in run.faults)


@pytest.mark.parametrize(
    ("arch", "variant"),
    [
        (arch, variant)
        for arch in ALL_CHIPS
        for variant in ["plain", "depth-reversed", "load-3d", "gemv-of-plain-row"]
    ]
    + [
        (arch, variant)
        for arch in ALL_CHIPS[1:]
        for variant in ["bias", "two-matrices-out", "unit-flag", "unit-flag-cleared", "transposing-load"]
    ]
    + [("dav-2002", "load-3d-by-fractals"), ("dav-3510", "bit-mode")],
)
def test_a_right_product_draws_no_finding(arch, variant, tmp_path):
    run = run_program(PRODUCTS, tmp_path, arch=arch, args=[variant])
    run.assert_clean()
    assert run.stdout.endswith("right\n")


@pytest.mark.parametrize("arch", ALL_CHIPS)
@pytest.mark.parametrize(
    ("variant", "marks", "fix"),
    [
        ("other-order-of-a", ["load", "mmad"], "reads L0A as"),
        ("b-not-transposed", ["load", "mmad"], "set ifTranspose"),
        ("other-order-of-b", ["load", "mmad"], "reads L0B as Zn"),
        ("load-pitch-too-large", ["load", "mmad"], "48 rows"),
        ("tail-as-pitch", ["load", "mmad"], "40 rows"),
        ("gemv-of-fractals", ["load", "mmad"], "set "),
        ("wrong-src-stride", ["mmad", "store"], "srcStride"),
    ],
)
def test_a_wrong_layout_is_reported_with_its_fix(arch, variant, marks, fix, tmp_path):
    run = run_program(PRODUCTS, tmp_path, arch=arch, args=[variant])
    assert run.stdout.endswith("wrong\n")
    assert all(marked(PRODUCTS, mark) & run.lines("layout") for mark in marks)
    assert all(fix in finding["fix"] for finding in run.findings if finding["kind"] == "layout")


@pytest.mark.parametrize(("arch", "severity"), [("dav-2201", "error"), ("dav-3510", "warning")])
def test_a_load_that_does_not_wait_for_a_fill_is_a_race(arch, severity, tmp_path):
    run = run_program(PRODUCTS, tmp_path, arch=arch, args=["fill-fenced-as-load"])
    assert marked(PRODUCTS, "fill") <= run.lines("race")
    assert {finding["severity"] for finding in run.faults} == {severity}


def test_vector_cores_exchange_matrices_through_l1(tmp_path):
    run = run_program(COPIES.with_name("between_cores.asc"), tmp_path, arch="dav-3510")
    run.assert_clean()
    expected = X[:128].reshape(2, 4, 2, 8).transpose(0, 2, 1, 3)[::-1]
    np.testing.assert_array_equal(np.array(run.stdout.split(), float), expected.ravel())


def test_vector_cores_that_send_the_same_bytes_to_l1_draw_only_advice(tmp_path):
    run = run_program(COPIES.with_name("between_cores.asc"), tmp_path, arch="dav-3510", args=["alike"])
    assert [finding["severity"] for finding in run.findings if finding["kind"] == "race"] == ["advice"]
