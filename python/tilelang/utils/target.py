"""The chip, by tilelang-ascend's names."""

from jumar import runtime


def determine_platform() -> str:
    chip = runtime.chip()
    return "A5" if chip.has("vector_registers") else "A3" if chip.soc.startswith("Ascend910_9") else "A2"
