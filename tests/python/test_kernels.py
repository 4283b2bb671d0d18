"""`jumar.kernel`, which launches Ascend C from Python."""

import io
import struct
from pathlib import Path

import jumar
import numpy as np
import pytest
from jumar import installation

SOURCE = Path(__file__).with_name("scale.asc")
SHIFT = struct.pack("if", 0, 0.5)


def test_a_kernel_writes_in_place_and_refuses_wrong_arguments():
    scale = jumar.kernel(SOURCE, "scale<half>", arch="dav-3510")
    x, out = np.arange(256, dtype="f2"), np.zeros(512, "f2")
    result = scale[4](x, out[256:], 2.0, SHIFT, 64)
    assert np.array_equal(out, np.concatenate([0 * x, 2 * x + 0.5]))
    assert not result.errors and result.profile["blocks"] == 4 and result.profile["time_us"] > 0

    for arguments, message in [
        ((x, out), "takes 5 arguments, not 2"),
        (([1], out, 2.0, SHIFT, 64), "argument 1 .* a pointer takes"),
        ((x, out, 2.0, b"", 64), "argument 4 .* the parameter has 8"),
        ((x, out, 2.0, SHIFT, 65536), "argument 5 .* too big"),
    ]:
        with pytest.raises(TypeError, match=message):
            scale[4](*arguments)
    with pytest.raises(TypeError, match="number of blocks first"):
        scale(x, out, 2.0, SHIFT, 64)
    with pytest.raises(TypeError, match=r"whole number of blocks, not on \(4,\)"):
        scale[(4,)]
    assert [error.kind for error in scale[5](x, out, 2.0, SHIFT, 64).errors] == ["out-of-bounds"]


def test_findings_come_back_with_their_lines():
    scale = jumar.kernel(SOURCE, "scale<float>", arch="dav-2201", defines={"FORGET_FENCE": 1})
    errors = scale[1](np.ones(64, "f4"), np.zeros(64, "f4"), 2.0, SHIFT, 64).errors
    assert {error.kind for error in errors} == {"race"}
    lines = SOURCE.read_text().splitlines()
    assert {lines[at["line"] - 1].split("(")[0].strip() for at in errors[0].locations} == {"DataCopy", "Muls"}


def test_a_chip_may_be_named_without_its_brand():
    scale = jumar.kernel(SOURCE, "scale<float>", arch="910b3")
    assert "Ascend910B3" in scale[1](np.ones(64, "f4"), np.zeros(64, "f4"), 2.0, SHIFT, 64).text


def test_a_kernel_that_cannot_be_built_says_why():
    with pytest.raises(jumar.BuildError, match="undeclared identifier 'missing'"):
        jumar.kernel(SOURCE, "missing")
    with pytest.raises(jumar.JumarError, match="no such file"):
        jumar.kernel(SOURCE.with_name("missing.asc"), "scale")
    with pytest.raises(jumar.JumarError, match="dav-9999"):
        jumar.kernel(SOURCE, "scale<float>", arch="dav-9999")


def test_torch_tensors_are_written_in_place():
    torch = pytest.importorskip("torch")
    scale = jumar.kernel(SOURCE, "scale<half>", arch="dav-3510")
    x, out = torch.arange(128, dtype=torch.half), torch.zeros(2, 128, dtype=torch.half)
    assert not scale[2](x, out[1], 2.0, SHIFT, 64).errors
    assert torch.equal(out, torch.stack([0 * x, 2 * x + 0.5]))


def test_an_output_marked_undefined_must_be_written():
    scale = jumar.kernel(SOURCE, "scale<half>", arch="dav-3510")
    x, out = np.ones(192, "f2"), np.zeros(192, "f2")
    kinds = [[f.kind for f in scale[n](x, jumar.undefined(out), 2.0, SHIFT, 64).findings] for n in (2, 3)]
    assert ["uninitialized" in found for found in kinds] == [True, False]
    assert np.all(out == 2.5)


