"""Translates Triton's operations that have no regions."""

import math
import re
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from jumar.errors import CompileError
from jumar.tile.writer import Shape, Type, Value, Writer
from jumar.triton_backend.mlir import Op

ELEMENTS = ("i1", "i8", "i16", "i32", "i64", "f16", "bf16", "f32")

# fmt: off
RENAMED = {
    "arith.addi": "add", "arith.subi": "sub", "arith.muli": "mul", "arith.divsi": "div",
    "arith.divui": "divu",
    "arith.remsi": "rem", "arith.remui": "remu", "arith.maxsi": "max", "arith.maxui": "maxu",
    "arith.minsi": "min", "arith.minui": "minu", "arith.andi": "and", "arith.ori": "or", "arith.xori": "xor",
    "arith.shli": "shl", "arith.shrsi": "shr", "arith.shrui": "shru", "tt.mulhiui": "mulhiu",
    "arith.addf": "add", "arith.subf": "sub", "arith.mulf": "mul", "arith.divf": "div", "arith.remf": "rem",
    "arith.maximumf": "max", "arith.maxnumf": "maxnum", "arith.minimumf": "min", "arith.minnumf": "minnum",
    "tt.precise_divf": "div", "math.absf": "abs", "math.absi": "abs", "arith.select": "select",
    "arith.extsi": "convert", "arith.trunci": "convert", "arith.extf": "convert", "arith.truncf": "convert",
    "arith.sitofp": "convert", "arith.fptosi": "convert",
    "tt.ptr_to_int": "convert",
    "arith.extui": "convertu", "arith.uitofp": "convertu", "arith.fptoui": "convertu",
    "arith.bitcast": "bitcast", "tt.bitcast": "bitcast", "tt.addptr": "advance",
    "tt.splat": "broadcast", "tt.broadcast": "broadcast",
    "tt.reshape": "reshape", "tt.expand_dims": "reshape", "tt.unsplat": "reshape", "tt.dot": "dot",
}
# By predicate; a leading `~` swaps the operands.
INTEGER_ORDERS = dict(enumerate(["eq", "ne", "lt", "le", "~lt", "~le", "ltu", "leu", "~ltu", "~leu"]))
FLOAT_ORDERS = {1: "eq", 2: "~lt", 3: "~le", 4: "lt", 5: "le", 13: "ne"}
ATOMICS = dict(enumerate(["and", "or", "xor", "add", "add", "max", "min", "maxu", "minu", "exchange"], 1))
# fmt: on
PAD_WITH_NAN = 2


@dataclass(frozen=True)
class View:
    """A block pointer or a tensor descriptor: a block of a strided array."""

    base: Value
    extents: Sequence[Value]
    strides: Sequence[Value]
    offsets: Sequence[Value]
    block: Shape
    padding: float = 0

    def parts(self) -> list[Value]:
        return [self.base, *self.extents, *self.strides, *self.offsets]

    def with_parts(self, parts: Sequence[Value]) -> "View":
        rank = len(self.block)
        return replace(
            self,
            base=parts[0],
            extents=parts[1:][:rank],
            strides=parts[1 + rank :][:rank],
            offsets=parts[1 + 2 * rank :],
        )


def unsupported(out: Writer, what: str, fix: str = "") -> CompileError:
    return CompileError(
        "unsupported",
        f"{what} is not supported by Jumar's tile compiler",
        out.location.file,
        out.location.line,
        fix,
    )


def parse_type(out: Writer, text: str) -> Type:
    """A block pointer's or a descriptor's type is given as that of a tile of its pointers."""
    element = re.split(r"[<x]", text.rstrip(">"))[-1].replace("si", "i").replace("ui", "i")
    if element not in ELEMENTS:
        raise unsupported(out, f"the type {element}", "use float32, float16, bfloat16 or an integer type")
    pointer = "!tt." in text
    shape = tuple(int(extent) for extent in re.findall(r"(\d+)x", text))
    return Type("i8" if pointer and element == "i1" else element, shape, pointer)


def typed(out: Writer, op: Op) -> Type:
    return parse_type(out, op.types[0])


def constant(out: Writer, op: Op) -> Value:
    type_ = typed(out, op)
    text = op.properties["value"].partition(" : ")[0].removeprefix("dense<").removesuffix(">")
    if not type_.is_float:
        return out.constant(int(text == "true") if text in ("true", "false") else int(text), type_)
    if not text.startswith("0x"):
        return out.constant(float(text), type_)
    bits = int(text, 16) << (16 if type_.element == "bf16" else 0)
    return out.constant(
        struct.unpack_from("<e" if type_.element == "f16" else "<f", bits.to_bytes(4, "little"))[0], type_
    )


def compare(out: Writer, op: Op, left: Value, right: Value) -> Value:
    order = (INTEGER_ORDERS if op.name == "arith.cmpi" else FLOAT_ORDERS).get(op.integer("predicate"))
    if order is None:
        raise unsupported(out, f"float comparison {op.integer('predicate')}")
    return out.binary(order[1:], right, left) if order.startswith("~") else out.binary(order, left, right)


