"""Under `jumar compile`, writes each kernel as a CMake project that replays its first launch."""

import contextlib
import itertools
import os
import shutil
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from jumar import installation, runtime
from jumar.memory import HostArray, Loan
from jumar.tile.traced import Grid, Traced

# Where `jumar compile` wants the projects.
FOLDER_VARIABLE = "JUMAR_EXPORT_DIR"

CMAKE = """cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES "{arch}" CACHE STRING "The NPU architecture that the kernel was compiled for")
find_package(ASC REQUIRED)
project({name} LANGUAGES ASC CXX)

add_executable(replay {source} replay.asc)
target_include_directories(replay PRIVATE ${{CMAKE_CURRENT_SOURCE_DIR}})
target_compile_options(replay PRIVATE
  "$<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${{CMAKE_ASC_ARCHITECTURES}};--cce-auto-sync=off>")

enable_testing()
add_test(NAME replay COMMAND replay ${{CMAKE_CURRENT_SOURCE_DIR}}/data)
"""

REPLAY = """// Repeats a launch of `{name}`, and compares what it writes with what it wrote under simulation.
#include "ascend_tile/replay.h"

extern "C" const char* {launcher}(void* stream, int32_t, int32_t, int32_t{types});

int main(int count, char** words) {{
  tile::Replay replay(count > 1 ? words[1] : "data", {arrays});
  const char* failure = {launcher}(
      replay.stream(), {arguments});
{checks}  return replay.finish(failure);
}}
"""

exported: set[Path] = set()


def parameter(type_: str, value: Any, loan: Loan) -> tuple[str, str]:
    """Its C++ type and value."""
    if isinstance(value, HostArray):
        number = loan.number_of(value)
        return "tile::Array", f"replay.array({number}, {value.pointer - loan.regions[number].begin})"
    if "f" in type_:
        return (
            "float",
            f"__builtin_bit_cast(float, {struct.unpack('I', struct.pack('f', value))[0]:#x}U) /* {value} */",
        )
    name = "bool" if type_ == "i1" else f"int{type_[1:]}_t"
    return name, f"{name}({int(value)})"


def unused_folder(parent: Path, name: str) -> Path:
    """A folder from an earlier run is kept, since it may have been edited."""
    for number in itertools.count(1):
        folder = parent / (name if number == 1 else f"{name}-{number}")
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


@contextlib.contextmanager
def recording(
    traced: Traced,
    source: Path,
    launcher: str,
    grid: Grid,
    values: Sequence[Any],
    loan: Loan,
    written: Sequence[int],
) -> Iterator[None]:
    if not os.environ.get(FOLDER_VARIABLE) or source in exported or runtime.Trial.active:
        yield
        return
    exported.add(source)
    folder = unused_folder(Path(os.environ[FOLDER_VARIABLE]), traced.name)
    shutil.copy(source, folder)
    shutil.copytree(installation.prefix() / "include/ascend_tile", folder / "ascend_tile")
    (folder / "CMakeLists.txt").write_text(
        CMAKE.format(arch=runtime.chip().arch, name=traced.name, source=source.name)
    )

    typed = list(zip(traced.types, values, strict=True))
    parameters = [parameter(type_, value, loan) for type_, value in typed]
    elements = {loan.number_of(value): type_[1:] for type_, value in typed if isinstance(value, HostArray)}
    formats = {"f32": "Float", "f16": "Half", "bf16": "BFloat16"}
    replay = REPLAY.format(
        name=traced.name,
        launcher=launcher,
        types="".join(f", {type_}" for type_, _ in parameters),
        arrays=len(loan.regions),
        arguments=",\n      ".join([", ".join(map(str, grid)), *(value for _, value in parameters)]),
        checks="".join(
            f"  replay.compare({number}, tile::Format::{formats.get(elements.get(number, ''), 'Exact')});\n"
            for number in written
        ),
    )
    (folder / "replay.asc").write_text(replay)
    (folder / "data").mkdir()
    for number, region in enumerate(loan.regions):
        (folder / f"data/input{number}.bin").write_bytes(region.host_bytes())
    yield
    for number in written:
        (folder / f"data/output{number}.bin").write_bytes(loan.regions[number].host_bytes())
