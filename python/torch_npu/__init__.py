"""Jumar's torch_npu: the device "npu", as a PrivateUse1 back end of torch on the simulated devices."""

import importlib
import sys
from typing import Any

import torch
from jumar import device
from jumar.tile import addresses

from torch_npu import build, operators

# Extensions look for `include` and `lib` beside this module's file.
home = build.built()
__file__ = str(home / "__init__.py")
__version__ = torch.__version__.partition("+")[0]

torch.utils.rename_privateuse1_backend("npu")
device.use_streams_of(home / "lib/libtorch_npu.so")

from torch_npu import npu  # noqa: E402


def npu_format_cast(tensor: torch.Tensor, format: int) -> torch.Tensor:
    return torch.ops.jumar.format_cast(tensor, int(format))


def get_npu_format(tensor: torch.Tensor) -> int:
    """ND."""
    return 2


def __getattr__(name: str) -> Any:
    if name in ("utils", "testing", "contrib"):
        return importlib.import_module(f"torch_npu.{name}")
    if name in operators.__all__:
        return getattr(operators, name)
    raise AttributeError(f"`{name}` is not supported by Jumar's torch_npu")


def data_ptr(tensor: torch.Tensor) -> int:
    """A kernel works on a copy of a CPU tensor, so its launch must know of addresses that lead into one."""
    if tensor.is_cpu and tensor.layout == torch.strided:
        addresses.exposed.add(tensor.untyped_storage())
    return int(torch._C.TensorBase.data_ptr(tensor))


torch.Tensor.data_ptr = data_ptr
torch._register_device_module("npu", npu)
torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
sys.modules["torch.npu.amp"] = sys.modules["torch_npu.npu.amp"] = npu.amp
vars(torch.ops.npu).update({name: getattr(operators, name) for name in operators.__all__})
