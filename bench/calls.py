"""Prints the best time of a large and of a small call of `jumar.kernel`, in seconds."""

import time
from pathlib import Path

import jumar
import numpy as np

HERE = Path(__file__).resolve().parent


def best_call(blocks: int, count: int) -> float:
    twice = jumar.kernel(HERE / "double.asc", "twice", "dav-2201", include=[HERE], options=["--threads=2"])
    x, y, times = np.ones(count, np.float32), np.zeros(count, np.float32), []
    for _ in range(7):
        y[:] = 0
        start = time.perf_counter()
        twice[blocks](x, y, count // blocks)
        times.append(time.perf_counter() - start)
    assert (y == 2).all()
    return min(times)


if __name__ == "__main__":
    print(best_call(32, 25 << 20), best_call(1, 4096))
