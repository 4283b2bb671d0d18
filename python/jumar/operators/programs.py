"""Builds and runs generated programs with the `jumar` command."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from jumar.errors import BuildError, JumarError
from jumar.installation import run_command

PathLike = str | os.PathLike[str]
BUILD_FAILED = 2


@cache
def generated_folder() -> Path:
    facts = run_command("doctor", "--json")
    if not facts.stdout:
        raise JumarError(facts.stderr)
    folder = Path(json.loads(facts.stdout)["cache"]) / "generated"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def generated_source(text: str, suffix: str) -> Path:
    """A file whose name follows from its text, so that the driver's cache knows it again."""
    path = generated_folder() / (hashlib.sha256(text.encode()).hexdigest()[:20] + suffix)
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False, encoding="utf-8") as draft:
            draft.write(text)
        os.replace(draft.name, path)
    return path


def include_line(path: Path) -> str:
    if any(letter in str(path) for letter in '"\n'):
        raise JumarError(f"a source's path cannot hold a quote or a line break: {str(path)!r}")
    return f'#include "{path}"'


@dataclass
class Settings:
    arch: str | None = None
    soc: str | None = None
    include: Iterable[PathLike] = ()
    defines: Mapping[str, object] = field(default_factory=dict)
    options: Sequence[str] = ()
    profile: bool = False

    def __post_init__(self) -> None:
        self.include = [Path(folder).resolve() for folder in self.include]

    def build_flags(self) -> list[str]:
        flags = [f"--{name}={value}" for name, value in (("arch", self.arch), ("soc", self.soc)) if value]
        flags += [word for folder in self.include for word in ("-I", str(folder))]
        return flags + [word for name, value in self.defines.items() for word in ("-D", f"{name}={value}")]


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    report: dict[str, Any]


def run(command: str, sources: Iterable[Path], flags: list[str], folder: Path, *arguments: Path) -> Run:
    report = folder / "report.json"
    done = run_command(command, *sources, *flags, "--report", report, "--", *arguments)
    if done.returncode == BUILD_FAILED:
        raise BuildError(done.stderr)
    contents = json.loads(report.read_text(encoding="utf-8")) if report.exists() else {}
    return Run(done.returncode, done.stdout, done.stderr, contents)
