"""What became of one case."""

from dataclasses import dataclass, field
from typing import NamedTuple

from jumar.results import Json, findings_of

Line = tuple[str, int]


class Problem(NamedTuple):
    """An error or a warning; or, with the kind "failure", an exception or a bad exit status."""

    kind: str
    place: str
    message: str

    @property
    def cause(self) -> tuple[str, str]:
        """The same for all cases that meet one fault."""
        return self.kind, self.place


@dataclass
class Outcome:
    problems: list[Problem] = field(default_factory=list)
    refusal: str = ""  # why the target would not take this case
    text: str = ""  # all that the run said, if it went wrong
    times_us: list[tuple[str, float | None]] = field(default_factory=list)  # of each launch, by kernel
    ran: list[Line] = field(default_factory=list)
    never_ran: list[Line] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # the sources that it is known to depend on
    checked: bool = True

    @staticmethod
    def of(report: Json, text: str, failure: Problem | None = None, refusal: str = "") -> "Outcome":
        # A sweep with the checks off says so once, and not for each case.
        findings = [one for one in report.get("findings", []) if one.get("rule") != "checks off"]
        problems = [
            Problem(found.kind, found.place, str(found))
            for found in findings_of({"findings": findings})
            if found.severity != "advice" and not found.in_baseline
        ]
        problems += [failure] if failure else []
        launches = report.get("kernels", [])
        ran, never_ran = (
            [(at["file"], at["line"]) for at in report.get(key, [])] for key in ("ran", "never_ran")
        )
        profiled = (at.get("file") for one in launches for at in one.get("profile", {}).get("lines", []))
        return Outcome(
            problems,
            "" if problems else refusal,
            text if problems or refusal else "",
            [(one["name"], one.get("time_us") if one["completed"] else None) for one in launches],
            ran,
            never_ran,
            sorted({*(file for file, _ in ran + never_ran), *filter(None, profiled)}),
            all(one.get("checked", True) for one in launches),
        )

    @staticmethod
    def from_json(stored: Json) -> "Outcome":
        rows: Json = {key: list(map(tuple, stored[key])) for key in ("times_us", "ran", "never_ran")}
        rows["problems"] = [Problem(*one) for one in stored["problems"]]
        return Outcome(**stored | rows)


def first_error(messages: str) -> str:
    """Of a compiler's or a tiling's messages, the line that best says what went wrong."""
    lines = [line.strip() for line in messages.splitlines() if line.strip()] or ["no message"]
    return next((line for line in lines if "error" in line.lower() and "no errors" not in line), lines[0])
