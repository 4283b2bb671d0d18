"""Tests one operator: launches what the host search offers, and shrinks the input of each finding."""

import json
import shlex
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace

from jumar.operators.operator import Operator
from jumar.results import Json
from jumar.search import references, shipped
from jumar.search.bench import HOLE, Bench, Cause, Outcome, arrays_of, finding
from jumar.search.host_search import HostSearch, Point
from jumar.search.inputs import INDEX_FILLS, Input, Spec, element_named
from jumar.search.tilings import Tiling

ROUNDS, TRIES_PER_RUN = 4, 12
RUNS_PER_BUILD = 10  # a build takes as long as hundreds of small launches
BYTES_PER_RUN = 1 << 20  # on average
MOST_SHRUNK, SHRINKING_RUNS = 8, 60
MOST_FAILURES = 3


@dataclass
class Verdict:
    """What became of one operator. It is plain data, as it may come from another machine."""

    name: str
    folder: str
    runs: int = 0
    keys: list[int] = field(default_factory=list)  # that were launched
    keys_left: list[int] = field(default_factory=list)
    oracle: str = "checks"
    report: Json = field(default_factory=lambda: {"version": 1, "findings": [], "kernels": []})

    def add_gap(self, rule: str, message: str, fix: str = "") -> None:
        self.report["findings"].append(finding("unchecked", "warning", rule, f"{self.name}: {message}", fix))


