"""What a launch returns, and who hears of it."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: str
    message: str
    fix: str
    count: int
    locations: list[Json]
    in_baseline: bool = False

    @property
    def place(self) -> str:
        return "".join(f"{at['file']}:{at['line']}" for at in self.locations[:1] if at.get("line"))

    def __str__(self) -> str:
        return f"{self.place and self.place + ': '}{self.severity}[{self.kind}]: {self.message}"


@dataclass(frozen=True)
class Result:
    findings: list[Finding]
    profile: Json  # the launch's entry under `kernels` in the JSON report
    text: str = field(default="", repr=False, kw_only=True)  # the report as a terminal would show it
    stdout: str = field(default="", repr=False, kw_only=True)
    report: Json = field(default_factory=dict, repr=False, kw_only=True)  # all of it, for Ascend C

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


def findings_of(report: Json) -> list[Finding]:
    return [
        Finding(
            one["kind"],
            one["severity"],
            one["message"],
            one.get("fix", ""),
            one["count"],
            one["locations"],
            one.get("in_baseline", False),
        )
        for one in report.get("findings", [])
    ]


# Each hears of every launch; the pytest plug-in is one.
listeners: list[Callable[[Result], None]] = []


def announce(result: Result) -> None:
    for listener in listeners:
        listener(result)


@contextlib.contextmanager
def listening() -> Iterator[list[Result]]:
    heard: list[Result] = []
    listeners.append(heard.append)
    try:
        yield heard
    finally:
        listeners.remove(heard.append)
