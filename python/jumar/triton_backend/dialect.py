"""Makes upstream Triton accept what Triton-Ascend accepts: any shape, more types, and its extra functions."""

import ast
import functools
import math
import sys
import warnings
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

import triton
import triton.language as tl
from triton._C.libtriton import ir
from triton.compiler.code_generator import CodeGenerator
from triton.language.semantic import TritonSemantic

from jumar import runtime
from jumar.errors import CompileError
from jumar.triton_backend import extension, extrema, libdevice, library, widened
from jumar.triton_backend.builtins import ignoring, in_float32


def override(owner: Any, name: str) -> Callable[[Callable[..., Any]], None]:
    """Replaces a method. The new one gets the old one as its first argument."""

    def replace(new: Callable[..., Any]) -> None:
        old = getattr(owner, name)
        setattr(owner, name, lambda *args, **kwargs: new(old, *args, **kwargs))

    return replace


def allow_any_shape() -> None:
    def lanes(shape: Sequence[int]) -> int:
        if any(not isinstance(extent, int) or extent < 1 for extent in shape):
            raise ValueError(f"the extents of a block must be positive constants, not {list(shape)}")
        return math.prod(shape)

    @override(TritonSemantic, "arange")
    def arange(upstream: Any, self: Any, start: Any, end: Any, **options: Any) -> Any:
        if not isinstance(start, int) or not isinstance(end, int) or not -(2**31) <= start < end <= 2**31:
            return upstream(self, start, end, **options)
        type_ = tl.block_type(tl.int32, [end - start])
        return self.tensor(self.builder.create_make_range(type_.to_ir(self.builder), start, end), type_)

    tl.core.validate_block_shape = lanes
    # Upstream's verifier wants powers of two as well. The tile IR has a verifier of its own.
    ir.module.verify = ir.OpState.verify = lambda self: True


def allow_more_types() -> None:
    # Each math function keeps the list of its types in a closure.
    for function in vars(tl.math).values():
        while hasattr(function, "__wrapped__"):
            for cell in function.__closure__ or ():
                if isinstance(cell.cell_contents, list) and "fp32" in cell.cell_contents:
                    cell.cell_contents += ["fp16", "bf16"]
            function = function.__wrapped__

    @override(TritonSemantic, "atom_red_typechecking_impl")
    def atomic_operands(upstream: Any, self: Any, pointer: Any, value: Any, mask: Any, kind: str) -> Any:
        if not pointer.type.scalar.is_ptr() or pointer.type.scalar.element_ty.primitive_bitwidth >= 32:
            return upstream(self, pointer, value, mask, kind)
        operands = [
            self.cast(value, pointer.type.scalar.element_ty),
            self.to_tensor(True) if mask is None else mask,
        ]
        return pointer, *(self.broadcast_impl_value(pointer, operand)[1] for operand in operands)

    @override(TritonSemantic, "atomic_cas")
    def compare_and_swap(
        upstream: Any, self: Any, pointer: Any, expected: Any, value: Any, sem: str, scope: str
    ) -> Any:
        expected, value = (
            self.atom_red_typechecking_impl(pointer, data, None, "cas")[1] for data in (expected, value)
        )
        order = self._str_to_sem(sem), self._str_to_scope(scope)
        return self.tensor(
            self.builder.create_atomic_cas(pointer.handle, expected.handle, value.handle, *order), value.type
        )

    # Upstream turns these into two integer atomics, where the DMA has one for floats.
    def extremum(
        kind: Any, upstream: Any, self: Any, pointer: Any, value: Any, mask: Any, sem: str, scope: str
    ) -> Any:
        if not pointer.type.scalar.is_ptr() or not pointer.type.scalar.element_ty.is_floating():
            return upstream(self, pointer, value, mask, sem, scope)
        pointer, value, mask = self.atom_red_typechecking_impl(pointer, value, mask, "add")
        order = self._str_to_sem(sem), self._str_to_scope(scope)
        return self.tensor(
            self.builder.create_atomic_rmw(kind, pointer.handle, value.handle, mask.handle, *order),
            value.type,
        )

    override(TritonSemantic, "atomic_max")(functools.partial(extremum, ir.ATOMIC_OP.MAX))
    override(TritonSemantic, "atomic_min")(functools.partial(extremum, ir.ATOMIC_OP.MIN))

    # Every dot is computed in full precision.
    @override(TritonSemantic, "_str_to_dot_input_precision")
    def precision(upstream: Any, self: Any, name: str) -> Any:
        return upstream(self, "ieee" if name == "hf32" else name)