class Explorer:
    def __init__(
        self,
        verdict: Verdict,
        operator_on: Callable[[str], Operator],
        reference: references.Function | None,
        seed: int,
        command: list[str],
    ) -> None:
        """`command` is the start of one that tests this operator again."""
        self.verdict, self.command = verdict, command
        self.operator = operator_on("")
        known = shipped.read(self.operator.project.folder, self.operator.prototype)
        tolerances = {element_named(name).python_name: one for name, one in known.tolerances.items()}
        self.bench = Bench(lambda soc: operator_on(soc) if soc else self.operator, reference, tolerances)
        self.search = HostSearch(self.operator, known, seed)
        self.lines: dict[str, dict[tuple[str, int], Json]] = {"ran": {}, "never_ran": {}}
        self.failing: dict[tuple[Cause, str], list[tuple[Point, Outcome]]] = {}
        self.failures: list[str] = []
        self.filling: set[str] = set()  # the settings with which some launch has filled the outputs

    def try_one(self, point: Point) -> bool:
        """Returns whether it reached new lines."""
        outcome = self.bench.run(point.call, point.tiling)
        before = len(self.lines["ran"])
        for sort, lines in self.lines.items():
            lines.update({(at["file"], at["line"]): at for at in outcome.report.get(sort, [])})
        report = self.verdict.report
        report |= {
            key: outcome.report[key]
            for key in {"arch", "arch_source", "soc"} & outcome.report.keys() - report.keys()
        }
        if outcome.failure and not outcome.findings:
            self.failures.append(f"{outcome.failure} (with {point.call})")
            self.search.most_bytes = min(self.search.most_bytes, max(point.bytes // 2, 1 << 16))
        if outcome.is_invalid:
            return False
        self.verdict.runs += bool(outcome.report.get("kernels"))
        report["kernels"] += [one for one in outcome.report.get("kernels", []) if one["completed"]]
        causes, setting = outcome.causes(), repr((point.call.attributes, [*point.call.tensors]))
        if outcome.outputs and HOLE not in causes:
            self.filling.add(setting)
        for key in ((cause, setting if cause == HOLE else "") for cause in causes):
            kept = [*self.failing.get(key, []), (point, replace(outcome, outputs={}))]
            self.failing[key] = sorted(kept, key=lambda one: (not one[0].call.is_shipped, one[0].bytes))[:3]
        return len(self.lines["ran"]) > before

    def twin_of(self, point: Point) -> Point | None:
        """The same call on a chip of this family with other cores, if it is tiled otherwise there."""
        chip = self.operator.chip
        others = [name for name, cores in chip.relatives.items() if cores != chip.vector_cores]
        if not others or point.tiling.blocks < min(chip.relatives.values()) // 2:
            return None
        call = replace(point.call, soc=min(others, key=chip.relatives.__getitem__))
        tiling = self.bench.tiling_of(call)
        is_new = (
            isinstance(tiling, Tiling) and not tiling.is_like(point.tiling) and tiling.key == point.tiling.key
        )
        return replace(point, call=call, tiling=tiling) if isinstance(tiling, Tiling) and is_new else None

    def explore(self, runs: int) -> None:
        search, favoured = self.search, list[Point]()
        covered: set[Hashable] = set()
        variants: set[Hashable] = set()
        keys: set[int] = set()
        spent = launched = twins = 0
        search.start()
        for turn in range(1, ROUNDS + 1):
            # The project's own cases go first, and show whether its reference can be called.
            own = sorted(
                (one for one in search.parents if one.call.is_shipped and turn == 1),
                key=lambda one: one.bytes,
            )
            search.explore(runs * TRIES_PER_RUN // ROUNDS, favoured)
            ranked = search.ranked(covered)
            new_keys = {one.tiling.key: one for one in reversed(ranked) if one.tiling.key not in keys}
            for point in [*own[:2], *reversed(new_keys.values()), *ranked]:
                features = search.features(point)
                # Half of the builds are kept for new keys.
                builds = runs * turn / ROUNDS / RUNS_PER_BUILD / (2 if point.tiling.key in keys else 1)
                if (
                    features <= covered
                    or launched >= runs * turn / ROUNDS
                    or len(self.failures) >= MOST_FAILURES
                    or (point.variant not in variants and len(variants) >= builds)
                    or (launched and spent + point.bytes > runs * BYTES_PER_RUN * turn / ROUNDS)
                    or point.bytes > search.most_bytes
                ):
                    continue
                covered |= features
                variants.add(point.variant)
                keys.add(point.tiling.key)
                twin = self.twin_of(point) if twins < runs * turn / ROUNDS / 5 else None
                for one in filter(None, (point, twin)):
                    favoured += [point] * self.try_one(one)
                    spent, launched = spent + one.bytes, launched + 1
                twins += twin is not None
        self.verdict.keys = sorted(keys)
        self.verdict.keys_left = sorted({one.tiling.key for one in search.parents} - keys)

    def draws(self, call: Input, cause: Cause) -> Outcome | None:
        """Its outcome, if that has the cause. An input that needs another build counts as having none."""
        tiling = self.bench.tiling_of(call)
        if not isinstance(tiling, Tiling) or not tiling.blocks or not self.bench.has_built(call, tiling):
            return None
        outcome = self.bench.run(call, tiling)
        return outcome if cause in outcome.causes() and not outcome.is_invalid else None

    def with_more_room(self, call: Input) -> Iterator[Input]:
        for side in "tensors", "outputs":
            tensors: dict[str, tuple[Spec, ...]] = getattr(call, side)
            for name, (spec, *rest) in tensors.items():
                for axis in range(len(spec.shape) or 1):
                    shape = [*spec.shape] or [1]
                    shape[axis] = max([64, *call.extents()]) * 2
                    larger = replace(spec, shape=tuple(shape))
                    if larger.bytes <= self.search.most_bytes and spec.values is None:
                        yield replace(call, **{side: {**tensors, name: (larger, *rest)}})  # type: ignore[arg-type]

    def is_made_up(self, point: Point, cause: Cause) -> bool:
        """Whether the finding rests on an index or a length that the search chose, and no caller would."""
        call = point.call
        if call.is_shipped or cause.kind in ("unsupported", "unchecked", "tiling"):
            return False
        others = [replace(call, indices=fill) for fill in INDEX_FILLS if call.has_made_up_indices()]
        if cause.kind == "bad-parameter":
            others.append(replace(call, fill="mild"))
        if cause.kind == "out-of-bounds" or cause == HOLE:
            # A length that the tiling never looks at is one that it expects the caller to get right.
            for larger in self.with_more_room(call):
                tiling = self.bench.tiling_of(larger)
                if not isinstance(tiling, Tiling) or not tiling.is_like(point.tiling):
                    continue
                sizes_an_output = tiling.outputs != point.tiling.outputs
                if cause == HOLE and sizes_an_output:
                    return True
                if cause != HOLE and (larger.outputs != call.outputs or not sizes_an_output):
                    others.append(larger)
        accepted = (one for one in others if one != call and isinstance(self.bench.tiling_of(one), Tiling))
        return any(self.lacks(one, cause) for one in accepted)

    def lacks(self, call: Input, cause: Cause) -> bool:
        tiling = self.bench.tiling_of(call)
        assert isinstance(tiling, Tiling)
        return cause not in self.bench.run(call, tiling).causes()

    def shrunk(self, point: Point, outcome: Outcome, cause: Cause) -> tuple[Input, Outcome]:
        """A larger size need not fail where a smaller does, so the likely edges are tried from below."""
        call, sizes, left = point.call, dict(point.sizes), SHRINKING_RUNS
        units = {1, 8, 16, 32, point.tiling.blocks, *self.search.units, *point.tiling.words()}

        def holds_at(old: int, size: int) -> bool:
            nonlocal call, outcome, left
            smaller = point.start.resized(sizes | {old: size})
            smaller = replace(smaller, seed=call.seed, soc=call.soc, fill=call.fill)
            left -= 1
            if left < 0 or (drawn := self.draws(smaller, cause)) is None:
                return False
            call, outcome, sizes[old] = smaller, drawn, size
            return True

        # Indices and given values suit only the project's own sizes.
        if call.is_shipped and replace(call, is_shipped=False).has_made_up_indices():
            return call, outcome
        for old in sorted(sizes, key=lambda one: sizes[one]):
            edges = sorted({unit + step for unit in units for step in (0, 1) if 0 < unit + step < sizes[old]})
            most = SHRINKING_RUNS // 3 // len(sizes)
            any(holds_at(old, size) for size in edges[:most] + edges[most :: len(edges) // 6 + 1])
            # Past the edges, a fault most often starts at some threshold.
            low = max((size for size in edges[:most] if size < sizes[old]), default=0)
            while sizes[old] - low > 1 and left > 0:
                middle = (low + sizes[old]) // 2
                low = low if holds_at(old, middle) else middle
        return call, outcome

    def keep(self, found: Json, call: Input) -> None:
        stored = call.to_json()
        replay = shlex.join([*self.command, "--input", json.dumps(stored, separators=(",", ":"))])
        notes = [*found.get("notes", []), f"{self.verdict.name} draws this with {call}"]
        input_of = {"operator": self.verdict.name, **stored}
        self.verdict.report["findings"].append(
            found | {"notes": [*notes, f"run it again: {replay}"], "input": input_of}
        )

    def unfilled(self, call: Input, otherwise: Json) -> Json:
        """The finding of a hole in an output that should have none."""
        tiling = self.bench.tiling_of(call)
        assert isinstance(tiling, Tiling)
        return self.bench.launch(call, tiling, arrays_of(call), {"fills": True}).causes().get(HOLE, otherwise)

    def conclude(self) -> None:
        def rank(key: tuple[Cause, str]) -> tuple[bool, int]:
            return key[0].severity != "error" and key[1] not in self.filling, self.failing[key][0][0].bytes

        kept: list[Cause] = []
        for cause, setting in sorted(self.failing, key=rank):
            # Wrong values at ordinary inputs explain those at special ones.
            if cause in kept or cause._replace(severity="error") in kept:
                continue
            blamed = (one for one in self.failing[cause, setting] if not self.is_made_up(one[0], cause))
            if (first := next(blamed, None)) is None:
                continue
            call, outcome = (
                self.shrunk(*first, cause) if len(kept) < MOST_SHRUNK else (first[0].call, first[1])
            )
            found = outcome.causes()[cause]
            # Some operators leave an output out on request. One that fills it at other sizes has lost a part.
            self.keep(self.unfilled(call, found) if setting in self.filling else found, call)
            kept.append(cause)
        deaths = sorted(self.search.deaths, key=lambda one: (is_empty(one[0]), one[0].bytes))
        for reason, call in {its.reason: call for call, its in reversed(deaths)}.items():
            # The layer above an operator often keeps empty tensors from it.
            self.keep_death(call, reason, is_error=bool(self.search.parents) and not is_empty(call))
        self.note_gaps()

    def keep_death(self, call: Input, reason: str, is_error: bool) -> None:
        message, fix = f"the host code of {self.verdict.name} {reason}", "refuse such an input, or handle it"
        self.keep(finding("tiling", "error" if is_error else "warning", reason, message, fix), call)

    def note_gaps(self) -> None:
        verdict, bench = self.verdict, self.bench
        ran, never_ran = self.lines.values()
        verdict.report |= {
            "ran": [*ran.values()],
            "never_ran": [never_ran[at] for at in never_ran.keys() - ran.keys()],
        }
        verdict.oracle = "reference" if bench.compared else "checks"
        if not self.search.parents and not verdict.runs:
            fix = (
                "add a case list or a unit test of its tiling to the project, or give one input with --input"
            )
            verdict.add_gap(
                "no input", f"no input was found that it accepts; the last: {self.search.rejection}", fix
            )
        elif self.failures:
            verdict.add_gap("no verdict", f"some inputs got no verdict: {self.failures[0]}")
        elif not verdict.runs and not verdict.report["findings"]:
            verdict.add_gap("no launch", "no input that was found launches its kernel")
        if bench.reference_failure and not bench.compared:
            verdict.add_gap(
                "no reference",
                f"its values were not compared, as its reference raises {bench.reference_failure}",
            )
        if verdict.keys_left:
            verdict.add_gap(
                "keys left",
                f"{len(verdict.keys_left)} of the tiling keys that were found were not launched",
                "raise --runs",
            )

    def replay(self, call: Input) -> None:
        tiling = self.bench.tiling_of(call)
        if isinstance(tiling, Tiling):
            self.try_one(point := Point(call, {}, call, tiling))
            self.search.parents, self.verdict.keys = [point], [tiling.key]
            for (cause, _), [(_, outcome)] in self.failing.items():
                found = outcome.causes()[cause]
                self.keep(self.unfilled(call, found) if cause == HOLE else found, call)
            self.note_gaps()
        elif tiling.has_died:
            self.keep_death(call, tiling.reason, is_error=not is_empty(call))
        else:
            self.verdict.add_gap("no input", f"it does not accept this input: {tiling.reason}")


def is_empty(call: Input) -> bool:
    return any(0 in spec.shape for spec in call.specs())
