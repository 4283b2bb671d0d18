"""The four rewrites, from Python. tests/compiler has their refusals in the IR."""

import runpy

import numpy as np
import pytest
import triton
import triton.language as tl
from jumar import runtime
from jumar.tile import launching
from running import ROOT

PATTERNS = runpy.run_path(str(ROOT / "examples/triton/rewrites.py"))["PATTERNS"]


@pytest.mark.parametrize("name", PATTERNS)
def test_a_kernel_before_its_rewrite_is_as_fast_as_after(name, said):
    with runtime.profiling():
        for launch in PATTERNS[name]:
            launch()
    report = runtime.take_report()
    said.add(report)
    before, after = (launch["time_us"] for launch in report["kernels"])
    assert before <= 1.05 * after
    assert said.about(name) and all(applied for applied, _ in said.about(name))
    assert not said.take("scalar-loop")


@triton.jit
def wrapped_sum(x, out, n, BLOCK: tl.constexpr):
    tl.store(out, tl.sum(tl.load(x + tl.arange(0, BLOCK) % n)))


def test_a_refused_modulo_still_wraps(said):
    x, out = np.arange(5, dtype="f4"), np.zeros(1, "f4")
    wrapped_sum[(1,)](x, out, 5, 16)
    assert out == np.resize(x, 16).sum()
    line = wrapped_sum.fn.__code__.co_firstlineno + 2
    assert said.about("modulo-to-mask") == [(False, f"wrapped lanes reach a reduction on line {line}")]


@triton.jit(do_not_specialize=["stride"])
def shift(x, out, n, stride):
    at = tl.arange(0, 16)
    tl.store(out + at, tl.load(x + at * stride, at < n), at < n)


def test_variants_follow_values_and_aliases_up_to_a_limit(said, monkeypatch):
    monkeypatch.setattr(launching, "MOST_VARIANTS", 1)
    for n in (3, 3, 5, 7):
        x, out = np.arange(32, dtype="f4"), np.zeros(16, "f4")
        shift[(1,)](x, out, n, 2)
        assert np.array_equal(out, x[::2] * (np.arange(16) < n))
    shift[(1,)](x, x[1:], 9, 2)
    assert np.array_equal(x[1:10], np.arange(0, 18, 2))
    notes = said.about("specialize-argument")
    assert [reason for applied, reason in notes if applied] == [
        "compiled for `n` = 3, which the launcher checks"
    ]
    assert [reason.partition(":")[0] for applied, reason in notes if not applied] == [
        "`stride`",
        *2 * ["`n`, `stride`"],
    ]
