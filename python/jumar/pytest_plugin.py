"""Fails a test whose kernels draw an error. Enable it with `pytest -p jumar.pytest_plugin`."""

from collections.abc import Generator

import pytest

from jumar import runtime
from jumar.results import Finding, Result, listening

HEARD = pytest.StashKey[list[Result]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--jumar-werror", action="store_true", help="fail a test on Jumar's warnings too")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "jumar_allows(*kinds): findings of these kinds do not fail the test")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    """Launches that a test's fixtures make count too."""
    with listening() as item.stash[HEARD]:
        try:
            return (yield)
        finally:
            item.stash[HEARD].clear()


def ended_early(result: Result, found: Finding) -> bool:
    """This warning is all that is left of an accepted error that ended the launch."""
    return found.kind == "unchecked" and not result.profile.get("completed", True)


def objections_to(item: pytest.Item) -> list[str]:
    runtime.announce_findings()
    allowed = {kind for marker in item.iter_markers("jumar_allows") for kind in marker.args}
    failing = ("error", "warning") if item.config.getoption("--jumar-werror") else ("error",)
    return [
        str(found)
        for result in item.stash[HEARD]
        for found in result.findings
        if (found.severity in failing or ended_early(result, found))
        and found.kind not in allowed
        and not found.in_baseline
    ]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    try:
        yield
    finally:
        objections = objections_to(item)
        # Also when the test's own assertion failed, since a finding usually says why.
        item.add_report_section("call", "jumar", "\n".join(objections))
    if objections:
        pytest.fail("\n".join(objections), pytrace=False)
