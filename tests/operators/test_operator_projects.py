import os
import subprocess
import sys
from pathlib import Path

import jumar
import numpy as np
import pytest
from running import ROOT

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def scale_rows():
    return jumar.operator(HERE / "scale")


def test_a_list_arrives_as_a_list_of_tensors():
    tensors = [
        np.arange(6, dtype=np.int32).reshape(2, 3),
        np.array(7, np.int32),
        np.arange(9, dtype=np.int32),
    ]
    out = np.zeros(6, np.int64)
    assert not jumar.operator(HERE / "last_elements")(tensors, summary=out).errors
    assert out.tolist() == [6, 5, 1, 7, 9, 8]


def test_the_prototype_fills_one_output_and_the_kernel_sizes_another():
    x = np.array([3, -1, 0, 7, -5, 2, -2, -9], np.int32)
    result = jumar.operator(HERE / "positives")(x, count=np.zeros(1, np.int32))
    assert not result.errors, result.text
    np.testing.assert_array_equal(result.outputs["kept"], x[x > 0], strict=True)
    assert result.outputs["count"].tolist() == [103]


def test_nothing_is_launched_for_empty_outputs():
    x, nothing = np.ones(8, np.int32), np.zeros(0, np.int32)
    result = jumar.operator(HERE / "positives")(x, kept=nothing, count=nothing)
    assert not result.findings and not result.profile


def test_an_operator_runs_from_its_own_tiling(scale_rows):
    x = np.arange(50 * 32, dtype=np.float16).reshape(50, 32) % 61
    result = scale_rows(np.array([0.5], np.float32), x, factors=[3, -2])
    assert not result.errors
    assert result.profile["blocks"] == 48
    np.testing.assert_array_equal(result.outputs["y"], x * -6 + 0.5, strict=True)


def test_defaults_fill_in_and_a_given_output_is_used(scale_rows):
    x, y = np.ones((2, 8), np.float32), np.zeros((2, 8), np.float32)
    assert scale_rows(x=x, y=y).outputs["y"] is y
    np.testing.assert_array_equal(y, 2 * x)


def test_findings_name_the_tensor_and_allow_for_the_allocator_s_padding(scale_rows):
    # The second row is read as bytes 36..100 of 72, which is past the next multiple of 32.
    faults = [
        one for one in scale_rows(x=np.ones((2, 9), np.float32)).findings if one.kind == "out-of-bounds"
    ]
    assert sorted(((one.severity, one.message) for one in faults), reverse=True) == [
        ("warning", "`DataCopy` reads 28 bytes past the end of `x`, a GM allocation of 72 bytes"),
        ("error", "`DataCopy` writes 28 bytes past the end of `y`, a GM allocation of 72 bytes"),
    ]
    assert all(at["file"].endswith("scale_rows.cpp") for one in faults for at in one.locations)


def test_an_output_that_is_left_unwritten_is_named():
    result = jumar.operator(HERE / "last_elements")(
        [np.ones(3, np.int32)] * 3, summary=np.zeros(11, np.int64)
    )
    assert "`summary` ends with memory that nothing has written: 40 of 88 bytes" in result.text


@pytest.mark.parametrize(
    ("arguments", "kind", "cause"),
    [
        ({}, TypeError, "needs x"),
        ({"x": np.ones(8, np.float32), "scale": 2}, TypeError, "has no scale"),
        ({"x": np.ones(8, np.int8)}, TypeError, "x: DT_INT8"),
        ({"x": np.ones(8, np.float32)}, jumar.Refused, "x has rank 1"),
    ],
)
def test_a_refused_call_names_the_cause(scale_rows, arguments, kind, cause):
    with pytest.raises(kind, match=cause):
        scale_rows(**arguments)


def test_the_plug_in_fails_a_test_that_checks_only_values(tmp_path):
    (tmp_path / "test_tail.py").write_text(f"""
import jumar, numpy, pytest
def call(): jumar.operator({str(HERE / "scale")!r})(x=numpy.ones((1, 9), "float32"))
def test_tail(): call()
@pytest.mark.jumar_allows("out-of-bounds")
def test_allowed(): call()
""")
    command = [sys.executable, "-m", "pytest", "-p", "jumar.pytest_plugin"]
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert "1 failed, 1 passed" in done.stdout
    assert "error[out-of-bounds]" in done.stdout
