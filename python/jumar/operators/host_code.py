"""An operator's host code as a program. src/runtime/operator/serve.cpp describes its requests."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from jumar import programs
from jumar.errors import BuildError, LaunchError, Refused
from jumar.installation import run_command
from jumar.results import Json
from jumar.workers import Worker

MAIN = """#include "register/op_def_registry.h"
int main(int argc, char** argv) { return jumar::operators::serve(argc, argv); }
"""


def host_objects(groups: Iterable[Json], flags: Sequence[str] = ()) -> list[Path]:
    """Compiles the groups of a project's record, as plain C++. The objects lie in the cache."""
    objects: list[Path] = []
    for group in groups:
        words = [f"-I{folder}" for folder in group["include"]] + [f"-D{one}" for one in group["defines"]]
        done = run_command("cc", "--host-objects", *flags, *words, *group["sources"])
        if done.returncode != 0:
            raise BuildError(done.stderr)
        objects += map(Path, done.stdout.splitlines())
    return objects


class HostCode:
    def __init__(self, folder: Path, groups: Sequence[Json], settings: programs.Settings) -> None:
        self._origin = folder
        main = {"sources": [programs.generated_source(MAIN, ".cpp")], "include": [], "defines": []}
        objects = host_objects([*groups, main], replace(settings, arch=None, soc=None).build_flags())
        built = programs.describe(objects, settings.chip_flags())
        if built.description is None:
            raise LaunchError(f"the host code in {folder} failed:\n{built.messages}")
        self.description = built.description
        self._worker = Worker(built.description)

    def ask(self, request: Json, shared: bytes) -> Json:
        with self._worker.serving(len(shared)) as process:
            if shared:
                process.memory[: len(shared)] = shared
            answer = process.ask(request)
        reply = answer.reply or {"error": ""}
        if "error" in reply or reply["status"] != 0:
            cause = answer.stdout + answer.stderr + reply.get("error", "")
            raise (Refused if "refused" in reply else LaunchError)(
                f"the host code in {self._origin} failed:\n{cause}"
            )
        return reply
