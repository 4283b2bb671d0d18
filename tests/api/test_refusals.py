"""An option that cannot take effect fails by name."""

from pathlib import Path

from running import run_program


def test_each_refused_option_is_named(tmp_path):
    run = run_program(Path(__file__).parent / "refusals.asc", tmp_path, arch="dav-3510")
    messages = "\n".join(finding["message"] for finding in run.faults)
    for words in ("splitMeanCnt", "a table of ReLU slopes"):
        assert words in messages, run.stderr
