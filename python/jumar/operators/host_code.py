"""An operator's host code as a program. src/runtime/operator/serve.cpp describes its requests."""

from collections.abc import Iterable
from pathlib import Path

from jumar import programs
from jumar.errors import LaunchError, Refused
from jumar.results import Json
from jumar.workers import Worker

MAIN = """#include "register/op_def_registry.h"
int main(int argc, char** argv) { return jumar::operators::serve(argc, argv); }
"""


class HostCode:
    def __init__(self, folder: Path, sources: Iterable[Path], settings: programs.Settings) -> None:
        self._origin = folder
        main = programs.generated_source(MAIN, ".cpp")
        built = programs.describe([*sources, main], settings.build_flags())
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
