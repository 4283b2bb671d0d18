"""Translates a Triton module to tile IR: inlines its calls, and makes branches of its early returns."""

import os
from collections import ChainMap
from collections.abc import Sequence

import triton

from jumar.tile.traced import Traced
from jumar.tile.writer import Location, Value, Writer
from jumar.triton_backend.mlir import Block, Op
from jumar.triton_backend.operations import View, parse_type, translate_operation, unsupported

Operand = Value | View
Scope = ChainMap[str, Operand]

TERMINATORS = ("tt.return", "scf.yield", "scf.condition", "tt.reduce.return", "tt.scan.return")
# Code that is inlined from here takes the line of its call.
LIBRARIES = (os.path.dirname(triton.__file__) + os.sep, os.path.dirname(__file__) + os.sep)


def flattened(operands: Sequence[Operand]) -> list[Value]:
    return [
        part for operand in operands for part in (operand.parts() if isinstance(operand, View) else [operand])
    ]


def regrouped(parts: Sequence[Value], like: Sequence[Operand]) -> list[Operand]:
    rest = iter(parts)
    return [
        model.with_parts([next(rest) for _ in model.parts()]) if isinstance(model, View) else next(rest)
        for model in like
    ]


class Translator:
    def __init__(self, functions: Sequence[Op], location: Location) -> None:
        self.out = Writer(location)
        self._functions = {function.string("sym_name"): function for function in functions}

    def blocks(
        self, region: Sequence[Block], arguments: Sequence[Operand], outer: Scope, start: str | None = None
    ) -> list[Operand]:
        """Translates from one block of a region to its end, and returns what it yields."""
        block = next(block for block in region if start in (None, block.label))
        scope = outer.new_child(
            {argument.name: value for argument, value in zip(block.arguments, arguments, strict=True)}
        )
        for op in block.ops:
            if op.location is not None and not op.location.file.startswith(LIBRARIES):
                self.out.location, self.out.hint = op.location, op.hint
            operands = [scope[name] for name in op.operands]
            if op.name in TERMINATORS:
                return operands
            if op.name == "cf.br":
                return self.blocks(region, operands, scope, op.successors[0])
            if op.name == "cf.cond_br":
                # Each arm takes its own copy of all that follows it.
                cut = 1 + op.integers("operandSegmentSizes")[1]
                arms = [
                    (region, operands[1:cut], op.successors[0]),
                    (region, operands[cut:], op.successors[1]),
                ]
                return self.branch(flattened(operands)[0], arms, scope)
            scope.update(zip(op.results, self.op(op, operands, scope), strict=True))
        return []

    def op(self, op: Op, operands: list[Operand], scope: Scope) -> list[Operand]:
        values = flattened(operands)
        if op.name == "tt.call":
            return self.blocks(self._functions[op.string("callee")].regions[0], operands, ChainMap())
        if op.name == "scf.if":
            return self.branch(values[0], [(region, [], None) for region in op.regions], scope)
        if op.name == "scf.for":
            return self.loop("for", op, values, operands[:1], operands[3:], scope)
        if op.name == "scf.while":
            return self.loop("while", op, values, [], operands, scope)
        if op.name in ("tt.reduce", "tt.scan"):
            return self.combine(op, values, scope)
        return translate_operation(self.out, op, operands)

    def branch(
        self,
        condition: Value,
        arms: Sequence[tuple[Sequence[Block], Sequence[Operand], str | None]],
        scope: Scope,
    ) -> list[Operand]:
        with self.out.with_regions("if", [condition]) as types:
            for region, arguments, start in arms:
                self.out.begin_region([])
                yielded = self.blocks(region, arguments, scope, start) if region else []
                self.out.end_region(flattened(yielded))
            types += [value.type for value in flattened(yielded)]
        return regrouped(self.out.results, yielded)

    def loop(
        self,
        opcode: str,
        op: Op,
        operands: Sequence[Value],
        counter: Sequence[Operand],
        carried: Sequence[Operand],
        scope: Scope,
    ) -> list[Operand]:
        like = [*counter, *carried]
        with self.out.with_regions(opcode, operands) as types:
            for region in op.regions:
                named = zip(region[0].arguments, like, strict=True)
                arguments = [
                    self.out.value(part.type, argument.hint)
                    for argument, model in named
                    for part in flattened([model])
                ]
                self.out.begin_region(arguments)
                yielded = flattened(self.blocks(region, regrouped(arguments, like), scope))
                # Triton's test passes its arguments on unchanged, so only the condition matters.
                self.out.end_region(yielded[:1] if opcode == "while" and region is op.regions[0] else yielded)
            types += [value.type for value in flattened(carried)]
        return regrouped(self.out.results, carried)

    def combine(self, op: Op, operands: Sequence[Value], scope: Scope) -> list[Operand]:
        numbers = [op.integer("axis")] + (
            [int(op.properties["reverse"] == "true")] if op.name == "tt.scan" else []
        )
        with self.out.with_regions(op.name.removeprefix("tt."), operands, numbers) as types:
            arguments = [self.out.value(operand.type.shaped(())) for operand in 2 * list(operands)]
            self.out.begin_region(arguments)
            self.out.end_region(flattened(self.blocks(op.regions[0], arguments, scope)))
            types += [parse_type(self.out, type_) for type_ in op.types]
        return list(self.out.results)


def translate(functions: Sequence[Op]) -> Traced:
    entry = next(function for function in functions if function.string("sym_visibility") == "public")
    location = entry.location or Location("<unknown>", 1)
    translator = Translator(functions, location)
    out = translator.out
    parameters = []
    for argument in entry.regions[0][0].arguments:
        if "tensordesc" in argument.type:
            raise unsupported(
                out,
                "a tensor descriptor made on the host",
                "make it in the kernel with tl.make_tensor_descriptor",
            )
        parameters.append(out.value(parse_type(out, argument.type), argument.hint))
    translator.blocks(entry.regions[0], parameters, ChainMap())
    return out.traced(entry.string("sym_name"), parameters)
