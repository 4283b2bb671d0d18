"""torch_npu comes with this module, so scripts import it even if they compile no graph."""

from typing import Any


def __getattr__(name: str) -> Any:
    raise AttributeError(f"`torchair.{name}` is not supported by Jumar, which has no graph engine")