def pads_with_nan(op: Op) -> bool:
    return "padding" in op.properties and op.integer("padding") == PAD_WITH_NAN


def lanes_of(out: Writer, op: Op, view: View) -> tuple[Value, Value]:
    """The pointers of a block, and the mask that keeps it inside the array where `op` checks that."""
    checked = op.integers("boundaryCheck") if op.name in ("tt.load", "tt.store") else range(len(view.block))
    pointers, mask = out.broadcast(view.base, view.block), out.constant(1, Type("i1", view.block))
    for axis, extent in enumerate(view.block):
        counter = out.convert(out.op("iota", [], Type("i32", (extent,)), [0]), "i64")
        index = out.binary("add", counter, out.convert(view.offsets[axis], "i64"))
        pointers = out.binary(
            "advance", pointers, out.along(out.binary("mul", index, view.strides[axis]), axis, view.block)
        )
        if axis in checked:
            after_start = out.binary("le", out.constant(0, index.type), index)
            before_end = out.binary("lt", index, out.convert(view.extents[axis], "i64"))
            mask = out.binary(
                "and", mask, out.along(out.binary("and", after_start, before_end), axis, view.block)
            )
    return pointers, mask


def everywhere(out: Writer, pointers: Value) -> Value:
    return out.constant(1, pointers.type.of("i1"))


def load(
    out: Writer, op: Op, source: Value | View, mask: Value | None = None, other: Value | None = None
) -> Value:
    padding = 0.0
    if isinstance(source, View):
        padding = math.nan if pads_with_nan(op) else source.padding
        source, mask = lanes_of(out, op, source)
    data = source.type.of(source.type.element)
    # The Ascend dialect gives masked-off lanes zeros.
    operands = [
        source,
        mask or everywhere(out, source),
        other or out.constant(padding if data.is_float else 0, data),
    ]
    return out.op(
        "load", operands, data, text="volatile" if op.properties.get("isVolatile") == "true" else ""
    )


def store(out: Writer, op: Op, target: Value | View, data: Value, mask: Value | None = None) -> None:
    if isinstance(target, View):
        target, mask = lanes_of(out, op, target)
    out.effect("store", [target, mask or everywhere(out, target), out.convert(data, target.type.element)])


def atomic(out: Writer, kind: str, pointers: Value, mask: Value, *data: Value) -> Value:
    if kind in ("and", "or", "xor") and data[0].type.is_float:
        message = f"`tl.atomic_{kind}` takes integers, not {pointers.type.element}"
        raise CompileError("bad-parameter", message, out.location.file, out.location.line)
    stored = [out.broadcast(out.convert(value, pointers.type.element), pointers.type.shape) for value in data]
    return out.convert(
        out.op("atomic", [pointers, mask, *stored], stored[0].type, text=kind), data[0].type.element
    )


def make_view(out: Writer, op: Op, base: Value, *rest: Value) -> View:
    block = typed(out, op).shape
    offsets = [out.constant(0, Type("i32"))] * len(block) if op.name == "tt.make_tensor_descriptor" else []
    padding = math.nan if pads_with_nan(op) else 0
    return View(base, (), (), (), block, padding).with_parts([base, *rest, *offsets])


def gather(out: Writer, op: Op, tile: Value, indices: Value) -> Value:
    """No index is negative, so a narrow one that looks it is unsigned."""
    if indices.type.element in ("i8", "i16"):
        indices = out.op("convertu", [indices], indices.type.of("i32"))
    return out.op("gather", [tile, indices], typed(out, op), [op.integer("axis")])


def join(out: Writer, op: Op, *halves: Value) -> Value:
    shape = halves[0].type.shape
    return out.op(
        "concat",
        [out.reshape(half, (*shape, 1)) for half in halves],
        halves[0].type.shaped((*shape, 2)),
        [len(shape)],
    )


def split(out: Writer, op: Op, pairs: Value) -> list[Value]:
    *shape, _ = pairs.type.shape
    steps = [1] * (len(shape) + 1)
    return [
        out.reshape(out.slice(pairs, [0] * len(shape) + [side], (*shape, 1), steps), shape) for side in (0, 1)
    ]


def clamp(out: Writer, op: Op, x: Value, low: Value, high: Value) -> Value:
    suffix = "" if op.integer("propagateNan") else "num"
    return out.binary("min" + suffix, out.binary("max" + suffix, x, low), high)


def external(out: Writer, op: Op, *operands: Value) -> Value:
    """The dialect layer names an operation of the tile IR, such as `math exp` or `slice 1 1`."""
    if op.string("libname") != "jumar":
        raise unsupported(out, f"the external function `{op.string('symbol')}`")
    opcode, *details = op.string("symbol").split()
    if opcode == "unsupported":
        raise unsupported(out, f"`{details[0]}`")
    type_ = typed(out, op)
    return (
        out.op(opcode, operands, type_, text=details[0])
        if opcode == "math"
        else out.op(opcode, operands, type_, [*map(int, details)])
    )


