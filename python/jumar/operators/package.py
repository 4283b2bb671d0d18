"""`jumar package`: the aclnn library of operators whose pair is generated from the prototype."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from jumar import installation, programs
from jumar.errors import BuildError, JumarError
from jumar.operators import build_files
from jumar.operators.host_code import host_objects
from jumar.operators.operator import Operator, operator
from jumar.operators.project import Project, snake_case
from jumar.results import Json

NAME = "operators"
UNSUPPORTED = 69
# The targets to which some libraries add a prototype, in place of saying ACLNNTYPE.
PROTOTYPE_TARGETS = {"op_host_aclnnExc": "aclnn_exclude", "op_host_aclnnInner": "aclnn_inner"}


def written_by_hand(project: Project, name: str) -> str | None:
    """The place that keeps the operator from getting a generated pair, if there is one."""
    for call in project.calls[project.folder]:
        kinds = dict(zip(call.after("OPTYPE"), call.after("ACLNNTYPE"), strict=False))
        if (
            call.command in build_files.HOST_CALLS
            and kinds.get(snake_case(name), next(iter(kinds.values()), "aclnn")) != "aclnn"
        ):
            return call.place
        if call.command == "target_sources" and call.words[0] in PROTOTYPE_TARGETS and len(call.words) > 2:
            return call.place
    return None


def run(*command: str | Path) -> None:
    done = subprocess.run(
        command, capture_output=True, errors="replace", check=False, env=programs.apart_from_the_run()
    )
    if done.returncode != 0:
        raise BuildError(done.stdout + done.stderr)


def write_package(operators: Sequence[Operator], output: Path) -> None:
    """The kernels stay where they are, and are built when they are called."""
    jumar = installation.prefix() / "bin/jumar"
    own = installation.prefix() / "lib/jumar/cmake/operators"
    # Operators share some files, each of which must be linked once.
    objects = list({source: one for each in operators for source, one in each.host.objects.items()}.values())
    contents: Json = {"chips": [operators[0].chip.soc], "kernels": {}}
    for each in operators:
        contents["kernels"] |= each.contents["kernels"]

    def compiled(*sources: Path) -> list[Path]:
        return list(host_objects([{"sources": sources, "include": [], "defines": []}]).values())

    with installation.temporary_folder() as folder:
        (folder / "record.json").write_text(json.dumps(contents))
        run(jumar, "cc", *objects, *compiled(own / "main.cpp"), "-Wl,--gc-sections", "-o", folder / "tool")
        run(folder / "tool", "interface", NAME, folder)
        run(folder / "tool", "contents", NAME, folder / "contents.cpp", folder / "record.json")
        library = output / "op_api/lib/libcust_opapi.so"
        library.parent.mkdir(parents=True, exist_ok=True)
        flags = ["-shared", "-fPIC", "-Wl,--gc-sections", f"-Wl,--version-script={own / 'private.map'}"]
        run(
            jumar, "cc", *flags, *objects, *folder.glob("aclnn_*.cpp"), folder / "contents.cpp", "-o", library
        )
        for headers in output / "op_api/include", output / "op_api/include/aclnnop":
            headers.mkdir(exist_ok=True)
            for header in folder.glob("aclnn_*.h"):
                shutil.copy(header, headers)


def main(output: str, *folders: str) -> int:
    """The options of the run are in the environment."""
    try:
        operators: list[Operator] = []
        for folder in folders:
            if not Path(folder).is_dir():
                raise JumarError(f"{folder}: no such folder")
            operators.append(one := operator(folder, soc=operators[0].chip.soc if operators else None))
            if place := written_by_hand(one.project, one.prototype.name):
                raise BuildError(
                    f"{place}: the aclnn layer of {one.prototype.name} is written by hand on `opdev`, "
                    "which is not supported by Jumar; `jumar.operator` runs its tiling and its kernel",
                    UNSUPPORTED,
                )
        write_package(operators, Path(output).resolve())
    except (JumarError, OSError) as error:
        print(f"jumar: {str(error).rstrip()}", file=sys.stderr)
        return error.status if isinstance(error, BuildError) else programs.BUILD_FAILED
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
