"""What `jumar fuzz` and `jumar tune` print."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from jumar.sweeps.fuzzing import Fuzzed
from jumar.sweeps.spaces import Space
from jumar.sweeps.tuning import Candidate, Tuned


def printable(text: str) -> str:
    """So that users' text cannot steer a terminal."""
    return "".join(
        letter if letter.isprintable() or letter in "\n\t" else "\ufffd"
        for letter in text.replace("\r\n", "\n")
    )


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def source_line(file: str, line: int) -> str:
    with contextlib.suppress(OSError, IndexError):
        saved = Path(file).read_bytes().splitlines()[line - 1].strip()
        with contextlib.suppress(UnicodeDecodeError):
            return saved.decode()
        return saved.decode("gb18030", errors="replace")
    return ""


def describe_fuzzed(result: Fuzzed, space: Space, command: str, arguments: str) -> Iterator[str]:
    for failure in result.failures:
        origin = f", shrunk from {space.spell(failure.found_in)}" if failure.found_in != failure.case else ""
        yield f"== {space.spell(failure.case)}{origin}\n"
        yield failure.text.rstrip() + "\n"
    if result.never_ran:
        total = counted(len(result.ran) + len(result.never_ran), "copy and compute line")
        yield f"No case reached {len(result.never_ran)} of {total}:"
        yield from (f"  {file}:{line}  {source_line(file, line)}" for file, line in result.never_ran)
    elif result.ran:
        yield f"Every copy and compute line was reached ({len(result.ran)})."
    for failure in result.failures:
        yield f"{failure.problem.message}\n  in {counted(failure.count, 'case')}; the smallest found is"
        yield f"  {command} {space.spell(failure.case)}{arguments}"
    faults = counted(len(result.failures), "fault") if result.failures else "No fault"
    refused = f", of which the target refused {len(result.refused)}" if result.refused else ""
    unchecked = "" if result.checked else " with checks off"
    yield f"{faults} in {counted(len(result.cases), 'case')}{unchecked}{refused}."


def names_without_effect(result: Tuned, space: Space) -> Iterator[str]:
    """A macro that is misspelt is simply not used, and only the equal times show it."""
    for name in space.choices:
        times = defaultdict(list)
        for one in result.ranked + result.dropped:
            times[repr(one.case | {name: None})].append((one.time_us, one.reason))
        if result.ranked and all(len(group) > 1 and len(set(group)) == 1 for group in times.values()):
            yield name


def describe_tuned(result: Tuned, space: Space) -> Iterator[str]:
    def row(mark: object, candidate: Candidate) -> str:
        best = result.ranked[0].time_us if result.ranked else None
        time = "" if candidate.time_us is None else f"{candidate.time_us:.2f} us"
        ratio = f"{candidate.time_us / best:.2f}x" if candidate.time_us and best else ""
        return f"{mark:>7}  {time:>13}  {ratio:>7}  {space.spell(candidate.case)}"

    yield "   rank  modelled time  vs best  configuration"
    for rank, candidate in enumerate(result.ranked, 1):
        yield row(rank, candidate) + ("" if candidate.checked else "  (not checked)")
    for candidate in result.dropped:
        yield f"{row('dropped', candidate)}\n{'':9}{candidate.reason}"
    for name in names_without_effect(result, space):
        yield f"\n`{name}` made no difference to any time. Is it spelt as the target has it?"
    if result.best is None:
        yield f"\n{result.dropped[0].text}\nEvery configuration was dropped."
    else:
        best = space.spell(result.best) or "the only configuration"
        yield f"\nFastest in Jumar's timing model, not on a chip: {best}"
