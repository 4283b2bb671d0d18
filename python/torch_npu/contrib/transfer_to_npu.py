"""Importing this makes a script that was written for "cuda" use "npu"."""

from collections.abc import Callable
from typing import Any

import torch

from torch_npu import npu


def redirected(value: Any) -> Any:
    if isinstance(value, str | torch.device) and str(value).partition(":")[0] == "cuda":
        return type(value)(str(value).replace("cuda", "npu"))
    return value


def redirecting(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **options: Any) -> Any:
        return function(*map(redirected, arguments), **{name: redirected(options[name]) for name in options})

    return call


class Redirection(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return redirecting(func)(*args, **kwargs or {})


Redirection().__enter__()
for name, value in vars(npu).items():
    if not name.startswith("_") and name in torch.cuda.__all__:
        is_function = callable(value) and not isinstance(value, type)
        setattr(torch.cuda, name, redirecting(value) if is_function else value)
torch.Tensor.cuda = torch.Tensor.npu
torch.Tensor.is_cuda = torch.Tensor.is_npu
torch.nn.Module.cuda = torch.nn.Module.npu
torch.autocast.__init__ = redirecting(torch.autocast.__init__)
