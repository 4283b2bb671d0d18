"""The rest of `jumar fuzz` and `jumar tune`, whose command lines src/cli/sweeps.cpp passes as JSON."""

import contextlib
import dataclasses
import itertools
import json
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jumar.errors import JumarError
from jumar.results import Json
from jumar.sweeps import spaces, summaries
from jumar.sweeps.clusters import cluster_at
from jumar.sweeps.command import run_and_exit
from jumar.sweeps.fuzzing import Fuzzed, fuzz
from jumar.sweeps.sweep import Progress
from jumar.sweeps.tuning import Tuned, tune

FAILED, FAULT, UNSUPPORTED = 1, 66, 69


def choices_in(words: Sequence[str], macro: bool) -> dict[str, Sequence[Any]]:
    pairs = [spaces.parse(word, macro=macro) for word in words]
    if twice := [name for (name, _), (other, _) in itertools.combinations(pairs, 2) if name == other]:
        raise JumarError(f"`{twice[0]}` is given twice; list its values as A,B,C")
    return dict(pairs)


def progress_line() -> Progress:
    done = itertools.count(1)
    return lambda case, outcome: print(f"{summaries.counted(next(done), 'run')}", end="\r", file=sys.stderr)


def status_of(result: Fuzzed | Tuned) -> int:
    if isinstance(result, Tuned):
        return 0 if result.ranked else FAILED
    kinds = {failure.problem.kind for failure in result.failures}
    return UNSUPPORTED if "unsupported" in kinds else FAULT if kinds - {"failure"} else FAILED if kinds else 0


def to_json(result: Fuzzed | Tuned) -> str:
    stored = dataclasses.asdict(result)
    for failure in stored.get("failures", []):
        failure["problem"] = failure["problem"]._asdict()
    return json.dumps({"version": 1, **stored}, indent=2, default=repr) + "\n"


def main(request: Json) -> int:
    files = [word for word in request["words"] if "=" not in word or Path(word.partition(".py:")[0]).exists()]
    parameters = choices_in([word for word in request["words"] if word not in files], macro=False)
    defines = choices_in(request["defines"], macro=True)
    space = spaces.Space.of(parameters, defines)
    options = shlex.split(request["options"])
    settings = request["settings"] | {
        "options": options,
        "progress": progress_line() if sys.stderr.isatty() else None,
    }
    result: Fuzzed | Tuned
    with contextlib.ExitStack() as stack:
        if request["dask"]:
            settings["executor"], threads = stack.enter_context(cluster_at(request["dask"]))
            settings.setdefault("jobs", threads)
        result = (fuzz if request["command"] == "fuzz" else tune)(
            files, parameters, defines=defines, **settings
        )

    if result.resumed:
        print(
            f"jumar: took {summaries.counted(result.resumed, 'result')} from an interrupted sweep",
            file=sys.stderr,
        )
    if isinstance(result, Fuzzed):
        arguments = f" -- {shlex.join(settings['arguments'])}" if settings["arguments"] else ""
        lines = summaries.describe_fuzzed(
            result, space, shlex.join(["jumar", "fuzz", *files, *options]), arguments
        )
    else:
        lines = summaries.describe_tuned(result, space)
    if request["report"]:
        Path(request["report"]).write_text(to_json(result))
    print(summaries.printable("\n".join(lines)), flush=True)
    return status_of(result)


if __name__ == "__main__":
    run_and_exit(main)
