"""The modelled time of a call, for the front ends' benchmarks and autotuners.

Only kernel launches take time, and they leave their arrays unchanged.
"""

import functools
import math
import sys
from collections.abc import Callable, Sequence

from jumar import runtime
from jumar.errors import CompileError


@functools.cache
def say_that_times_are_modelled() -> None:
    print(
        "jumar: autotuning and do_bench use the modelled time of Jumar's code, not a measurement",
        file=sys.stderr,
    )


def trial_of(call: Callable[[], object]) -> runtime.Trial:
    say_that_times_are_modelled()
    with runtime.trial() as trial:
        call()
    return trial


def milliseconds_if_it_fits(call: Callable[[], object]) -> float:
    """Infinite for a kernel that does not fit on the chip."""
    try:
        return trial_of(call).time_us / 1000
    except CompileError as error:
        if error.kind != "capacity":
            raise
        return math.inf


def at_quantiles(time: float, quantiles: Sequence[float] | None) -> float | list[float]:
    return [time] * len(quantiles) if quantiles and len(quantiles) > 1 else time
