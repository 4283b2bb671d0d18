"""Python runs this at start-up when Jumar's folder is on PYTHONPATH, as it is under `jumar run`.

It costs nothing until a program imports Triton or torch; each is then given a simulated NPU.
"""

import importlib
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

ADAPTERS = {"triton": "jumar.triton_backend", "torch": "torch_npu"}


class AdaptAfterImport:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in ADAPTERS else None
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_adapt(module: ModuleType) -> None:
            execute(module)
            try:
                importlib.import_module(ADAPTERS[name])
            except Exception as error:
                if name != "torch":
                    raise
                # A script may want torch only for the CPU. One that imports torch_npu gets the error itself.
                print(f"jumar: torch has no npu device: {error}", file=sys.stderr)

        spec.loader.exec_module = execute_and_adapt  # type: ignore[method-assign]
        return spec


def run_hidden_sitecustomize() -> None:
    """This file hides any other of its name, such as the distribution's."""
    here = os.path.dirname(os.path.realpath(__file__))
    spec = PathFinder.find_spec(__name__, [folder for folder in sys.path if os.path.realpath(folder) != here])
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(sys.modules[__name__])


sys.meta_path.insert(0, AdaptAfterImport())
run_hidden_sitecustomize()
