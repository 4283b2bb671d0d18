"""The base class of the tests of operator libraries and extensions."""

import unittest
from typing import Any

import torch

run_tests = unittest.main


def on_cpu(value: Any) -> torch.Tensor:
    return torch.as_tensor(value).detach().cpu()


class TestCase(unittest.TestCase):
    def assertRtolEqual(self, x: Any, y: Any, prec: float = 1e-4, prec16: float = 1e-3) -> None:  # noqa: N802
        """Floats may differ by the tolerance, absolutely or relatively; so may that share of them by more."""
        if isinstance(x, list | tuple) and isinstance(y, list | tuple):
            for one, other in zip(x, y, strict=True):
                self.assertRtolEqual(one, other, prec, prec16)
            return
        x, y = on_cpu(x), on_cpu(y)
        super().assertEqual((x.shape, x.dtype), (y.shape, y.dtype))
        tolerance = 0 if not x.is_floating_point() else prec16 if x.itemsize == 2 else prec
        if x.is_floating_point():
            x, y = x.double(), y.double()
            near = ((x - y).abs() <= tolerance * torch.maximum(x.abs(), y.abs()).clamp(min=1)) & (
                x - y
            ).isfinite()
            close = near | (x == y) | (x.isnan() & y.isnan())
        else:
            close = x == y
        wrong = int((~close).sum())
        if wrong > tolerance * x.numel():
            self.fail(f"{wrong} of {x.numel()} elements differ by more than {tolerance}")

    def assertEqual(self, first: Any, second: Any, msg: Any = None) -> None:  # noqa: N802
        if any(hasattr(value, "__array__") for value in (first, second)):
            torch.testing.assert_close(on_cpu(first), on_cpu(second), check_dtype=False, msg=msg)
        else:
            super().assertEqual(first, second, msg)
