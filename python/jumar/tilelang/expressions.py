"""Scalar expressions. Equal expressions are one object, so `is` compares them; `==` builds a comparison."""

import math
import operator
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NoReturn, TypeVar

from jumar.tilelang.dtypes import BOOL, FLOAT32, INT32, INT64, DataType, promoted

Number = int | float
Node = TypeVar("Node", bound="Expr")


def truncated_quotient(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


COMPARISONS: dict[str, Callable[..., Any]] = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le")
}
# Operations that can be done while tracing. Any other name is a function of floats, such as `exp`.
FOLDS: dict[str, Callable[..., Any]] = {
    **COMPARISONS,
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "floordiv", "xor", "abs")},
    "floormod": operator.mod,
    "div": lambda a, b: truncated_quotient(a, b) if isinstance(a, int) else a / b,
    "rem": lambda a, b: a - b * truncated_quotient(a, b) if isinstance(a, int) else math.fmod(a, b),
    "and": operator.and_,
    "or": operator.or_,
    "shl": operator.lshift,
    "shr": operator.rshift,
    "max": lambda a, b: b if math.isnan(b) else max(a, b),
    "min": lambda a, b: b if math.isnan(b) else min(a, b),
    "select": lambda condition, chosen, other: chosen if condition else other,
    "cast": lambda value: value,
}
RIGHT_IDENTITIES = {"add": 0, "sub": 0, "or": 0, "shl": 0, "shr": 0, "mul": 1, "div": 1, "floordiv": 1}


def infix(name: str, swapped: bool = False) -> Callable[[Any, Any], Any]:
    def method(left: Any, right: Any) -> Any:
        if not isinstance(right, Expr | int | float) and not hasattr(right, "__float__"):
            return NotImplemented
        return binary(name, right, left) if swapped else binary(name, left, right)

    return method


class Expr:
    dtype: DataType
    operands: tuple["Expr", ...] = ()
    reads_state = False  # its value depends on when it is evaluated

    __add__, __radd__ = infix("add"), infix("add", True)
    __sub__, __rsub__ = infix("sub"), infix("sub", True)
    __mul__, __rmul__ = infix("mul"), infix("mul", True)
    __truediv__, __rtruediv__ = infix("div"), infix("div", True)
    __floordiv__, __rfloordiv__ = infix("floordiv"), infix("floordiv", True)
    __mod__, __rmod__ = infix("floormod"), infix("floormod", True)
    __and__, __rand__ = infix("and"), infix("and", True)
    __or__, __ror__ = infix("or"), infix("or", True)
    __xor__, __rxor__ = infix("xor"), infix("xor", True)
    __lshift__, __rlshift__ = infix("shl"), infix("shl", True)
    __rshift__, __rrshift__ = infix("shr"), infix("shr", True)
    __lt__, __gt__ = infix("lt"), infix("lt", True)
    __le__, __ge__ = infix("le"), infix("le", True)
    __eq__, __ne__ = infix("eq"), infix("ne")
    __hash__ = object.__hash__

    def __neg__(self) -> "Expr":
        return binary("mul", self, -1)

    def __invert__(self) -> "Expr":
        return binary("xor", self, constant(-1, self.dtype))

    def __abs__(self) -> "Expr":
        return self if self.dtype.is_unsigned else operation("abs", self.dtype, self)

    def __bool__(self) -> bool:
        self._refuse()

    def __index__(self) -> int:
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise TypeError(f"`{self}` is known only when the kernel runs, and Python needs its value here")

    def astype(self, dtype: object) -> "Expr":
        return cast(self, dtype)

    def with_operands(self, operands: tuple["Expr", ...]) -> "Expr":
        return self


_interned: weakref.WeakValueDictionary[object, Any] = weakref.WeakValueDictionary()


def interned(key: tuple[object, ...], node: Node) -> Node:
    found: Node = _interned.setdefault((*key, node.dtype, *map(id, node.operands)), node)
    return found


class Constant(Expr):
    def __init__(self, value: Number, dtype: DataType) -> None:
        self.value, self.dtype = value, dtype

    def __bool__(self) -> bool:
        return bool(self.value)

    def __index__(self) -> int:
        return operator.index(self.value)  # type: ignore[arg-type]

    def __float__(self) -> float:
        return float(self.value)

    def __repr__(self) -> str:
        return str(self.value)


class Symbol(Expr):
    """A value that never changes: a size, a scalar argument, an index, or what a `Let` has read."""

    def __init__(self, name: str, dtype: DataType = INT32, low: Number = -math.inf, high: Number = math.inf):
        self.name, self.dtype = name, dtype
        self.low, self.high = low, high
        self.definition: Expr | None = None  # of a Let

    def __repr__(self) -> str:
        return self.name


