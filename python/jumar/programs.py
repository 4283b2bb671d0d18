"""Builds and runs generated programs with the `jumar` command."""

import hashlib
import json
import os
import shlex
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from jumar.errors import BuildError, JumarError
from jumar.installation import new_folder, run_command, temporary_folder
from jumar.results import Json

PathLike = str | os.PathLike[str]
BUILD_FAILED = 2
MAY_LAUNCH_NOTHING = "--may-launch-nothing"  # for a run whose caller sees to that


def error_in(messages: str) -> JumarError:
    """For what the `jumar` command printed when it failed."""
    return JumarError(messages.removeprefix("jumar: ").rstrip())


def set_up(*options: str) -> Json:
    """What `jumar doctor` says."""
    done = run_command("doctor", "--json", *options)
    if not done.stdout:
        raise error_in(done.stderr)
    facts: Json = json.loads(done.stdout)
    return facts


known_set_up = cache(set_up)  # for the facts that last


@cache
def cache_folder(name: str) -> Path:
    folder = Path(known_set_up()["cache"], name)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def write_whole(path: Path, contents: bytes) -> None:
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        draft.write(contents)
    os.replace(draft.name, path)


def generated_source(text: str, suffix: str) -> Path:
    """A file whose name follows from its text, so that the driver's cache knows it again."""
    path = cache_folder("generated") / (hashlib.sha256(text.encode()).hexdigest()[:20] + suffix)
    if not path.exists():
        write_whole(path, text.encode())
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

    def chip_flags(self) -> list[str]:
        return [f"--{name}={value}" for name, value in (("arch", self.arch), ("soc", self.soc)) if value]

    def build_flags(self) -> list[str]:
        flags = self.chip_flags() + [word for folder in self.include for word in ("-I", str(folder))]
        return flags + [word for name, value in self.defines.items() for word in ("-D", f"{name}={value}")]

    def flags(self) -> list[str]:
        return [*self.build_flags(), *(["--profile"] if self.profile else []), *self.options]


@dataclass
class Built:
    description: Json | None  # none if it did not build, or died
    report: Json
    messages: str


def describe(sources: Iterable[Path], flags: Sequence[str]) -> Built:
    """Builds a worker, and lets it describe itself."""
    with temporary_folder() as folder:
        description, report = folder / "description.json", folder / "report.json"
        done = run_command("run", *sources, *flags, MAY_LAUNCH_NOTHING, "--report", report, "--", description)
        if done.returncode == BUILD_FAILED and not report.exists():
            raise BuildError(done.stderr)
        return Built(
            read(description) if done.returncode == 0 else None, read(report) or {}, done.stdout + done.stderr
        )


def own_copy(program: str, owner: object) -> Path:
    """The cache may drop a program at any time. This copy lasts as long as its owner."""
    folder, maker = new_folder(), os.getpid()
    weakref.finalize(owner, lambda: os.getpid() == maker and shutil.rmtree(folder, ignore_errors=True))
    return Path(shutil.copy(program, folder))


def apart_from_the_run() -> dict[str, str]:
    """An environment for a command whose findings an enclosing `jumar run` is not to count."""
    return {name: value for name, value in os.environ.items() if name != "JUMAR_REPORT_DIR"}


def with_options(options: Sequence[str]) -> dict[str, str]:
    """An environment in which these follow the options of an enclosing `jumar run`."""
    return {**os.environ, "JUMAR_OPTIONS": f"{os.environ.get('JUMAR_OPTIONS', '')} {shlex.join(options)}"}


def judge(parts: Sequence[Json], flags: Sequence[str] = (), cwd: str | None = None) -> tuple[Json, str]:
    """One report of these, with the user's suppressions applied, and its text."""
    if not parts:
        return {}, ""
    with temporary_folder() as folder:
        whole, *files = (folder / f"{number}.json" for number in range(len(parts) + 1))
        for file, part in zip(files, parts, strict=True):
            file.write_text(json.dumps(part), encoding="utf-8")
        done = run_command("report", *files, *flags, "--report", whole, cwd=cwd, env=apart_from_the_run())
        if (report := read(whole)) is None:
            raise error_in(done.stderr)
        return report, done.stderr


def read(file: Path) -> Json | None:
    return json.loads(file.read_bytes() or "null") if file.exists() else None
