"""Printing from a kernel."""

import re
from collections.abc import Sequence
from typing import Any

from jumar.tilelang import common, loops, tracing
from jumar.tilelang.ascend.operands import run_of
from jumar.tilelang.buffers import Buffer


def printf(format_str: str, *args: Any) -> None:
    wanted = len(re.findall(r"%[^%]", format_str.replace("%%", "")))
    if wanted != len(args):
        raise ValueError(f"the format {format_str!r} takes {wanted} values, and is given {len(args)}")
    if any(isinstance(value, Buffer) for value in args):
        raise NotImplementedError("the address of a buffer in T.printf")
    tracing.call("print", *args, text=format_str, numbers=[1])


def dump_tensor(tensor: Buffer, desc: int, dump_size: Any, shape_info: Sequence[Any] = ()) -> None:
    """Prints the first `dump_size` elements, in rows as long as the last of `shape_info`."""
    if tensor.holds_matrices:
        raise NotImplementedError("T.dump_tensor of L1 or L0")
    elements, width = run_of(tensor, dump_size), shape_info[-1] if shape_info else dump_size
    printf(f"`{tensor}` (%d), {tensor.dtype}:\n", desc)
    with loops.counting("start", 0, dump_size, width) as start:
        with loops.counting("lane", start, common.min(start + width, dump_size)) as lane:
            printf("%f " if tensor.dtype.is_float else "%d ", elements[lane])
        printf("\n")
