"""`tbe.common.platform`: facts about the chip."""

from contextvars import ContextVar

from jumar import runtime
from jumar.chips import chip_named

chosen: ContextVar[str | None] = ContextVar("chosen", default=None)


def set_current_compile_soc_info(soc_version: str, *others: object, **options: object) -> str:
    chosen.set(chip_named(None, soc_version).soc)
    return "success"


def get_soc_spec(key: str) -> int | str:
    chip = chip_named(None, chosen.get()) if chosen.get() else runtime.chip()
    facts: dict[str, int | str] = {
        **{f"{name}_SIZE": size for name, size in chip.memory_bytes.items()},
        **dict.fromkeys(("SOC_VERSION", "FULL_SOC_VERSION"), chip.soc),
        **dict.fromkeys(("CORE_NUM", "CUBE_CORE_CNT"), chip.cube_cores),
        "VECTOR_CORE_CNT": chip.vector_cores,
    }
    if key not in facts:
        raise KeyError(f"`{key}` is not supported by Jumar's tbe, which has {', '.join(facts)}")
    return facts[key]
