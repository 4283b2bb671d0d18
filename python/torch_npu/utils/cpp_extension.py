"""For the `setup.py` of an extension."""

from pathlib import Path
from typing import Any

from jumar import installation
from torch.utils.cpp_extension import CppExtension

import torch_npu


def NpuExtension(name: str, sources: list[str], *others: Any, **options: Any) -> Any:
    homes = Path(torch_npu.__file__).parent, installation.prefix()
    for option, more in {
        "include_dirs": [str(home / "include") for home in homes],
        "library_dirs": [str(home / "lib") for home in homes],
        "libraries": ["torch_npu", "jumar"],
    }.items():
        options[option] = [*options.get(option, []), *more]
    return CppExtension(name, sources, *others, **options)
