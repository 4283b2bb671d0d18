"""Finds the parts of an operator project."""

import contextlib
import re
from collections.abc import Iterable
from pathlib import Path

from jumar import chips, programs
from jumar.errors import JumarError
from jumar.operators.build_options import read_build_options

# Where operator libraries keep what their operators share, seen from a folder above the operator.
SHARED_HEADERS = ["common/include", "common/inc", "utils/inc", "common/include/kernel", "common/op_kernel"]
SHARED_SOURCES = "common/src/tiling_base/*.cpp"


def text_of(files: Iterable[Path]) -> str:
    return "\n".join(file.read_text(encoding="utf-8", errors="replace") for file in files)


class Project:
    def __init__(self, folder: Path, more_sources: Iterable[programs.PathLike]) -> None:
        self.host, self.kernels = folder / "op_host", folder / "op_kernel"
        for part in self.host, self.kernels:
            if not part.is_dir():
                raise JumarError(f"{folder} is not an operator project: it has no {part.name} folder")
        above = folder.parents[:3]
        # The aclnn layer wraps the operator for callers on a device, and takes no part in the call.
        self.sources = [
            file
            for file in sorted(self.host.rglob("*.cpp"))
            if "op_api" not in file.relative_to(self.host).parts and not file.name.startswith("aclnn")
        ]
        self.listed_chips = set(re.findall(r'AddConfig\(\s*"(\w+)"', text_of(self.sources)))
        self.sources += [file for parent in above for file in sorted(parent.glob(SHARED_SOURCES))]
        self.sources += [Path(file).resolve(strict=True) for file in more_sources]
        shared = [parent / name for parent in above for name in SHARED_HEADERS]
        self.include = [self.kernels, self.host, *filter(Path.is_dir, shared)]
        self.build = read_build_options(folder)
        self.include += self.build.include

    def implied_arch(self) -> str | None:
        """The newest that the operator lists."""
        known = []
        for name in self.listed_chips:
            with contextlib.suppress(JumarError):
                known.append(chips.chip_named(name).arch)
        return max(known, default=None)

    def sources_for(self, chip: chips.Chip) -> list[Path]:
        def is_for_arch(file: Path) -> bool:
            folders = file.relative_to(self.host).parts if file.is_relative_to(self.host) else ()
            return all(name in chip.source_folders for name in folders if re.fullmatch(r"arch\d+", name))

        return list(filter(is_for_arch, self.sources))

    def kernel_file(self, stem: str) -> Path:
        candidates = sorted(self.kernels.rglob(f"{stem}.cpp")) or sorted(self.kernels.glob("*.cpp"))
        if len(candidates) != 1:
            raise JumarError(f"expected one {stem}.cpp in {self.kernels}, the file with the kernel's entry")
        return candidates[0]

    def defines_for_kernels(self, struct: str) -> bool:
        headers = [file for file in self.kernels.rglob("*") if file.suffix in (".h", ".hpp", ".cpp")]
        return (
            re.search(rf"\b(struct|class)\s+(alignas\(\w+\)\s+)?{struct}\s*[:{{]", text_of(headers))
            is not None
        )
