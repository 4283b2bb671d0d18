"""An operator's host code as a program. src/runtime/operator/serve.cpp describes its requests."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from jumar import programs
from jumar.errors import LaunchError, Refused
from jumar.results import Json

MAIN = """#include "register/op_def_registry.h"
int main(int argc, char** argv) { return jumar::operators::serve(argc, argv); }
"""


class HostCode:
    def __init__(self, folder: Path, sources: Iterable[Path], settings: programs.Settings) -> None:
        self._origin = folder
        self._chip = settings.chip_flags()
        main = programs.generated_source(MAIN, ".cpp")
        self.description = self._run([*sources, main], settings.build_flags(), {})
        self._program = programs.own_copy(self.description["program"], self)

    def ask(self, request: Json) -> Json:
        return self._run([self._program], self._chip, request)

    def _run(self, files: Iterable[Path], flags: Sequence[str], request: Json) -> Json:
        answer = programs.ask(files, flags, request)
        if answer.reply is None or answer.status != 0:
            said = (answer.stdout + answer.stderr).splitlines()
            cause = "\n".join(line for line in said if not line.startswith("jumar: no errors"))
            refused = answer.status == 1 and "refused the call" in answer.stderr
            raise (Refused if refused else LaunchError)(f"the host code in {self._origin} failed:\n{cause}")
        return answer.reply
