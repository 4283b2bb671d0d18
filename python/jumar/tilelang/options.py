"""Checks the options that `T`'s functions are given."""

from collections.abc import Mapping, Sequence
from typing import Any

# Keywords that guide TileLang's own compiler and cannot change a result. Each function may also have
# `annotations`.
HINTS = {
    "Parallel": "coalesced_width loop_layout prefer_async",
    "Pipelined": "cross_interval group order stage sync",
    "Tensor": "align buffer_type offset_factor scope",
    "alloc_reducer": "replication",
    "atomic_*": "memory_order use_tma",
    "copy": "coalesced_width disable_tma eviction_policy l0_pitch l2_cache_ctrl loop_layout unit_flag_ctrl",
    "gemm": "k_pack policy unit_flag_ctrl wg_wait",
    "rng_init": "generator",
    "serial": "",
    "unroll": "unroll_factor",
}


def ignore_hints(function: str, given: Mapping[str, Any]) -> None:
    """Any other keyword may be meant to change the result, or be a misspelling of one that does."""
    if unknown := given.keys() - {"annotations", *HINTS[function].split()}:
        raise NotImplementedError(f"the option `{min(unknown)}` of T.{function}")


def one_of(given: Any, choices: Sequence[Any], what: str) -> Any:
    if given not in choices:
        raise ValueError(f"{what} is one of {', '.join(map(str, choices))}; not {given!r}")
    return given
