"""What the vendor's build puts before an operator's kernel: types by name, the key, and tiling structs."""

from collections.abc import Iterable, Iterator
from typing import Any

from jumar.operators.arrays import ELEMENT_TYPES, FORMATS, ElementType, type_with


def type_macros(tensors: Iterable[tuple[str, ElementType, int]]) -> Iterator[str]:
    yield from (f"#define {element.graph_name} {element.code}" for element in ELEMENT_TYPES)
    yield from (f"#define FORMAT_{name} {code}" for name, code in FORMATS.items())
    for name, element, format_code in {tensor[0].upper(): tensor for tensor in tensors}.values():
        yield f"#define DTYPE_{name.upper()} {element.kernel_name}"
        yield f"#define ORIG_DTYPE_{name.upper()} {element.graph_name}"
        yield f"#define FORMAT_{name.upper()} {format_code}"


def tiling_struct(name: str, fields: list[dict[str, Any]]) -> str:
    """Laid out as include/jumar/operator/tiling_data.h lays it out on the host."""
    structs = {field["struct"] for field in fields}
    members = {
        field["name"]: ("alignas(8) " if field["type"] in structs else "")
        + f"{field['type']} {field['name']}"
        + (f"[{field['count']}]" if field["count"] else "")
        for field in fields
        if field["struct"] == name
    }
    return f"struct alignas(8) {name} {{" + "".join(f"\n  {member};" for member in members.values()) + "\n};"


def entry_definition(name: str, arguments: int, decisions: dict[str, Any]) -> str:
    """It follows the kernel's file; see include/jumar/operator/entry.h."""
    spelled = [
        type_with("code", argument["value"]).kernel_name if argument["is_type"] else str(argument["value"])
        for argument in decisions.get("template_arguments", [])
    ]
    if spelled:
        return f"JUMAR_ENTRY_NAMED({arguments}, {name}<{', '.join(spelled)}>);"
    return f"JUMAR_ENTRY_FOR_KEY({arguments}, {name}, {decisions['key']}UL);"
