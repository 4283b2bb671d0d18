"""Builds the back end for this Python's torch, whose C++ interface changes with each release."""

import fcntl
import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from jumar import installation, programs
from jumar.errors import BuildError, JumarError

OLDEST_TORCH = 2, 7
SOURCES = Path(__file__).with_name("backend")
HEADERS = """
    aten/NPUNativeFunctions core/npu/DeviceUtils core/npu/NPUCachingAllocator core/npu/NPUFormat
    core/npu/NPUFunctions core/npu/NPUGuard core/npu/NPUStream framework/OpCommand
    framework/interface/EnvVariables framework/utils/CalcuOpUtil framework/utils/OpAdapter
    framework/utils/OpPreparation
""".split()  # noqa: SIM905


def compile_flags() -> list[str]:
    from torch.utils.cpp_extension import include_paths

    return [
        *(
            "-std=c++20",
            "-fPIC",
            "-fvisibility=hidden",
            f"-D_GLIBCXX_USE_CXX11_ABI={torch.compiled_with_cxx11_abi():d}",
        ),
        *(f"-isystem{folder}" for folder in include_paths()),
        f"-I{installation.prefix() / 'include'}",
    ]


def all_sources() -> str:
    """One unit, since torch's headers take most of the time."""
    return "".join(f"{programs.include_line(file)}\n" for file in sorted(SOURCES.glob("*.cpp")))


def build(folder: Path) -> None:
    """Lays the folder out as extensions expect torch_npu's to be."""
    print(f"jumar: building the npu device for torch {torch.__version__}; this is done once", file=sys.stderr)
    for name in HEADERS:
        header = folder / f"include/torch_npu/csrc/{name}.h"
        header.parent.mkdir(parents=True, exist_ok=True)
        header.write_text(programs.include_line(SOURCES / "torch_npu.h") + "\n")
    (folder / "lib").mkdir()
    home = Path(torch.__file__).parent
    libraries = [home / "lib", installation.prefix() / "lib"]
    command = [
        *(programs.known_set_up()["clang"]["path"], "-x", "c++", "-", "-O1", "-shared", *compile_flags()),
        *(word for one in libraries for word in (f"-L{one}", "-Xlinker", "-rpath", "-Xlinker", str(one))),
        *("-lc10", "-ltorch_cpu", "-ljumar", "-lstdc++", "-Wl,-soname,libtorch_npu.so"),
        *("-o", str(folder / "lib/libtorch_npu.so")),
    ]
    done = subprocess.run(command, input=all_sources(), capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise BuildError(
            f"the npu device does not build for torch {torch.__version__} in {home}:\n{done.stderr}"
        )


def built() -> Path:
    """The folder that has `include` and `lib`."""
    if tuple(map(int, re.findall(r"\d+", torch.__version__)[:2])) < OLDEST_TORCH:
        oldest = ".".join(map(str, OLDEST_TORCH))
        raise JumarError(
            f"the npu device needs torch {oldest} or later, and this Python has {torch.__version__}"
        )
    ours = installation.prefix() / "include"
    key = hashlib.sha256(
        f"{torch.__version__} {torch.version.git_version} {Path(torch.__file__).resolve()} {ours}".encode()
    )
    for file in (
        Path(__file__),
        *sorted(SOURCES.iterdir()),
        ours / "jumar/abi/framework.h",
        ours / "acl/acl_rt.h",
    ):
        key.update(file.read_bytes())
    folder = programs.cache_folder("torch") / key.hexdigest()[:20]
    if folder.exists():
        return folder
    with folder.with_name("lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
                build(Path(draft, "new"))
                Path(draft, "new").rename(folder)
    return folder
