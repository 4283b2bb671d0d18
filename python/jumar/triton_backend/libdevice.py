"""triton.language.extra.cann.libdevice."""

import math
from collections.abc import Callable
from typing import Any

import triton.language as tl

from jumar.triton_backend import library
from jumar.triton_backend.builtins import builtin, in_float32, missing, plain, tile_op

# fmt: off
ROUNDINGS = {"floor", "ceil", "rint", "trunc", "round"}
FUNCTIONS = {
    "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sqrt", "rsqrt", "erf",
    *ROUNDINGS, "sin", "cos", "tan", "asin", "acos", "atan",
    "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "atan2", "pow", "hypot", "copysign",
}
SYNONYMS = {"nearbyint": "rint", "fast_expf": "exp", "fast_logf": "log", "fast_powf": "pow"}
# fmt: on


def math_function(name: str) -> Callable[..., Any]:
    @builtin
    def call(first: Any, *rest: Any, _semantic: Any = None, _generator: Any = None) -> Any:
        tensors = [_semantic.to_tensor(plain(operand)) for operand in (first, *rest)]
        operands = tl.core.binary_op_type_legalization(*tensors, _semantic) if rest else tensors
        dtype = operands[0].dtype
        if dtype.is_floating():
            return tile_op(_semantic, f"math {name}", operands, operands[0].type)
        if name in ROUNDINGS:
            return operands[0]
        if name == "pow":
            return _generator.call_JitFunction(library.integer_power, list(operands), {})
        return call(*(_semantic.cast(operand, tl.float32) for operand in operands), _semantic=_semantic)

    return call


@builtin
def isnan(x: Any, _semantic: Any = None) -> Any:
    return _semantic.not_equal(x, x)


@builtin
def isinf(x: Any, _semantic: Any = None) -> Any:
    return _semantic.equal(tl.abs(x, _semantic=_semantic), math.inf)


@builtin
def isfinited(x: Any, _semantic: Any = None) -> Any:
    return _semantic.less_than(tl.abs(x, _semantic=_semantic), math.inf)


@builtin
def signbit(x: Any, _semantic: Any = None) -> Any:
    return _semantic._signbit(x)


@builtin
def relu(x: Any, _semantic: Any = None) -> Any:
    return _semantic.maximum(x, _semantic.cast(_semantic.to_tensor(0), x.dtype), tl.PropagateNan.ALL)


@builtin
def reciprocal(x: Any, _semantic: Any = None) -> Any:
    return _semantic.truediv(1.0, x)


@builtin
def fast_dividef(x: Any, y: Any, _semantic: Any = None) -> Any:
    return _semantic.truediv(_semantic.to_tensor(x), _semantic.to_tensor(y))


@builtin
def fmod(x: Any, y: Any, _semantic: Any = None) -> Any:
    return _semantic.mod(_semantic.to_tensor(x), _semantic.to_tensor(y))


erfinv, lgamma, gamma, cyl_bessel_i0 = map(
    in_float32, (library.erfinv, library.lgamma, library.gamma, library.cyl_bessel_i0)
)
tgamma = gamma
nextafter = library.nextafter
finitef = isfinited
div_rn = fast_dividef


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    if name in ("abs", "fma"):
        return getattr(tl, name)
    return (
        math_function(SYNONYMS.get(name, name))
        if name in FUNCTIONS or name in SYNONYMS
        else missing(f"libdevice.{name}")
    )