def round_to_float(out: Writer, op: Op, value: Value) -> Value:
    typed(out, op)  # an 8-bit float is the likelier cause
    raise unsupported(out, "rounding towards zero in a conversion")


def poison(out: Writer, op: Op) -> Value:
    type_ = typed(out, op)
    return (
        out.op("convert", [out.constant(0, type_.of("i64"))], type_)
        if type_.pointer
        else out.constant(0, type_)
    )


def to_pointer(out: Writer, op: Op, address: Value) -> Value:
    """Triton gives a small integer, such as a null address, 32 bits."""
    wide = address if address.type.element == "i64" else out.op("convertu", [address], address.type.of("i64"))
    return out.op("convert", [wide], typed(out, op))


PRINT_UNSIGNED, PRINT_HEXADECIMAL = 2, 3


def device_print(out: Writer, op: Op, *values: Value) -> None:
    """In hexadecimal, a value shows its bits."""
    prefix, in_hex = op.string("prefix"), op.properties["hex"] == "true"
    if not values:
        out.effect("print", [], prefix)
    for value, signed in zip(values, op.integers("isSigned"), strict=True):
        if value.type.pointer or (not in_hex and (signed or value.type.is_float)):
            out.effect("print", [value], prefix)
            continue
        bits = value
        if value.type.is_float:
            bits = out.op("bitcast", [value], value.type.of("i" + re.findall(r"\d+", value.type.element)[0]))
        out.effect("print", [bits], prefix, [PRINT_HEXADECIMAL if in_hex else PRINT_UNSIGNED])


SPECIAL: dict[str, Callable[..., Any]] = {
    "arith.constant": constant,
    "arith.cmpi": compare,
    "arith.cmpf": compare,
    "ub.poison": poison,
    "tt.int_to_ptr": to_pointer,
    "tt.clampf": clamp,
    "tt.precise_sqrt": lambda out, op, x: out.op("math", [x], x.type, text="sqrt"),
    "tt.fp_to_fp": round_to_float,
    "tt.get_program_id": lambda out, op: out.op("program_id", [], Type("i32"), [op.integer("axis")]),
    "tt.get_num_programs": lambda out, op: out.op("num_programs", [], Type("i32"), [op.integer("axis")]),
    "tt.make_range": lambda out, op: out.op("iota", [], typed(out, op), [op.integer("start")]),
    "tt.trans": lambda out, op, x: out.op("permute", [x], typed(out, op), op.integers("order")),
    "tt.cat": lambda out, op, a, b: out.op("concat", [a, b], typed(out, op), [0]),
    "tt.gather": gather,
    "tt.join": join,
    "tt.split": split,
    "tt.extern_elementwise": external,
    "tt.load": load,
    "tt.store": store,
    "tt.make_tensor_ptr": make_view,
    "tt.make_tensor_descriptor": make_view,
    "tt.advance": lambda out, op, view, *steps: replace(
        view, offsets=[out.binary("add", *pair) for pair in zip(view.offsets, steps, strict=True)]
    ),
    "tt.descriptor_load": lambda out, op, view, *offsets: load(out, op, replace(view, offsets=offsets)),
    "tt.descriptor_store": lambda out, op, view, data, *offsets: store(
        out, op, replace(view, offsets=offsets), data
    ),
    "tt.atomic_rmw": lambda out, op, at, data, mask: atomic(
        out, ATOMICS[op.integer("atomic_rmw_op")], at, mask, data
    ),
    "tt.atomic_cas": lambda out, op, at, expected, data: atomic(
        out, "cas", at, everywhere(out, at), data, expected
    ),
    "tt.print": device_print,
    "tt.assert": lambda out, op, holds: out.effect("assert", [holds], op.string("message")),
    "gpu.barrier": lambda out, op: out.effect("barrier", []),
    # The vendor's compiler may rely on the promise, so the kernel checks it.
    "llvm.intr.assume": lambda out, op, holds: out.effect(
        "assert", [holds], "the condition of tl.assume is false"
    ),
}

# For messages.
PYTHON_NAMES = {"tt.elementwise_inline_asm": "tl.inline_asm_elementwise"}


def translate_operation(out: Writer, op: Op, operands: Sequence[Any]) -> list[Value | View]:
    if op.name in SPECIAL:
        results = SPECIAL[op.name](out, op, *operands)
        return results if isinstance(results, list) else [] if results is None else [results]
    if op.name in RENAMED:
        if any(isinstance(operand, View) for operand in operands):
            raise unsupported(out, f"`{op.name}` on a block pointer")
        type_ = typed(out, op)
        # Only a select can mix a scalar with tiles.
        given = [
            out.broadcast(operand, type_.shape) if op.name == "arith.select" else operand
            for operand in operands
        ]
        return [out.op(RENAMED[op.name], given, type_)]
    if op.name.startswith("math."):
        return [out.op("math", operands, typed(out, op), text=op.name.removeprefix("math."))]
    raise unsupported(out, f"`{PYTHON_NAMES.get(op.name, op.name)}`")
