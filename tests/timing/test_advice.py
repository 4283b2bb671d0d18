"""Each kind of advice is applied, by running its example's fixed form, and must gain what it promised."""

import pytest
from fault_examples import run_example

KINDS = [
    "bank-conflict",
    "broad-barrier",
    "idle-cores",
    "redundant-fence",
    "scalar-loop",
    "short-burst",
    "single-buffer",
    "sync-iterate",
]


def time_of(run):
    return sum(kernel["time_us"] for kernel in run.report["kernels"])


@pytest.mark.parametrize("kind", KINDS)
def test_the_gain_is_what_was_promised(tmp_path, kind):
    before = run_example(kind, True, tmp_path)
    promised = max(found["gain_us"] for found in before.findings if found["kind"] == kind)
    gained = time_of(before) - time_of(run_example(kind, False, tmp_path))
    assert promised > 0
    assert gained == pytest.approx(promised, rel=0.2)


def test_advice_is_ranked_by_gain(tmp_path):
    gains = [found["gain_us"] for found in run_example("single-buffer", True, tmp_path).findings]
    assert len(gains) > 1 and gains == sorted(gains, reverse=True)


def test_a_plain_run_gives_no_times(tmp_path):
    run = run_example("bank-conflict", True, tmp_path, command="run")
    assert not run.lines("bank-conflict") and "time_us" not in run.report["kernels"][0]
