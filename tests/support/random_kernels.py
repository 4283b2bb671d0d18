"""Writes seeded Triton kernels that are hard on a compiler, and whose results the language fully defines.

Indices wrap and change their type, masks compare them signed and unsigned, data holds the extremes of each
type, and combiners are associative but do not commute. Only `rounded` may differ in its last bits.
"""

import math
import random

import numpy as np
import numpy_language

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "int32", "int32", "uint32", "int64", "uint64"]
FLOATS = ["float32", "float32", "float32", "float16", "bfloat16"]
SHAPES = [(1, 256), (1, 1000), (2, 512), (4, 64), (3, 40), (17, 21), (70, 8), (16, 32), (32, 64)]

COMBINERS = """
@jit
def affine(gain, offset, next_gain, next_offset):
    return gain * next_gain, offset * next_gain + next_offset

@jit
def last_positive(key, value, next_key, next_value):
    return tl.where(next_key > 0, next_key, key), tl.where(next_key > 0, next_value, value)

@jit
def first_and_last(first, last, next_first, next_last):
    return first, next_last
"""


def numpy_type(name):
    return getattr(numpy_language, name)


def hard_values(generator, name, count):
    """Small numbers, any bit patterns, and the extremes."""
    type_ = np.dtype(numpy_type(name))
    if "int" in name:
        limits = np.iinfo(type_)
        extremes = np.array([limits.min, limits.min + 1, limits.max, limits.max // 2 + 1, 0], type_)
        small = generator.integers(-9, 10, count).astype(type_)
    else:
        extremes = np.array([math.nan, math.inf, -math.inf, -0.0, 65504, 3e38, 1e-40, 2**24, 0.1]).astype(
            type_
        )
        small = (generator.integers(-40, 40, count) / 4).astype(type_)
    patterns = generator.integers(0, 256, count * type_.itemsize, "u1").view(type_)
    kind = generator.choice(3, count, p=generator.dirichlet([2, 1, 1]))
    return np.where(kind == 0, small, np.where(kind == 1, patterns, generator.choice(extremes, count)))


class RandomKernel:
    def __init__(self, seed):
        self.random, self.generator = random.Random(seed), np.random.default_rng(seed)
        self.shape = rows, columns = self.random.choice(SHAPES)
        self.programs = self.random.choice([1, 2, 3, 3, 51 if rows * columns < 400 else 2])
        self.size = 2 * rows * columns + 16  # of each input, and of each program's share of an output
        self.arrays, self.scalars, self.table = {}, {}, []
        self.known = {"tl": numpy_language, "program": 0}
        self.lines, self.depth, self.names, self.pool = [], 0, 0, []
        self.line("program = tl.program_id(0)")
        self.line(f"rows, columns = tl.arange(0, {rows})[:, None], tl.arange(0, {columns})[None, :]")
        for type_ in (self.random.choice(INTEGERS), self.random.choice(FLOATS)):
            self.pool.append(self.load(type_))
        for _ in range(2):
            self.grow(3)
            self.store(*self.pool[-1])
        self.random.choice([self.function, self.function, self.update, self.product])()
        self.arrays["table"] = np.array([*self.table, 0], "i4")
        self.source = "\n".join(
            [
                COMBINERS,
                f"@jit(do_not_specialize={[name for name in self.scalars if name.startswith('free')]})",
                f"def kernel({', '.join([*self.arrays, *self.scalars])}):",
                *self.lines,
                "",
            ]
        )

    def line(self, text):
        self.lines.append("    " * (self.depth + 1) + text)

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def let(self, text):
        self.line(f"{(name := self.fresh('v'))} = {text}")
        return name

    def scalar(self, value):
        """An int32, of which the compiler may or may not know the value."""
        kind = self.random.choice(["constant", "given", "free", "loaded"])
        # Triton makes a Python constant of an argument that is 1.
        if kind == "constant" or value == 1:
            return f"tl.full((), {value}, tl.int32)"
        if kind == "loaded":
            self.table.append(value)
            name = self.let(f"tl.load(table + {len(self.table) - 1})")
        else:
            self.scalars[name := self.fresh(kind)] = value
        self.known[name] = numpy_language.tile(value, np.int32)
        return name

    def evaluate(self, index, shape):
        """In the first program."""
        return np.broadcast_to(eval(index, self.known), shape)

    def near_edge(self, reach):
        """A number from which `reach` steps may cross an end of some type."""
        edge = self.random.choice([0, 0, 2**7, 2**8, 2**15, 2**31, 2**31])
        return (edge - self.random.randrange(reach + 2) + 2**31) % 2**32 - 2**31

    def bound(self, shape):
        """A comparison of a counter, which may wrap, with a number."""
        axis = self.random.choice([0, 1, 1])
        step = self.random.choice([1, 1, 1, -1, 3, 2**24, 2**30])
        start, line = self.near_edge(shape[axis]), self.lines_of(shape)[axis]
        limit = (start + step * self.random.randrange(shape[axis] + 1) + 2**31) % 2**32 - 2**31
        cast = self.random.choice(["", "", "", *(f".to(tl.{type_})" for type_ in INTEGERS)])
        sides = [f"({self.scalar(start)} + program + {line} * {step}){cast}", self.scalar(limit) + cast]
        if "64" in cast and self.random.random() < 0.5:
            far = self.random.choice([2**63 - 1, 2**63 - 2**31])
            moved = self.random.choice([[0], [1], [0, 1]])
            sides = [f"({side} + {far})" if at in moved else side for at, side in enumerate(sides)]
        orders = self.random.choice([("<", ">="), ("<=", ">")])
        tests = [f"({sides[0]} {order} {sides[1]})" for order in orders]
        return max(tests, key=lambda test: self.evaluate(test, shape).sum())

    def lines_of(self, shape):
        return f"tl.arange(0, {shape[0]})[:, None]", f"tl.arange(0, {shape[1]})[None, :]"

    def lanes(self, shape, is_unique):
        """Offsets, and a mask that keeps them within `size`."""
        (height, width), (rows, columns) = shape, self.lines_of(shape)
        steps = [(width, 1)] * 4 + [(width + 1, 1), (1, height), (2 * width, 2), (-width, 1)]
        down, across = self.random.choice(steps + ([] if is_unique else [(0, 1), (2**30, 1), (3, 1)]))
        shift = self.random.choice([0, 0, 3, 8, width + 1]) + min(down, 0) * (height - 1)
        row_offsets, column_offsets = f"{rows} * {self.scalar(down)}", f"{columns} * {across}"
        kind = self.random.choice(["plain", "plain", "unsigned", "back", "wide"])
        start = self.near_edge(width)
        counter = f"({self.scalar(start)} + {column_offsets})"
        if kind == "wide":
            type_, first = self.random.choice([("int32", start), ("uint32", start % 2**32)])
            offsets = f"{counter}.to(tl.{type_}).to(tl.int64) - {first} + {row_offsets} - {shift}"
        elif kind == "back":
            offsets = f"{counter} + {row_offsets} - {self.scalar(start)} - {shift}"
        else:
            offsets = f"({row_offsets} + {column_offsets} - {self.scalar(shift)})"
            offsets += ".to(tl.uint32)" * (kind == "unsigned")
        terms = [self.bound(shape) for _ in range(self.random.choice([0, 1, 1, 2]))]
        values = self.evaluate(offsets, shape)
        inside, offsets = (values >= 0) & (values < self.size), self.let(offsets)
        # A mask that is a box lets a DMA do the access.
        kept = np.flatnonzero(inside.any(1))
        whole = np.flatnonzero(inside[kept].all(0))
        if len(kept) and len(whole) and (np.diff(kept) == 1).all() and (np.diff(whole) == 1).all():
            terms += [f"({rows} >= {kept[0]}) & ({rows} <= {kept[-1]})"]
            terms += [f"({columns} >= {whole[0]}) & ({columns} <= {self.scalar(int(whole[-1]))})"]
        else:
            terms.append(f"({offsets}.to(tl.uint64) < {self.size})")
        return offsets, self.let(" & ".join(terms))

    def array(self, values):
        self.arrays[name := self.fresh("array")] = values
        return name

    def output(self, type_, prefix="array"):
        self.arrays[name := self.fresh(prefix)] = np.full(self.programs * self.size, 7, numpy_type(type_))
        return f"{name} + program * {self.size}"

    def load(self, type_=None):
        type_ = type_ or self.random.choice(INTEGERS + FLOATS)
        array, (offsets, mask) = (
            self.array(hard_values(self.generator, type_, self.size)),
            self.lanes(self.shape, False),
        )
        return self.let(f"tl.load({array} + {offsets}, {mask}, {self.random.choice([0, 0, 5])})"), type_

    def store(self, value, type_, shape=None):
        offsets, mask = self.lanes(shape or self.shape, True)
        self.line(f"tl.store({self.output(type_)} + {offsets}, {value}, {mask})")
        if shape is None:
            self.line(f"tl.store({self.output(type_)} + rows * {self.shape[1]} + columns, {value})")

    def pick(self, type_):
        """A recent value, converted. A float that the type cannot hold has no defined conversion."""
        value, source = self.pool[-1] if self.random.random() < 0.5 else self.random.choice(self.pool[-5:])
        if "float" in source and "int" in type_:
            limits, value = np.iinfo(type_), f"{value}.to(tl.float32)"
            value = (
                f"tl.where(({value} > {float(limits.min)}) & ({value} < {float(limits.max)}), {value}, 1.0)"
            )
        elif "int" in source and "float" in type_:
            value += ".to(tl.float32)"
        return self.let(f"{value}.to(tl.{type_})")

    def constant(self, number, type_):
        return f"tl.full({self.shape}, {number}, tl.{type_})"

    def grow(self, count):
        makers = [
            self.integers,
            self.floats,
            self.choice,
            self.load,
            self.extreme,
            self.ordered,
            self.ordered,
        ]
        for _ in range(count):
            text, type_ = self.random.choice(makers + ([] if self.depth else [self.loop, self.branch]))()
            text = f"tl.broadcast_to({text}, {self.shape}).to(tl.{type_})"
            # A reduction alone would leave later steps too few different values.
            if "keep_dims" in text:
                text = f"tl.where((rows + columns) % 3 == 0, {text}, {self.pick(type_)})"
            self.pool.append((self.let(text), type_))

    def integers(self):
        type_ = self.random.choice(INTEGERS)
        a, b, bits = self.pick(type_), self.pick(type_), np.iinfo(type_).bits
        divisor = f"tl.where(({b} == 0) | ({b} + 1 == 0), {self.constant(3, type_)}, {b})"
        count = self.random.choice([f"({b} & {bits - 1})", self.constant(self.random.randrange(bits), type_)])
        forms = [f"{a} {sign} {b}" for sign in "+-*&|^"] + [f"{a} % {divisor}", f"{a} // {divisor}"]
        forms += [f"{a} << {count}", f"{a} >> {count}", f"tl.maximum({a}, {b})", f"tl.minimum({a}, {b})"]
        return self.random.choice(
            [*forms, f"tl.abs({a})", f"tl.sum({a}, {self.random.randrange(2)}, keep_dims=True)"]
        ), type_

    def floats(self):
        type_ = self.random.choice(FLOATS)
        a, b = (
            self.pick(type_),
            self.random.choice([self.pick(type_), self.pick(type_), self.constant(0.75, type_)]),
        )
        mode = f"tl.PropagateNan.{self.random.choice(['NONE', 'NONE', 'ALL'])}"
        low, high = self.constant(-2, type_), self.constant(100, type_)
        forms = [f"{a} {sign} {b}" for sign in "+-*%%"] + [f"tl.floor({a})", f"tl.flip({a}, 1)"]
        # Which zero is the larger is not defined.
        forms += [f"tl.{name}({a}, {b}, {mode}) + 0.0" for name in ("maximum", "minimum")]
        return self.random.choice([*forms, f"tl.clamp({a}, {low}, {high}, {mode})"]), type_

    def choice(self):
        compared, type_ = self.random.choice(INTEGERS + FLOATS), self.random.choice(INTEGERS + FLOATS)
        order = self.random.choice(["<", "<=", "==", "!=", ">"])
        test = f"({self.pick(compared)} {order} {self.pick(compared)})"
        test += self.random.choice(["", f" & {self.bound(self.shape)}"])
        return f"tl.where({test}, {self.pick(type_)}, {self.pick(type_)})", type_

    def extreme(self):
        type_, name = self.random.choice(FLOATS * 3 + INTEGERS), self.random.choice(["max", "min"])
        arguments = f"{self.pick(type_)}, {self.random.choice([0, 1, 1])}, keep_dims=True"
        if self.random.random() < 0.3:
            return f"tl.arg{name}({arguments})", "int32"
        return f"tl.{name}({arguments}{self.random.choice(['', '', ', propagate_nan=True'])})", type_

    def ordered(self):
        combiner = self.random.choice(["affine", "affine", "last_positive", "first_and_last"])
        type_ = self.random.choice(INTEGERS + (["int32"] * 5 if combiner == "affine" else FLOATS * 2))
        # An odd gain forgets nothing.
        inputs = f"({self.pick(type_)}{' | 1' * (combiner == 'affine')}, {self.pick(type_)})"
        arguments = f"{inputs}, {self.random.choice([0, 1, 1, 1])}, {combiner}"
        if self.random.random() < 0.6:
            return f"tl.reduce({arguments}, keep_dims=True)[1]", type_
        return f"tl.associative_scan({arguments}, reverse={self.random.random() < 0.5})[1]", type_

    def block(self, head, name, type_):
        self.line(head)
        outer, self.pool, self.depth = self.pool, [*self.pool, (name, type_)], 1
        self.grow(1)
        self.line(f"{name} = {self.pick(type_)}")
        self.pool, self.depth = outer, 0

    def loop(self):
        type_ = self.random.choice(INTEGERS + FLOATS)
        name, step, end = self.pick(type_), self.random.choice([1, 5]), self.random.choice([9, 2**31 - 1])
        start = f"{self.scalar(end - step)} - program % 3"
        self.block(f"for _ in range({start}, {self.scalar(end)}, {step}):", name, type_)
        return name, type_

    def branch(self):
        type_ = self.random.choice(INTEGERS + FLOATS)
        self.block("if program % 2 == 0:", name := self.pick(type_), type_)
        return name, type_

    def function(self):
        value = f"tl.{self.random.choice(['sin', 'cos', 'exp2', 'log2'])}({self.pick('float32')})"
        self.line(
            f"tl.store({self.output('float32', 'rounded')} + rows * {self.shape[1]} + columns, {value})"
        )

    def update(self):
        """All programs add to one array."""
        value, (offsets, mask) = self.pick("int32"), self.lanes(self.shape, True)
        self.line(f"tl.atomic_add({self.array(np.zeros(self.size, 'i4'))} + {offsets}, {value}, {mask})")

    def product(self):
        """Of small whole numbers, so that the order of the sum does not matter."""
        side, factors = min(math.isqrt(self.size // 2 - 8), 32), []
        for _ in range(2):
            array = self.array(self.generator.integers(-4, 5, self.size).astype("f2"))
            offsets, mask = self.lanes((side, side), False)
            factors.append(self.let(f"tl.load({array} + {offsets}, {mask}, 0)"))
        self.store(f"tl.dot({', '.join(factors)})", "float32", (side, side))
