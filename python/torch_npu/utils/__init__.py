"""`torch_npu.utils`."""

from torch_npu.npu import get_cann_version as get_cann_version
