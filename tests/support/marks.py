"""A test program marks the lines of each fault with a comment that names it."""

import re
from pathlib import Path


def marked_lines(source, name):
    lines = Path(source).read_text().splitlines()
    return {number for number, line in enumerate(lines, 1) if line.endswith(f"// {name}")}


def assert_only_fault(run, source, name, kind, severity):
    """The run has faults of just this kind and severity, and they point at every marked line."""
    assert {(found["kind"], found["severity"]) for found in run.faults} == {(kind, severity)}, run.stderr
    assert marked_lines(source, name) and marked_lines(source, name) <= run.lines(kind), run.stderr


def assert_findings_as_marked(run, source):
    """Just the lines that end in `// error KIND` or `// warning KIND` draw a finding, and it is that one."""
    marked = {
        (number, *mark.groups())
        for number, line in enumerate(Path(source).read_text().splitlines(), 1)
        if (mark := re.search(r"// (error|warning) (\S+)$", line))
    }
    found = {
        (at["line"], finding["severity"], finding["kind"])
        for finding in run.faults
        for at in finding["locations"]
        if at["file"].endswith(Path(source).name)
    }
    assert found == marked, f"{found ^ marked}\n{run.stderr}"


def assert_findings_by_chip(run, source, chip):
    """Just the lines that end in `// CHIPS KIND SEVERITY` with this chip draw a fault, or such advice."""
    marks = [re.search(r"// ([\d ]+) (\S+) (\w+)$", line) for line in Path(source).read_text().splitlines()]
    expected = {(line, *mark.group(2, 3)) for line, mark in enumerate(marks, 1) if mark and chip in mark[1]}
    advised = {kind for _, kind, severity in expected if severity == "advice"}
    judged = run.faults + [one for one in run.findings if one["kind"] in advised]
    found = {(one["locations"][0]["line"], one["kind"], one["severity"]) for one in judged}
    assert found == expected, f"{found ^ expected}\n{run.stderr}"