def allow_logic_on_numbers() -> None:
    def connective(upstream: Any, self: Any, *operands: Any) -> Any:
        return upstream(self, *(self.cast(operand, tl.int1) for operand in operands))

    override(TritonSemantic, "logical_and")(connective)
    override(TritonSemantic, "logical_or")(connective)

    # The dialect's `not` inverts each bit of an integer.
    @override(TritonSemantic, "not_")
    def negation(upstream: Any, self: Any, value: Any) -> Any:
        return self.invert(value) if value.dtype.is_int() else upstream(self, value)


def accept_numpy_arrays() -> None:
    class Pointer:
        def __init__(self, array: Any) -> None:
            self.base, self.dtype = array, array.dtype.name

        def data_ptr(self) -> int:
            return int(self.base.ctypes.data)

    def wrapped(value: Any) -> Any:
        if type(value) is tuple:
            return tuple(map(wrapped, value))
        if not type(value).__module__.startswith("numpy"):
            return value
        return Pointer(value) if hasattr(value, "ctypes") else value.item()

    @override(triton.JITFunction, "run")
    def run(upstream: Any, self: Any, *args: Any, **kwargs: Any) -> Any:
        return upstream(self, *map(wrapped, args), **{name: wrapped(value) for name, value in kwargs.items()})


def diagnose_logical_operators() -> None:
    warnings.filterwarnings("ignore", "Logical operators 'and' and 'or' are deprecated")

    @override(CodeGenerator, "visit_BoolOp")
    def visit(upstream: Any, self: Any, node: ast.BoolOp) -> Any:
        result = upstream(self, node)
        if isinstance(result, tl.tensor) and result.type.is_block():
            word, symbol = ("and", "&") if isinstance(node.op, ast.And) else ("or", "|")
            message = f"Python's `{word}` between masks is deprecated; not every compiler applies it per lane"
            runtime.add_finding(
                "bad-parameter",
                "warning",
                message,
                self.file_name,
                self.begin_line + node.lineno,
                f"use `{symbol}`",
            )
        return result


def add_module(name: str, module: ModuleType | None = None, **members: object) -> None:
    module = sys.modules[name] = module or ModuleType(name)
    vars(module).update(members)
    parent, _, child = name.rpartition(".")
    setattr(sys.modules[parent], child, module)


def add_modules() -> None:
    for vendor in ("cann", "ascend"):
        add_module(f"triton.language.extra.{vendor}", __path__=[])
        add_module(f"triton.language.extra.{vendor}.libdevice", libdevice)
        add_module(f"triton.language.extra.{vendor}.extension", extension)
    # The vendor's decorator only makes launches quicker.
    add_module("triton.runtime.libentry", libentry=lambda: lambda kernel: kernel)
    add_module(
        "triton.tools.get_ascend_devices",
        __getattr__=lambda name: (
            runtime.chip().has("vector_registers")
            if name == "is_compile_on_910_95"
            else getattr(object(), name)
        ),
    )
    triton.compiler.errors.MLIRCompilationError = CompileError


def add_functions() -> None:
    tl.sort, tl.histogram, tl.dot_scaled = library.sort, library.histogram, widened.dot_scaled
    tl.ceil, tl.floor = tl.math.ceil, tl.math.floor = widened.rounding(tl.ceil), widened.rounding(tl.floor)
    tl.cdiv = widened.dividing_floats(tl.cdiv)
    tl.load = ignoring(tl.load, "care_padding")
    extrema.install()
    tl.sigmoid, tl.softmax = in_float32(tl.sigmoid), in_float32(tl.softmax)
    tl.math.tanh = tl.tanh = libdevice.math_function("tanh")
    for name in (
        "extract_slice",
        "insert_slice",
        "get_element",
        "flip",
        "cast",
        "compile_hint",
        "multibuffer",
        "parallel",
    ):
        setattr(tl, name, getattr(extension, name))

    @override(tl.range, "__init__")
    def parallel_range(upstream: Any, *args: Any, bind_sub_block: bool = False, **kwargs: Any) -> None:
        upstream(*args, **kwargs)


def install() -> None:
    allow_any_shape()
    allow_more_types()
    allow_logic_on_numbers()
    accept_numpy_arrays()
    diagnose_logical_operators()
    add_modules()
    add_functions()


def install_for_interpreter() -> None:
    allow_any_shape()
    allow_more_types()
    allow_logic_on_numbers()
    add_modules()