def test_no_fault_of_a_kernel_ends_the_interpreter(capsys):
    fatal = jumar.kernel(SOURCE.with_name("fatal.asc"), "fatal", options=["--step-budget=5000000"])
    out = np.zeros(16, "i4")
    for fault, words in enumerate(
        ["null pointer", "never set", "does not end", "overflows its stack"], start=1
    ):
        result = fatal[1](out, fault)
        assert not result.profile["completed"] and any(words in error.message for error in result.errors)
    for fault, words in (5, "Abort"), (6, "ended early"):
        with pytest.raises(jumar.LaunchError, match=words):
            fatal[1](out, fault)
    assert not out.any()
    assert fatal[1](out, 0).profile["completed"] and out[0] == 7
    assert "still here" in capsys.readouterr().out


def test_a_worker_lasts_until_it_dies_and_is_then_replaced(tmp_path):
    source = tmp_path / "mortal.asc"
    source.write_text(
        "#include <csignal>\n#include <unistd.h>\n"
        "__global__ __vector__ void who(__gm__ int32_t* out, bool dies) {\n"
        "  *out = getpid();\n"
        "  if (dies) std::raise(SIGKILL);\n"
        "}\n"
    )
    who, (first, second, third) = jumar.kernel(source, "who")[1], [np.zeros(1, "i4") for _ in range(3)]
    who(first, False), who(second, False)
    with pytest.raises(jumar.LaunchError, match="`who` ended early.*\n.*Killed"):
        who(third, True)
    assert third == 0
    who(third, False)
    assert first == second != third


def test_only_the_middle_of_endless_output_is_left_out(monkeypatch):
    monkeypatch.setattr(installation, "OUTPUT_PIECE", 2)
    assert installation.read_output(io.BytesIO(b"abcdef")) == "abcdef"
    assert installation.read_output(io.BytesIO(b"abcdefghi")).split("\n") == [
        "ab",
        "[jumar: 3 bytes of output are left out here]",
        "fghi",
    ]


def faults_of(result):
    return [(found.kind, found.severity) for found in result.findings if found.severity != "advice"]


def test_what_a_kernel_cannot_know_of_its_arrays_is_a_finding():
    scale = jumar.kernel(SOURCE, "scale<float>", arch="dav-2201")[1]
    x, rows = np.ones(128, "f4"), np.zeros((3, 64), "f4")
    assert faults_of(scale(np.ones(64), rows[0], 2.0, SHIFT, 64)) == [("bad-parameter", "warning")]
    wrong_type = scale(x, np.ones(64), 2.0, SHIFT, 64)
    assert faults_of(wrong_type) == [("bad-parameter", "error")]
    assert "test_kernels.py" in wrong_type.errors[0].place and "float64" in wrong_type.errors[0].message
    assert not faults_of(scale(x, rows[0].view("u1"), 2.0, SHIFT, 64))

    assert faults_of(scale(x[::2], rows[0], 2.0, SHIFT, 64)) == [("layout", "warning")]
    assert faults_of(scale(x[:64].reshape(8, 8).T, rows[0].reshape(8, 8), 2.0, SHIFT, 64)) == [
        ("layout", "warning")
    ]
    assert not faults_of(scale(x[:64].reshape(8, 8).T, rows[0].reshape(8, 8).T, 2.0, SHIFT, 64))
    assert not faults_of(scale(x.reshape(2, 64)[:, :8], rows[0], 2.0, SHIFT, 64))

    overrun = scale(x, rows[1, :56], 2.0, SHIFT, 64)
    assert (
        faults_of(overrun) == [("out-of-bounds", "error")] and "bytes 480..512" in overrun.errors[0].message
    )
    assert faults_of(scale(x, rows[1, :56], 2.0, SHIFT, 64)) == [("out-of-bounds", "warning")]
