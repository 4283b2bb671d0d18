"""Seeded random tile programs agree three ways: interpreted, and compiled with and without the rewrites.

JUMAR_RANDOM_PROGRAMS sets how many. All values are small whole numbers, so every result is exact.
"""

import os
import random

import numpy as np
import pytest
from jumar import runtime
from jumar.tile.launching import Facts, TileKernel, kernel_text
from jumar.tile.traced import Traced
from jumar.tile.writer import Location, Type, Writer
from running import jumar

INDEX = Type("i32")
NUMPY_TYPES = {"f32": "f4", "f16": "f2", "i32": "i4"}
OUTPUTS = 4
SPARE_ROWS = 8  # of the inputs, for loops to advance into


class Program:
    """Works on `rows` x `columns` matrices, one tile of rows to a program."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.out = Writer(Location("random.tile", 1))
        self.shape = self.random.choice([3, 8, 17]), self.random.choice([5, 16, 40, 70])
        self.programs = self.random.choice([2, 53])
        self.rows = self.shape[0] * self.programs - self.random.randrange(self.shape[0])
        self.columns = self.shape[1] - self.random.randrange(3)
        self.inputs = [self.out.value(Type(element, pointer=True), "x") for element in NUMPY_TYPES]
        self.outputs = [self.out.value(Type("f32", pointer=True), "out") for _ in range(OUTPUTS)]
        self.sizes = [self.out.value(INDEX, "rows"), self.out.value(INDEX, "columns")]
        self.program = self.out.op("program_id", [], INDEX, [0])
        first = self.out.binary("mul", self.program, self.number(self.shape[0]))
        self.indices = [self.out.binary("add", self.iota(0), first), self.iota(1)]
        self.pool = [self.load(self.pointers(array)) for array in self.inputs]
        for output in self.outputs:
            self.grow(6, depth=0)
            data = self.out.binary("add", self.pool[-1], self.pick())
            self.out.effect("store", [self.pointers(output, wraps=False), self.inside(0, 1), data])

    def number(self, value, type_=INDEX):
        return self.out.constant(value, type_)

    def iota(self, axis):
        return self.out.op("iota", [], Type("i32", (self.shape[axis],)), [0])

    def pick(self):
        return self.random.choice(self.pool[-6:])

    def inside(self, *axes):
        mask = self.number(1, Type("i1", self.shape))
        for axis in axes:
            mask = self.out.binary(
                "and",
                mask,
                self.out.along(self.out.binary("lt", self.indices[axis], self.sizes[axis]), axis, self.shape),
            )
        return mask

    def pointers(self, array, wraps=None):
        self.wraps = self.random.random() < 0.4 if wraps is None else wraps
        rows = self.out.binary("rem", self.indices[0], self.sizes[0]) if self.wraps else self.indices[0]
        starts = self.out.along(self.out.binary("mul", rows, self.sizes[1]), 0, self.shape)
        offsets = self.out.binary("add", starts, self.out.along(self.indices[1], 1, self.shape))
        return self.out.binary("advance", self.out.broadcast(array, self.shape), offsets)

    def load(self, pointers):
        data = pointers.type.of(pointers.type.element)
        mask = self.inside(1) if self.wraps else self.inside(0, 1)
        return self.out.convert(
            self.out.op("load", [pointers, mask, self.number(self.random.randrange(2), data)], data), "f32"
        )

    def clamped(self, value):
        return self.out.binary(
            "max", self.out.binary("min", value, self.number(7, value.type)), self.number(-7, value.type)
        )

    def grow(self, count, depth):
        makers = [self.arithmetic, self.arithmetic, self.select, self.reduce, self.reload, self.dot]
        for _ in range(count):
            self.out.location = Location("random.tile", len(self.out.lines))
            nested = [lambda: self.loop(depth + 1), lambda: self.branch(depth + 1)] if depth < 2 else []
            self.pool.append(self.clamped(self.random.choice(makers + nested)()))

    def arithmetic(self):
        element = self.random.choice(["f32", "f16", "bf16", "i32", "i16", "i64"])
        operands = (self.out.convert(self.pick(), element) for _ in range(2))
        return self.out.convert(
            self.out.binary(self.random.choice(["add", "sub", "mul", "min"]), *operands), "f32"
        )

    def select(self):
        element = self.random.choice(["f32", "i32"])
        operands = (self.out.convert(self.pick(), element) for _ in range(2))
        condition = self.out.binary(self.random.choice(["lt", "le", "eq", "ne"]), *operands)
        return self.out.op(
            "select",
            [self.out.binary("or", condition, self.inside(0)), self.pick(), self.pick()],
            Type("f32", self.shape),
        )

    def reduce(self):
        axis = self.random.choice([0, 1, 1])
        with self.out.with_regions("reduce", [self.pick()], [axis]) as types:
            self.out.begin_region(pair := [self.out.value(Type("f32")) for _ in range(2)])
            self.out.end_region([self.out.binary(self.random.choice(["add", "max"]), *pair)])
            types.append(Type("f32", (self.shape[1 - axis],)))
        return self.out.binary("sub", self.pick(), self.out.along(self.out.results[0], 1 - axis, self.shape))

    def reload(self):
        return self.load(self.pointers(self.random.choice(self.inputs)))

    def dot(self):
        if self.programs > 2:
            return self.arithmetic()
        element, (rows, columns) = self.random.choice(["f16", "f32"]), self.shape
        left, right, last = (self.out.convert(self.pick(), element) for _ in range(3))
        turned = self.out.op("permute", [right], Type(element, (columns, rows)), [1, 0])
        square = Type("f32", (rows, rows))
        middle = self.out.convert(
            self.clamped(self.out.op("dot", [left, turned, self.number(0, square)], square)), element
        )
        return self.out.op("dot", [middle, last, self.pick()], Type("f32", self.shape))

    def scoped(self, arguments, depth, finish):
        outer = list(self.pool)
        self.pool += arguments
        self.grow(2, depth)
        self.out.end_region(finish())
        self.pool = outer

    def loop(self, depth):
        trips = self.out.binary(
            "rem", self.out.binary("add", self.program, self.number(self.random.randrange(4))), self.number(4)
        )
        carried = [self.pick(), self.pick(), self.pointers(self.random.choice(self.inputs))]
        with self.out.with_regions("for", [self.number(0), trips, self.number(1), *carried]) as types:
            arguments = [self.out.value(type_) for type_ in [INDEX, *(value.type for value in carried)]]
            self.out.begin_region(arguments)
            _, first, second, pointers = arguments
            advanced = self.out.binary("advance", pointers, self.sizes[1])
            self.scoped([first, second, self.load(pointers)], depth, lambda: [self.pool[-1], first, advanced])
            types += [value.type for value in carried]
        return self.out.binary("add", *self.out.results[:2])

    def branch(self, depth):
        with self.out.with_regions(
            "if",
            [self.out.binary("eq", self.out.binary("rem", self.program, self.number(2)), self.number(0))],
        ) as types:
            for _ in range(2):
                self.out.begin_region([])
                self.scoped([], depth, lambda: [self.pool[-1]])
            types.append(Type("f32", self.shape))
        return self.out.results[0]


@pytest.mark.parametrize("seed", range(int(os.environ.get("JUMAR_RANDOM_PROGRAMS", 2))))
def test_random_programs_agree_three_ways(seed, tmp_path, monkeypatch):
    program = Program(seed)
    parameters = [*program.inputs, *program.outputs, *program.sizes]
    traced = Traced("random", '"random.tile":1', list(map(str, parameters)), "\n".join(program.out.lines))
    grid, sizes = (program.programs, 1, 1), [program.rows, program.columns]
    data = np.random.default_rng(seed)
    inputs = [
        data.integers(-4, 5, (program.rows + SPARE_ROWS, program.columns)).astype(type_)
        for type_ in NUMPY_TYPES.values()
    ]

    arrays = [*inputs, *np.zeros((OUTPUTS, *sizes), "f4")]
    files = [tmp_path / f"{number}.bin" for number in range(len(arrays))]
    for array, file in zip(arrays, files, strict=True):
        array.tofile(file)
    facts = Facts(
        {number: number for number in range(len(arrays))}, dict(enumerate(sizes, len(arrays))), grid
    )
    (tmp_path / "random.tile").write_text(kernel_text(traced, facts))
    done = jumar("compile", tmp_path / "random.tile", "--interpret", *(f"--array={file}" for file in files))
    assert done.returncode == 0, done.stderr
    expected = [np.fromfile(file, "f4").reshape(sizes) for file in files[-OUTPUTS:]]
    assert np.any(expected)

    for options in ("", "--no-rewrites"):
        monkeypatch.setenv("JUMAR_OPTIONS", options)
        outputs = [np.zeros(sizes, "f4") for _ in range(OUTPUTS)]
        with runtime.targeting(["dav-2201", "dav-3510"][seed % 2]):
            TileKernel(traced, [True] * len(parameters)).launch(grid, [*inputs, *outputs, *sizes])
        assert np.array_equal(outputs, expected), options
