"""Random vector functions, against a plain model of what orders their accesses."""

import random
from dataclasses import dataclass, field

from running import run_program

FUNCTIONS = 300
REGISTERS = "abcd"
KINDS = {"load": "VEC_LOAD", "store": "VEC_STORE"}
BARRIERS = [("store", "load"), ("load", "store"), ("store", "store")]


@dataclass
class Operation:
    line: int
    kind: str = "compute"
    register: str = ""
    bytes: frozenset = frozenset()
    before: set = field(default_factory=set)  # the lines that must finish first


class Function:
    """Appends itself to `lines`. Each load is stored to spare memory at once, so that all of it matters."""

    def __init__(self, lines, choose):
        self.lines, self.accesses, self.hazards = lines, [], set()
        self.made = {name: set() for name in REGISTERS}
        self.awaited = {kind: set() for kind in KINDS}
        lines += ["__VEC_SCOPE__ {", "RegTensor<uint8_t> a, b, c, d; MaskReg all = CreateMask<uint8_t>();"]
        lines += [f"Duplicate({name}, 1);" for name in REGISTERS]
        for step in range(choose.randint(3, 9)):
            name, at, pick = choose.choice(REGISTERS), choose.randrange(400), choose.random()
            if pick < 0.3:
                self.access("load", name, at, 256, f"Load({name}, x + {at});")
                spare = 1024 + 256 * step
                self.access("store", name, spare, 256, f"Store(x + {spare}, {name});")
            elif pick < 0.6:
                count = choose.choice([1, 7, 40, 256])
                self.access("store", name, at, count, f"Store(x + {at}, {name}, {count});")
            elif pick < 0.8:
                first, second = choose.choices(REGISTERS, k=2)
                lines.append(f"Add({name}, {first}, {second}, all);")
                self.made[name] = self.made[first] | self.made[second]
            else:
                self.barrier(*choose.choice(BARRIERS))
        lines.append("}")

    def barrier(self, earlier, later):
        self.lines.append(f"LocalMemBar<MemType::{KINDS[earlier]}, MemType::{KINDS[later]}>();")
        for access in self.accesses:
            if access.kind == earlier:
                self.awaited[later] |= access.before | {access.line}

    def access(self, kind, name, at, count, text):
        self.lines.append(text)
        own = Operation(
            len(self.lines), kind, name, frozenset(range(at, at + count)), set(self.awaited[kind])
        )
        if kind == "store":
            own.before |= self.made[name]
        others = [other for other in self.accesses if "store" in (other.kind, kind)]
        for other in others:
            if other.register == name:
                own.before |= other.before | {other.line}
        sharing = [other for other in others if other.bytes & own.bytes]
        self.hazards |= {(own.line, other.line) for other in sharing if other.line not in own.before}
        if kind == "load":
            self.made[name] = own.before | {own.line}
        self.accesses.append(own)


def test_hazards_are_those_of_the_model(tmp_path):
    lines = [
        '#include "device.h"',
        '#include "kernel_operator.h"',
        "using namespace AscendC::Reg;",
        "__global__ __vector__ void run() {",
        "__ubuf__ uint8_t x[4096];",
    ]
    choose, functions = random.Random(1), []
    for _ in range(FUNCTIONS):
        start = len(lines)
        functions.append((start, Function(lines, choose), len(lines)))
    lines += ["}", "int main() { run<<<1, nullptr, nullptr>>>(); return aclrtSynchronizeDevice(); }"]
    source = tmp_path / "random.asc"
    source.write_text("\n".join(lines))

    run = run_program(source, tmp_path, arch="dav-3510")
    found = {tuple(at["line"] for at in fault["locations"]) for fault in run.faults}
    assert 0.2 < sum(bool(function.hazards) for _, function, _ in functions) / FUNCTIONS < 0.8
    for start, function, end in functions:
        own = {pair for pair in found if start < pair[0] <= end}
        text = "\n".join(lines[start:end])
        # A hazard that the barrier for another would remove is left out, but never the first.
        assert own <= function.hazards, text
        assert min(own, default=[0])[0] == min(function.hazards, default=[0])[0], text
