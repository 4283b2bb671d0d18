"""What a `for` statement of a kernel can iterate over."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from jumar.tilelang.algebra import bounds, simplified
from jumar.tilelang.buffers import count_of, shape_of
from jumar.tilelang.dtypes import INT32, promoted
from jumar.tilelang.expressions import Symbol, as_expr, binary
from jumar.tilelang.options import ignore_hints
from jumar.tilelang.statements import Loop
from jumar.tilelang.tracing import add, inside, kept


@dataclass(frozen=True)
class Iteration:
    """A loop of the kernel. Given the names of its targets, `enter` opens it and gives their values."""

    enter: Callable[[Sequence[str]], contextlib.AbstractContextManager[Any]]


@contextlib.contextmanager
def counting(name: str, start: Any, stop: Any, step: Any = 1, **options: Any) -> Iterator[Symbol]:
    start, stop, step = (kept(simplified(value)) for value in (start, stop, step))
    if isinstance(step, int) and step == 0:
        raise ValueError("the step of a loop must not be zero")
    dtype = promoted(INT32, promoted(as_expr(start).dtype, as_expr(stop).dtype))
    if isinstance(step, int) and step < 0:
        with counting(name, 0, (start - stop - step - 1) // -step, **options) as count:
            yield start + count * step
        return
    index = Symbol(name, dtype, bounds(start)[0], bounds(stop)[1] - 1)
    with inside(add(Loop(index, start, stop, step, **options))):
        yield index


def over_range(start: Any, stop: Any, step: Any = None, stages: int = 0) -> Iteration:
    first, end = (0, start) if stop is None else (start, stop)
    return Iteration(lambda names: counting(names[0], first, end, 1 if step is None else step, stages=stages))


def Pipelined(start: Any, stop: Any = None, num_stages: int = 0, **hints: Any) -> Iteration:
    """Its meaning is that of a serial loop."""
    ignore_hints("Pipelined", hints)
    return over_range(start, stop, stages=int(num_stages))


def serial(start: Any, stop: Any = None, step: Any = None, **hints: Any) -> Iteration:
    ignore_hints("serial", hints)
    return over_range(start, stop, step)


def unroll(
    start: Any, stop: Any = None, step: Any = None, *, explicit: bool = False, **hints: Any
) -> Iteration | range:
    ignore_hints("unroll", hints)
    limits = (0, start) if stop is None else (start, stop)
    sizes = [simplified(size) for size in (*limits, 1 if step is None else step)]
    is_static = all(isinstance(size, int) for size in sizes)
    return range(*sizes) if explicit and is_static else serial(*sizes)


def nest(extents: Sequence[Any], parallel: bool) -> Iteration:
    @contextlib.contextmanager
    def enter(names: Sequence[str]) -> Iterator[Any]:
        with contextlib.ExitStack() as stack:
            indices = [
                stack.enter_context(counting(name, 0, extent, parallel=parallel))
                for name, extent in zip([*names, *"i" * len(extents)], extents, strict=False)
            ]
            yield indices if len(indices) > 1 else indices[0]

    return Iteration(enter)


def grid(*extents: Any) -> Iteration:
    return nest(extents, parallel=False)


def Parallel(*extents: Any, **hints: Any) -> Iteration:
    ignore_hints("Parallel", hints)
    return nest(extents, parallel=True)


def Persistent(
    domain: Sequence[Any], wave_size: Any, index: Any, group_size: Any = 8, num_stages: int = 0
) -> Iteration:
    """Deals the tiles to the cores. A wave covers a band of `group_size` columns, which share inputs."""
    *outer, columns = sizes = shape_of(domain)

    @contextlib.contextmanager
    def enter(names: Sequence[str]) -> Iterator[Any]:
        with counting("tile", index, count_of(sizes), wave_size, stages=int(num_stages)) as tile:
            if not outer:
                yield tile
                return
            band, within = tile // count_of([*outer, group_size]), tile % count_of([*outer, group_size])
            width = binary("max", binary("min", group_size, columns - band * group_size), 1)
            rest, position = within // width, [band * group_size + within % width]
            for size in reversed(outer):
                rest, position = rest // size, [rest % size, *position]
            yield position

    return Iteration(enter)
