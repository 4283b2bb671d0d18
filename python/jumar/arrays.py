"""One view of NumPy arrays and torch tensors."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_numpys_own(name: str) -> bool:
    return hasattr(np, name)


def numpy_type(name: str) -> np.dtype[Any]:
    if is_numpys_own(name):
        return np.dtype(name)
    # Importing this takes longer than the rest of the package together.
    import ml_dtypes

    return np.dtype(getattr(ml_dtypes, name, name))


def is_torch(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or is_torch(value)


def is_on_device(value: Any) -> bool:
    return is_torch(value) and value.device.type == "npu"


def type_name(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.") if is_torch(array) else str(array.dtype.name)


def strides_in_bytes(array: Any) -> tuple[int, ...]:
    return (
        tuple(step * array.itemsize for step in array.stride()) if is_torch(array) else tuple(array.strides)
    )


def place_beside(arguments: Sequence[Any]) -> Any:
    """The device of torch's for a call's outputs, or none if it has no tensor."""
    places = [argument.device for argument in arguments if is_torch(argument)]
    return next((place for place in places if place.type == "npu"), places[0] if places else None)


def as_numpy(array: Any) -> NDArray[Any]:
    """Shares the array's memory. For a tensor on the device, the caller sees to the order of its use."""
    if isinstance(array, np.ndarray):
        return array
    if is_on_device(array):
        array = sys.modules["torch"].ops.jumar.on_cpu(array.detach())
    name = type_name(array)
    if is_numpys_own(name):
        return np.asarray(array.detach().numpy())
    same_size = getattr(sys.modules["torch"], f"int{8 * array.element_size()}")
    return np.asarray(array.detach().view(same_size).numpy()).view(numpy_type(name))
