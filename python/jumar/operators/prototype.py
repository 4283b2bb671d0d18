"""An operator's prototype, and how a call's arguments bind to it."""

from dataclasses import dataclass, field
from typing import Any

from jumar.arrays import is_array, type_name
from jumar.operators.arrays import FORMATS, ElementType, Formatted, type_with


@dataclass
class Tensor:
    array: Any
    type: ElementType
    format: int
    shape: list[int]

    @staticmethod
    def of(value: Any) -> "Tensor":
        given = value if isinstance(value, Formatted) else Formatted(value)
        if not is_array(given.array):
            raise TypeError(f"expected an array, not a {type(given.array).__name__}")
        if given.format not in FORMATS:
            raise TypeError(f"Jumar has no format {given.format}; it has {', '.join(FORMATS)}")
        name = type_name(given.array)
        element = type_with("graph_name", given.type) if given.type else type_with("python_name", name)
        return Tensor(given.array, element, FORMATS[given.format], list(given.shape or given.array.shape))

    def described(self) -> dict[str, Any]:
        storage = self.shape if self.format == FORMATS["ND"] else list(self.array.shape)
        return {"type": self.type.code, "format": self.format, "shape": self.shape, "storage": storage}


def allowed(listed: list[int], any_of_them: bool, combination: int, count: int) -> list[int]:
    """DataTypeList, or a list shorter than the others, allows any of its entries in every combination."""
    return [listed[combination]] if len(listed) == count and not any_of_them else listed


@dataclass
class Parameter:
    name: str
    optional: bool
    is_list: bool
    types: list[int]
    formats: list[int]
    any_type: bool
    any_format: bool
    follows: str
    values_needed: bool
    initial: list[float]
    shape_from_kernel: bool

    def types_in(self, combination: int, count: int) -> list[int]:
        return allowed(self.types, self.any_type, combination, count)

    def initial_value(self, code: int) -> float:
        return self.initial[self.types.index(code) if len(self.initial) == len(self.types) else 0]

    def formats_in(self, combination: int, count: int) -> list[int]:
        return allowed(self.formats, self.any_format, combination, count)


@dataclass
class Bound:
    """The tensors of each input and output, and the attributes' values, in the prototype's order."""

    inputs: list[list[Tensor]] = field(default_factory=list)
    outputs: list[list[Tensor]] = field(default_factory=list)
    attributes: list[Any] = field(default_factory=list)


def tensors_of(parameter: Parameter, value: Any) -> list[Tensor]:
    if value is None:
        return []
    many = parameter.is_list and isinstance(value, list | tuple)
    return list(map(Tensor.of, value if many else [value]))


class Prototype:
    def __init__(self, name: str, description: dict[str, Any], chip: dict[str, Any]) -> None:
        def parameters(side: str) -> list[Parameter]:
            changed = {entry["name"]: entry for entry in chip[side]}
            return [Parameter(**changed.get(entry["name"], entry)) for entry in description[side]]

        self.name = name
        self.inputs, self.outputs = parameters("inputs"), parameters("outputs")
        self.attributes: list[dict[str, Any]] = description["attributes"]
        self.launches_for_empty_outputs: bool = description["launches_for_empty_outputs"]
        self.settings: dict[str, str] = chip["settings"]
        self.combinations = max(
            [1, *(len(one.types) for one in self.inputs + self.outputs if not one.any_type)]
        )
        for index in description["inputs_with_values"]:
            self.inputs[index].values_needed = True

    def bind(self, positional: tuple[Any, ...], named: dict[str, Any]) -> Bound:
        if len(positional) > len(self.inputs):
            raise TypeError(f"{self.name} has {len(self.inputs)} inputs, not {len(positional)}")
        given = {parameter.name: value for parameter, value in zip(self.inputs, positional, strict=False)}
        if twice := given.keys() & named.keys():
            raise TypeError(f"{self.name} got {', '.join(sorted(twice))} twice")
        given |= named
        known = [parameter.name for parameter in self.inputs + self.outputs]
        known += [attribute["name"] for attribute in self.attributes]
        if unknown := given.keys() - set(known):
            raise TypeError(f"{self.name} has no {', '.join(sorted(unknown))}; it has {', '.join(known)}")
        required = [one.name for one in self.inputs if not one.optional and not one.is_list]
        required += [attribute["name"] for attribute in self.attributes if attribute["required"]]
        if missing := [name for name in required if given.get(name) is None]:
            raise TypeError(f"{self.name} needs {', '.join(missing)}")

        # An output with the name of an input is that input.
        return Bound(
            [tensors_of(parameter, given.get(parameter.name)) for parameter in self.inputs],
            [tensors_of(parameter, given.get(parameter.name)) for parameter in self.outputs],
            [given.get(attribute["name"], attribute["default"]) for attribute in self.attributes],
        )

    def combination_for(self, bound: Bound) -> int:
        pairs = list(zip(self.inputs + self.outputs, bound.inputs + bound.outputs, strict=True))
        for combination in range(self.combinations):
            if all(self.allows(one, combination, tensor) for one, tensors in pairs for tensor in tensors):
                return combination
        given = ", ".join(f"{one.name}: {tensors[0].type.graph_name}" for one, tensors in pairs if tensors)
        raise TypeError(f"{self.name} does not support these types and formats together: {given}")

    def allows(self, parameter: Parameter, combination: int, tensor: Tensor) -> bool:
        types = parameter.types_in(combination, self.combinations) or [tensor.type.code]
        formats = parameter.formats_in(combination, self.combinations) or [tensor.format]
        return tensor.type.code in types and tensor.format in formats
