"""What a baseline goes on accepting, and the files that an earlier release stored."""

import json
import shutil
from pathlib import Path

import pytest
from report_parts import finding, finish
from running import jumar

STORED = Path(__file__).with_name("stored")
SOURCE = "void f() {\n  Load(a);\n  Store(a);\n}\nvoid k() {\n  Call(f);\n  Other();\n}\n"


def race(source, *lines, caller=None, **more):
    found = finding(source, lines[0], **more)
    callers = [{"file": str(source), "line": caller}] if caller else []
    return found | {"locations": [{"file": str(source), "line": n, "called_from": callers} for n in lines]}


@pytest.fixture
def source(tmp_path):
    (tmp_path / "k.asc").write_text(SOURCE)
    return tmp_path / "k.asc"


def accepted(folder, old, new):
    finish(folder, old)
    (folder / "report.json").rename(folder / "old.json")
    return [
        found.get("in_baseline", False) for found in finish(folder, new, "--baseline", "old.json").findings
    ]


@pytest.mark.parametrize("severity", ["advice", "warning"])
def test_a_new_severity_and_message(tmp_path, source, severity):
    old = race(source, 3, 2, severity=severity)
    new = race(source, 3, 2, message="in other words", rule="another")
    assert accepted(tmp_path, [old], [new]) == [True]
    assert accepted(tmp_path, [old], [new, old]) == [True, True]


@pytest.mark.parametrize("lines", [[6], [6, 6]])
def test_a_finding_that_moves_into_the_function_that_was_called(tmp_path, source, lines):
    inside = [race(source, 2, 3, caller=6), race(source, 3, 3, caller=6), race(source, 3, 2, caller=7)]
    assert accepted(tmp_path, [race(source, *lines, severity="warning")], inside) == [True, False, True]


def test_other_findings_on_the_same_lines_are_new(tmp_path, source):
    old = [race(source, 3, 2)]
    assert accepted(tmp_path, old, [race(source, 3, 7)]) == [False]
    assert accepted(tmp_path, old, [race(source, 3, 2, kind="overlap")]) == [False]
    assert accepted(tmp_path, old, [race(source, 2, 3), race(source, 3, 2)]) == [False, True]


def test_findings_without_lines_go_by_their_rule(tmp_path, source):
    one, other = (finding(source, 0, rule=rule) | {"locations": []} for rule in "ab")
    assert accepted(tmp_path, [one], [other]) == [False]
    assert accepted(tmp_path, [one], [one]) == [True]


@pytest.mark.parametrize("release", sorted(STORED.iterdir()), ids=lambda path: path.name)
def test_stored_files_open_whole(tmp_path, release):
    folder = shutil.copytree(release, tmp_path / "project")
    jumar("report", "report.json", "--report", "again.json", cwd=folder)
    old, new = (json.loads((folder / name).read_text()) for name in ("report.json", "again.json"))
    for key in ("findings", "suppressed"):
        gists = [
            [(f["kind"], f["message"], f["count"], f["locations"][:1]) for f in one[key]]
            for one in (old, new)
        ]
        assert gists[0] == gists[1]
    assert new["kernels"] == old["kernels"]
    (source,) = folder.glob("*.asc")
    assert jumar("run", source.name, cwd=folder).returncode == 66
    done = jumar("run", source.name, "--baseline", "report.json", cwd=folder)
    for kind in {found["kind"] for found in old["findings"]}:
        assert f"[{kind}]" not in done.stderr and "in the baseline" in done.stderr, done.stderr
