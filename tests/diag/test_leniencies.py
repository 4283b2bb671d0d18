"""The manual repeats the table of softened rules."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
TEXT = r'((?:"[^"]*"\s*)+)'


def joined(literals):
    return "".join(re.findall(r'"([^"]*)"', literals))


def test_the_manual_lists_each_rule_with_its_severity_and_evidence():
    source = (ROOT / "src/diag/leniencies.cpp").read_text()
    rows = [
        f"| {joined(breach)} | {severity.lower()} | {joined(evidence)} |"
        for severity, breach, evidence in re.findall(rf"\{{\w+,\s*(\w+),\s*{TEXT},\s*{TEXT}\}}", source)
    ]
    table = (
        (ROOT / "docs/checks.md").read_text().split("| Breach | Severity | Evidence |\n|---|---|---|\n")[1]
    )
    assert rows == table.split("\n\n")[0].splitlines()
