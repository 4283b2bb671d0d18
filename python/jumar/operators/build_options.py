"""The kernel's compiler options, read from the operator's CMakeLists.txt without running CMake."""

import re
from dataclasses import dataclass, field
from pathlib import Path

LIST = "CMakeLists.txt"


@dataclass
class BuildOptions:
    include: list[Path] = field(default_factory=list)
    defines: dict[str, str] = field(default_factory=dict)
    options: list[str] = field(default_factory=list)


def source_root(folder: Path) -> Path:
    """The nearest folder above that starts a CMake project."""
    for parent in folder, *folder.parents:
        if (parent / LIST).is_file() and re.search(r"(?mi)^\s*project\s*\(", text_without_comments(parent)):
            return parent
    return folder


def text_without_comments(folder: Path) -> str:
    return re.sub(r"#.*", "", (folder / LIST).read_text(encoding="utf-8-sig", errors="replace"))


def option_words(folder: Path, root: Path) -> list[str]:
    """The arguments of add_ops_compile_options. Conditions are not evaluated."""
    variables = dict.fromkeys(["CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"], str(folder))
    variables |= dict.fromkeys(["CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"], str(root))
    found: list[str] = []
    for command, arguments in re.findall(r"(\w+)\s*\(([^()]*)\)", text_without_comments(folder)):
        words = [
            re.sub(r"\$\{(\w+)\}", lambda use: variables.get(use[1], use[0]), word.replace('"', ""))
            for word in re.findall(r'(?:"[^"]*"|\S)+', arguments)
        ]
        if command.lower() in ("set", "get_filename_component") and len(words) > 1:
            variables[words[0]] = words[1]
        elif command.lower() == "add_ops_compile_options":
            found += words
    return found


def read_build_options(project: Path) -> BuildOptions:
    build, root = BuildOptions(), source_root(project)
    for folder in project / "op_host", project / "op_kernel":
        for word in option_words(folder, root) if (folder / LIST).is_file() else []:
            if word.startswith("-I") and (folder / word[2:]).is_dir():
                build.include.append(folder / word[2:])
            elif definition := re.fullmatch(r"-D(\w+)(?:=([^$]*))?", word):
                build.defines[definition[1]] = "1" if definition[2] is None else definition[2]
            elif word.startswith("--cce-auto-sync"):
                build.options = [word]
    return build
