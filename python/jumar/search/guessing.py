"""Inputs for an operator that ships no case list: from the sketches in its tests, or from its prototype."""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from jumar.operators.arrays import FORMATS
from jumar.operators.prototype import Prototype
from jumar.search.inputs import Input, Spec, Tensors
from jumar.search.shipped import PLAIN_FORMATS, TYPES, Shipped

Shape = tuple[int, ...]
Combination = dict[str, tuple[str, str]]  # each parameter's type and format

SHAPES = [(96,), (48, 96), (6, 48, 96), (3, 16, 48, 32), (3, 16, 6, 48, 32)]
INTEGERS = 1, 0, -1, 2
TYPE_OF_CODE = {one.code: one.graph_name for one in TYPES}


def combinations_of(prototype: Prototype) -> list[Combination]:
    names = [parameter.name for parameter in prototype.inputs + prototype.outputs]
    found: list[Combination] = []
    for choices in prototype.combinations:
        # A parameter with a list of its own may have any type of it.
        for turn in range(max((len(one["types"]) for one in choices), default=0) or 1):
            combination = {}
            for name, one in zip(names, choices, strict=True):
                code = one["types"][turn % len(one["types"])] if one["types"] else 0
                formats = [plain for plain in PLAIN_FORMATS if FORMATS[plain] in (one["formats"] or [2])]
                if code in TYPE_OF_CODE and formats:
                    combination[name] = TYPE_OF_CODE[code], formats[0]
            needed = (one.name for one in prototype.inputs + prototype.outputs if not one.optional)
            if combination.keys() >= set(needed) and combination not in found:
                found.append(combination)
    return found


def retyped(call: Input, combination: Combination) -> Input:
    def layout_of(spec: Spec, listed: str) -> str:
        return spec.format if listed == "ND" else listed

    def changed(side: Tensors) -> Tensors:
        return {
            name: tuple(
                replace(spec, type=combination[name][0], format=layout_of(spec, combination[name][1]))
                for spec in specs
            )
            for name, specs in side.items()
            if name in combination
        }

    return replace(call, tensors=changed(call.tensors), outputs=changed(call.outputs), is_shipped=False)


def relatives_of(shape: Shape) -> list[Shape]:
    """What another tensor's shape commonly is, beside one of this shape."""
    rows, last = shape[:-1], shape[-1:]
    return [shape, last, (1,), (), rows, shape[:1], shape[1:2], (*rows, 1), shape[::-1], (len(shape),)]


class Guesser:
    def __init__(self, prototype: Prototype, shipped: Shipped, source: random.Random) -> None:
        self.prototype, self.shipped, self.source = prototype, shipped, source
        self.combinations = combinations_of(prototype)

    def made_of(
        self, combination: Combination, shapes: Sequence[Shape | None], attributes: dict[str, Any]
    ) -> Input:
        """The shapes are those of the inputs and then of the outputs, with None for one that is absent."""
        parameters = self.prototype.inputs + self.prototype.outputs
        sides: tuple[dict[str, tuple[Spec, ...]], ...] = {}, {}
        for index, (parameter, shape) in enumerate(zip(parameters, shapes, strict=False)):
            if shape is not None and parameter.name in combination:
                element, layout = combination[parameter.name]
                specs = (Spec(element, shape, layout),) * (2 if parameter.is_list else 1)
                sides[index >= len(self.prototype.inputs)][parameter.name] = specs
        return Input(sides[0], self.attributes(attributes), sides[1])

    def attributes(self, known: dict[str, Any]) -> dict[str, Any]:
        chosen = {}
        for attribute in self.prototype.attributes:
            name, default = attribute["name"], attribute["default"]
            if known.get(name) is not None:
                chosen[name] = known[name]
            elif attribute["required"] and not default:
                chosen[name] = self.value_like(default)
        return chosen

    def value_like(self, default: Any) -> Any:
        pick = self.source.choice
        if isinstance(default, list):
            return [pick(INTEGERS)] * pick([1, 1, 2, 3, 4, 5])
        if isinstance(default, str):
            return pick(sorted(self.shipped.words) or [""])
        return default if isinstance(default, bool) else 1.0 if isinstance(default, float) else pick(INTEGERS)

    def from_sketches(self) -> Iterator[Input]:
        inputs = self.prototype.inputs
        for shapes, types, attributes in self.shipped.sketches:
            combination = max(
                self.combinations,
                key=lambda one: sum(own[0] == given for own, given in zip(one.values(), types, strict=False)),
            )
            yield self.made_of(combination, shapes, attributes)
            if any(one.optional for one in inputs):
                rest = iter(shapes)
                needed = [None if one.optional else next(rest, None) for one in inputs]
                yield self.made_of(combination, [*needed, *rest], attributes)

    def alike(self) -> Iterator[Input]:
        """Every tensor has one shape."""
        for shape, combination in itertools.product(SHAPES, self.combinations[:2]):
            shapes = [None if one.optional else shape for one in self.prototype.inputs]
            yield self.made_of(combination, shapes + [shape] * len(self.prototype.outputs), {})

    def at_random(self) -> Input:
        pick = self.source.choice
        seen, _, attributes = pick([*self.shipped.sketches[:8], ([], [], {})])
        shape = pick(seen[:2] or SHAPES)
        # Few kinds of shape at a time, as the tensors of an operator fall into a few groups.
        others = [shape, *(pick(relatives_of(shape) + seen) for _ in range(pick([1, 1, 2, 3])))]
        has_optional = pick([0, 0.5, 1])
        shapes = [
            None
            if one.optional and self.source.random() >= has_optional
            else pick(others)
            if index
            else shape
            for index, one in enumerate(self.prototype.inputs)
        ]
        shapes += [pick(others) for _ in self.prototype.outputs]
        return replace(
            self.made_of(pick(self.combinations), shapes, attributes), indices=pick(["zeros", "ones"])
        )

    def with_optional_changed(self, call: Input) -> Input:
        names = [one.name for one in self.prototype.inputs if one.optional]
        if not names or not call.tensors:
            return call
        name, tensors = self.source.choice(names), dict(call.tensors)
        if tensors.pop(name, None) is None:
            fitting = [one for one in self.combinations if retyped(call, one).tensors == call.tensors]
            shape = self.source.choice(relatives_of(self.source.choice([*call.specs()]).shape))
            for element, layout in (one[name] for one in fitting[:1] if name in one):
                tensors[name] = (Spec(element, shape, layout),)
        ordered = {one.name: tensors[one.name] for one in self.prototype.inputs if one.name in tensors}
        return replace(call, tensors=ordered, is_shipped=False)
