"""The ways to name a device."""

from typing import TypeAlias

import torch

Device: TypeAlias = torch.device | str | int | None


def index_of(device: Device) -> int:
    """None is the current device."""
    if isinstance(device, str | torch.device):
        if (place := torch.device(device)).type != "npu":
            raise ValueError(f"Expected a npu device, but got: {place}")
        return index_of(place.index)
    return int(torch._C._accelerator_getDeviceIndex() if device is None or int(device) < 0 else device)
