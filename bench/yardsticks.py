"""The peers that Jumar is measured against. Each returns the best of seven times, in seconds."""

import ctypes
import ctypes.util
import timeit
from collections.abc import Callable

import numpy as np


def best_of_seven(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=7))


def openblas_sgemm(threads: int) -> float:
    """1024 by 2048 by 4096, by the system's OpenBLAS."""
    name = ctypes.util.find_library("openblas")
    if name is None:
        raise SystemExit("OpenBLAS is missing; `make bench` installs it")
    blas = ctypes.CDLL(name)
    blas.openblas_set_num_threads(threads)
    m, k, n = 1024, 2048, 4096
    arrays = [np.ones(shape, np.float32) for shape in ((m, k), (k, n), (m, n))]
    a, b, c = (ctypes.c_void_p(array.ctypes.data) for array in arrays)
    row_major, as_is = 101, 111
    one, zero = ctypes.c_float(1), ctypes.c_float(0)
    return best_of_seven(
        lambda: blas.cblas_sgemm(row_major, as_is, as_is, m, n, k, one, a, k, b, n, zero, c, n)
    )


def numpy_add() -> float:
    x, y, z = (np.ones(16 << 20, np.float32) for _ in range(3))
    return best_of_seven(lambda: np.add(x, y, out=z))


def numpy_softmax() -> float:
    x = np.random.default_rng(0).standard_normal((4096, 4096), np.float32)

    def softmax() -> object:
        powers = np.exp(x - x.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)

    return best_of_seven(softmax)
