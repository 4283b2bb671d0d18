"""`torch.npu.amp`: torch's own, for this device."""

import functools
from typing import Any

import torch

custom_fwd = functools.partial(torch.amp.custom_fwd, device_type="npu")
custom_bwd = functools.partial(torch.amp.custom_bwd, device_type="npu")
GradScaler = functools.partial(torch.amp.GradScaler, "npu")


def autocast(enabled: bool = True, dtype: torch.dtype = torch.float16, cache_enabled: bool = True) -> Any:
    return torch.autocast("npu", dtype, enabled, cache_enabled)
