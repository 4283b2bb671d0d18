"""What can be proved about integer expressions while tracing: polynomial forms, bounds and divisors."""

import functools
import math
from collections import Counter
from typing import Any

from jumar.tilelang.dtypes import BOOL, DataType
from jumar.tilelang.expressions import (
    Constant,
    Expr,
    Number,
    Operation,
    Symbol,
    as_expr,
    constant,
    nodes,
    static,
)

Size = int | Expr
# The coefficient of each product of atoms. A product is a set of (atom, power).
Polynomial = dict[frozenset[tuple[Expr, int]], int]
ONE: frozenset[tuple[Expr, int]] = frozenset()
UNBOUNDED = (-math.inf, math.inf)


@functools.lru_cache(maxsize=4096)
def _polynomial(node: Expr) -> Polynomial:
    if isinstance(node, Constant):
        return {ONE: int(node.value)}
    terms: Counter[frozenset[tuple[Expr, int]]] = Counter()
    name = node.name if isinstance(node, Operation) else ""
    # Sums and products stay right modulo their width. A conversion or a division needs the true value.
    if name in ("cast", "floordiv") and (may_wrap(node) or not is_true_polynomial(node.operands[0])):
        name = ""
    if name == "cast" and not node.operands[0].dtype.is_float and node.dtype.bits >= 32:
        return polynomial(node.operands[0])
    if name in ("add", "sub"):
        terms.update(polynomial(node.operands[0]))
        (terms.update if name == "add" else terms.subtract)(polynomial(node.operands[1]))
        return terms
    if name == "mul":
        for left, a in polynomial(node.operands[0]).items():
            for right, b in polynomial(node.operands[1]).items():
                terms[frozenset((Counter(dict(left)) + Counter(dict(right))).items())] += a * b
        return terms
    if name == "floordiv" and isinstance(by := static(node.operands[1]), int) and by != 0:
        whole = polynomial(node.operands[0])
        if all(factor % by == 0 for term, factor in whole.items() if term):
            return {term: factor // by for term, factor in whole.items()}
    return {frozenset({(node, 1)}): 1}


@functools.lru_cache(maxsize=4096)
def is_true_polynomial(node: Expr) -> bool:
    is_term = isinstance(node, Operation) and node.name in ("add", "sub", "mul")
    return not is_term or (not may_wrap(node) and all(map(is_true_polynomial, node.operands)))


def polynomial(value: Size) -> Polynomial:
    return {term: factor for term, factor in _polynomial(as_expr(value)).items() if factor}


def simplified(value: Any) -> Size:
    """An int if the terms cancel, as in the extent of `i * 64 : (i + 1) * 64`; else what is left of them."""
    node = as_expr(value)
    if node.dtype.is_float:
        raise TypeError(f"an index or a size must be an integer, and `{value}` is {node.dtype}")
    terms = polynomial(node)
    if terms.keys() <= {ONE}:
        return terms.get(ONE, 0)
    (term, factor), *others = terms.items()
    (atom, power), *rest = term or {(node, 0)}
    return atom if not others and not rest and factor == power == 1 else node


def divisor(value: Size) -> int:
    """A number that always divides `value`; 0 if that is zero."""
    return math.gcd(*polynomial(value).values())


def limits_of(dtype: DataType) -> tuple[Number, Number]:
    return 0 if dtype.is_unsigned else -dtype.largest - 1, dtype.largest


def may_wrap(node: Expr) -> bool:
    """As in TileLang's own compiler, a size with no known bound is taken not to overflow a signed index."""
    if node.dtype.is_float or node.dtype == BOOL:
        return False
    is_index = not node.dtype.is_unsigned and node.dtype.bits >= 32
    least, most = limits_of(node.dtype)
    return any(
        not least <= end <= most and not (is_index and math.isinf(end)) for end in _unwrapped_bounds(node)
    )


def _bounds(node: Expr) -> tuple[Number, Number]:
    if isinstance(node, Operation) and may_wrap(node):
        return limits_of(node.dtype)
    low, high = _unwrapped_bounds(node)
    if node.dtype.is_float or node.dtype == BOOL or (node.dtype.bits >= 32 and not node.dtype.is_unsigned):
        return low, high
    least, most = limits_of(node.dtype)
    return max(low, least), min(high, most)


@functools.lru_cache(maxsize=4096)
def _unwrapped_bounds(node: Expr) -> tuple[Number, Number]:
    if isinstance(node, Constant):
        return node.value, node.value
    if isinstance(node, Symbol):
        return node.low, node.high
    if node.dtype == BOOL:
        return 0, 1
    if not isinstance(node, Operation) or any(part.dtype.is_float for part in (node, *node.operands)):
        return UNBOUNDED
    (low, high), (other_low, other_high) = bounds(node.operands[-2:][0]), bounds(node.operands[-1])
    match node.name:
        case "cast":
            return low, high
        case "add":
            return low + other_low, high + other_high
        case "sub":
            return low - other_high, high - other_low
        case "mul":
            corners = [a and b and a * b for a in (low, high) for b in (other_low, other_high)]
            return min(corners), max(corners)
        case "floordiv" | "div" if low >= 0 and other_low >= 0:
            return 0, high if math.isinf(high) else high // max(other_low, 1)
        case "floormod" if other_low >= 0:
            return 0, min(other_high - 1, high) if low >= 0 else other_high - 1
        case "min":
            return min(low, other_low), min(high, other_high)
        case "max":
            return max(low, other_low), max(high, other_high)
        case "select":
            return min(low, other_low), max(high, other_high)
        case "and" if other_low >= 0:
            return 0, other_high
    return UNBOUNDED


def bounds(value: Size) -> tuple[Number, Number]:
    """The least and the greatest value."""
    return _bounds(as_expr(value))


def _data_may_overflow(root: Expr) -> bool:
    """Only sizes are trusted to stay small. A sum or a product of other values needs bounds."""

    def is_data(node: Expr) -> bool:
        return node.low < 0 if isinstance(node, Symbol) else not isinstance(node, Constant | Operation)

    return any(
        isinstance(node, Operation)
        and node.name in ("add", "sub", "mul", "cast")
        and any(map(math.isinf, _unwrapped_bounds(node)))
        and any(map(is_data, nodes(node)))
        for node in nodes(root)
    )


@functools.lru_cache(maxsize=4096)
def decided(node: Expr) -> Expr:
    """With the comparisons folded that the bounds of their sides settle."""
    node = node.with_operands(tuple(map(decided, node.operands)))
    # Bounds say nothing of rounding.
    if isinstance(node, Operation) and node.name in ("lt", "le") and not node.operands[0].dtype.is_float:
        (left_low, left_high), (right_low, right_high) = map(bounds, node.operands)
        low, high = right_low - left_high, right_high - left_low
        least = 1 if node.name == "lt" else 0
        if (low >= least or high < least) and not _data_may_overflow(node):
            return constant(low >= least, BOOL)
    return node