class Variable(Expr):
    """What `T.alloc_var` gives: assigning to its name changes it."""

    reads_state = True

    def __init__(self, dtype: DataType, name: str = "") -> None:
        self.name, self.dtype = name, dtype

    def __getitem__(self, index: int) -> "Variable":
        if index != 0:
            raise IndexError(f"`{self.name}` is a single variable")
        return self

    def __repr__(self) -> str:
        return self.name


class Operation(Expr):
    def __init__(self, name: str, dtype: DataType, operands: tuple[Expr, ...]) -> None:
        self.name, self.dtype, self.operands = name, dtype, operands
        self.reads_state = any(operand.reads_state for operand in operands)

    def with_operands(self, operands: tuple[Expr, ...]) -> Expr:
        return operation(self.name, self.dtype, *operands)

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(map(repr, self.operands))})"


def constant(value: Number, dtype: DataType) -> Constant:
    number = (
        float(value) if dtype.is_float else int(value != 0) if dtype == BOOL else dtype.wrapped(int(value))
    )
    return interned(("constant", repr(number)), Constant(number, dtype))


def as_expr(value: Any, like: DataType | None = None) -> Expr:
    """A Python number takes the type `like` of its partner, if that type can hold it."""
    if isinstance(value, Expr):
        return value
    if isinstance(value, bool):
        return constant(value, like or BOOL)
    if hasattr(value, "__index__"):
        number = operator.index(value)
        for dtype in (like if like and like != BOOL else INT32, INT32, INT64, DataType("uint64")):
            if dtype.is_float or dtype.wrapped(number) == number:
                return constant(number, dtype)
    elif hasattr(value, "__float__"):
        return constant(float(value), like if like and like.is_float else FLOAT32)
    raise TypeError(f"expected a scalar, not {value!r}")


def static(value: Any) -> Any:
    """The Python number if `value` is a constant, else `value` itself."""
    return value.value if isinstance(value, Constant) else value


def operation(name: str, dtype: DataType, *operands: Expr) -> Expr:
    numbers = [operand.value for operand in operands if isinstance(operand, Constant)]
    divides_by_zero = name in ("div", "rem", "floordiv", "floormod") and numbers[-1:] == [0]
    if name in FOLDS and len(numbers) == len(operands) and not divides_by_zero:
        return constant(FOLDS[name](*numbers), dtype)
    first, last = operands[0], operands[-1]
    if name == "select" and isinstance(first, Constant):
        return operands[1] if first.value else last
    if name in ("add", "mul", "and", "or") and isinstance(first, Constant):
        return operation(name, dtype, last, first)
    if isinstance(last, Constant) and not dtype.is_float:
        if last.value == RIGHT_IDENTITIES.get(name) or (name, dtype, last.value) == ("and", BOOL, 1):
            return first
        if (name, last.value) in (("mul", 0), ("and", 0), ("floormod", 1)):
            return constant(0, dtype)
    return interned((name,), Operation(name, dtype, operands))


def cast(value: Any, dtype: object) -> Expr:
    wanted = DataType(dtype)
    given = as_expr(value, wanted)
    return given if given.dtype == wanted else operation("cast", wanted, given)


def matched(left: Any, right: Any) -> tuple[Expr, Expr]:
    """Both in one type."""
    first = as_expr(left, right.dtype if isinstance(right, Expr) else None)
    second = as_expr(right, left.dtype if isinstance(left, Expr) else None)
    dtype = promoted(first.dtype, second.dtype)
    return cast(first, dtype), cast(second, dtype)


def binary(name: str, left: Any, right: Any) -> Expr:
    first, second = matched(left, right)
    if first.dtype == BOOL and name not in ("and", "or", "xor", "eq", "ne"):
        first, second = cast(first, INT32), cast(second, INT32)
    if first.dtype.is_float and name in ("and", "or", "xor", "shl", "shr", "floordiv", "floormod"):
        raise TypeError(f"`{name}` takes integers, not {first.dtype}")
    return operation(name, BOOL if name in COMPARISONS else first.dtype, first, second)


def select(condition: Any, chosen: Any, other: Any) -> Expr:
    first, second = matched(chosen, other)
    return operation("select", first.dtype, cast(condition, BOOL), first, second)


def nodes(root: Expr) -> Iterator[Expr]:
    """Each once."""
    seen, waiting = {root}, [root]
    while waiting:
        yield (node := waiting.pop())
        fresh = [operand for operand in dict.fromkeys(node.operands) if operand not in seen]
        seen.update(fresh)
        waiting += fresh


def substituted(root: Expr, values: Mapping[Any, Any]) -> Expr:
    done = {old: cast(new, old.dtype) for old, new in values.items()}

    def visit(node: Expr) -> Expr:
        if node not in done:
            done[node] = node.with_operands(tuple(map(visit, node.operands)))
        return done[node]

    return visit(root)
