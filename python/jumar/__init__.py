"""Runs Ascend C kernels on NumPy arrays and torch tensors, with Jumar's checks. See docs/python.md."""

from jumar.errors import BuildError, CompileError, JumarError, LaunchError
from jumar.kernels import Finding, Kernel, Result, kernel
from jumar.operators import operator

__all__ = [
    "BuildError",
    "CompileError",
    "Finding",
    "JumarError",
    "Kernel",
    "LaunchError",
    "Result",
    "kernel",
    "operator",
]
