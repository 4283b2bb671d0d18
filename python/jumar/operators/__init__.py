"""Runs operator projects.

An operator's host code and kernels run in a process of their own under `jumar run`. So a crash leaves
the interpreter standing, and one interpreter can call operators of different architectures.
"""

from jumar.operators.arrays import Formatted
from jumar.operators.operator import Operator, OperatorResult, operator

__all__ = ["Formatted", "Operator", "OperatorResult", "operator"]
