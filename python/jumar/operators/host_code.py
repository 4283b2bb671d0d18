"""An operator's host code as a program. src/runtime/operator/serve.cpp describes its requests."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from jumar import programs
from jumar.errors import BuildError, LaunchError
from jumar.installation import run_command
from jumar.results import Json
from jumar.workers import Worker

# With no debug information, findings do not cite it as a caller.
MAIN = """#include "register/op_def_registry.h"
__attribute__((nodebug)) int main(int argc, char** argv) { return jumar::operators::serve(argc, argv); }
"""


def host_objects(groups: Iterable[Json], flags: Sequence[str] = ()) -> dict[str, Path]:
    """Compiles the groups of a project's record, as plain C++. Each source's object lies in the cache."""
    objects: dict[str, Path] = {}
    for group in groups:
        words = [f"-I{folder}" for folder in group["include"]] + [f"-D{one}" for one in group["defines"]]
        done = run_command("cc", "--host-objects", *flags, *words, *group["sources"])
        if done.returncode != 0:
            raise BuildError(done.stderr, done.returncode)
        objects.update(zip(map(str, group["sources"]), map(Path, done.stdout.splitlines()), strict=True))
    return objects


class HostCode:
    def __init__(self, folder: Path, groups: Sequence[Json], settings: programs.Settings) -> None:
        main = {"sources": [programs.generated_source(MAIN, ".cpp")], "include": [], "defines": []}
        self.objects = host_objects(groups, replace(settings, arch=None, soc=None).build_flags())
        built = programs.describe([*self.objects.values(), *host_objects([main]).values()], settings.flags())
        if built.description is None:
            raise LaunchError(f"the host code in {folder} failed:\n{built.messages}")
        self.description = built.description
        self.worker = Worker(built.description)
