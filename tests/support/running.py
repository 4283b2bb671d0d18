"""Runs the built `jumar` command on programs, as a user would."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("JUMAR_BUILD", ROOT / "build"))
JUMAR = BUILD / "bin" / "jumar"
SUPPORT = ROOT / "tests" / "support"
SANITIZED = (BUILD / "sanitizer-runtime.so").exists()
UNDER_TSAN = "tsan" in (BUILD / "sanitizer-runtime.so").resolve().name


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    report: dict

    @property
    def findings(self):
        return self.report.get("findings", [])

    @property
    def faults(self):
        """The errors and warnings. A test of the host alone launches nothing, and is rightly told so."""
        return [
            one for one in self.findings if one["severity"] != "advice" and one.get("rule") != "no launch"
        ]

    def lines(self, kind):
        """Every line that a finding of this kind points at."""
        return {at["line"] for found in self.findings if found["kind"] == kind for at in found["locations"]}

    def assert_clean(self):
        assert self.status == 0 and not self.faults, self.stdout + self.stderr


def jumar(*arguments, cwd=None, env=None):
    command = [str(JUMAR), *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env={**os.environ, **(env or {})}, capture_output=True, text=True, check=False
    )


def run_program(source, folder, *options, arch="dav-2201", args=(), command="run"):
    """Builds and runs `source` in `folder`, with tests/support on the include path."""
    report = Path(folder) / "report.json"
    report.unlink(missing_ok=True)
    done = jumar(
        command, source, "--arch", arch, "-I", SUPPORT, "--report", report, *options, "--", *args, cwd=folder
    )
    return Run(
        done.returncode, done.stdout, done.stderr, json.loads(report.read_text()) if report.exists() else {}
    )
