"""Runs one case, in a process of its own or in a worker. `run_case` is all that an executor is given."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Sequence
from pathlib import Path

from jumar import installation, programs
from jumar.errors import JumarError
from jumar.results import Json
from jumar.sweeps.outcomes import Outcome, Problem, first_error
from jumar.sweeps.spaces import Case
from jumar.sweeps.targets import Target
from jumar.sweeps.worker import IDLE_SECONDS

# The status by which test programs commonly say that they were skipped.
SKIPPED = 77
SERVE = "import sys; from jumar.sweeps.worker import serve; serve(*sys.argv[1:])"

lock = threading.Lock()
started: weakref.WeakKeyDictionary[subprocess.Popen[bytes], str] = weakref.WeakKeyDictionary()
idle: list["Worker"] = []
# A forked process must not talk to its parent's workers.
os.register_at_fork(after_in_child=idle.clear)


def start(target: Target, words: Sequence[str | Path], errors: int) -> subprocess.Popen[bytes]:
    process = subprocess.Popen(
        [installation.prefix() / "bin/jumar", "run", programs.MAY_LAUNCH_NOTHING, *words],
        cwd=target.folder,
        env=programs.apart_from_the_run(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
    )
    with lock:
        started[process] = target.sweep
    return process


def run_program(target: Target, case: Case) -> Outcome:
    values = {f"{{{name}}}": str(value) for name, value in case.items()}
    arguments = [re.sub(r"\{\w+\}", lambda at: values.get(at[0], at[0]), word) for word in target.arguments]
    with installation.temporary_folder() as folder:
        file = folder / "report.json"
        words: list[str | Path] = [*target.files, *target.flags_for(case), "--report", file, "--", *arguments]
        process = start(target, words, subprocess.STDOUT)
        with process:
            assert process.stdin is not None and process.stdout is not None
            process.stdin.close()
            text = installation.read_output(process.stdout)
        report = programs.read(file)
    if report is None and process.returncode == programs.BUILD_FAILED:
        if not target.builds_vary:
            raise programs.error_in(text)
        return Outcome(refusal=first_error(text), text=text)
    if process.returncode == SKIPPED:
        return Outcome.of(report or {}, text, refusal=f"the program exited with status {SKIPPED}")
    outcome = Outcome.of(report or {}, text)
    if process.returncode == 0 or outcome.problems:
        return outcome
    return Outcome.of(
        report or {}, text, Problem("failure", "", f"the program exited with status {process.returncode}")
    )


class Worker:
    """This side of worker.py."""

    def __init__(self, target: Target, flags: list[str]) -> None:
        self.target, self.flags, self.last_used = target, flags, time.monotonic()
        self._folder = installation.new_folder()
        self._log = (self._folder / "log").open("a+b", buffering=0)
        self._report = self._folder / "report.json"
        command = [sys.executable, "-c", SERVE, target.files[0], target.function or "", self._log.name]
        self._process = start(target, [*flags, "--report", self._report, "--", *command], self._log.fileno())
        self.greeting = self._reply()
        if "parts" in self.greeting:
            # What the file launched while it was loaded belongs to no case, but its faults are in each.
            self._at_load = [{"findings": part.get("findings", [])} for part in self._take_parts()]
            self.take_output()

    @property
    def is_ready(self) -> bool:
        return "parts" in self.greeting and self._process.poll() is None

    def _reply(self) -> Json:
        assert self._process.stdout is not None
        reply: Json = json.loads(self._process.stdout.readline() or '{"died": true}')
        return reply

    def _take_parts(self) -> list[Json]:
        files = sorted(Path(self.greeting["parts"]).glob("*.json"))
        parts = [programs.read(file) or {} for file in files]
        for file in files:
            file.unlink()
        return parts

    def take_output(self) -> str:
        self._log.seek(0)
        text = installation.read_output(self._log)
        self._log.truncate(0)
        return text

    def run(self, parameters: Case) -> Outcome:
        assert self._process.stdin is not None
        reply = self.greeting
        if "parts" in reply:
            with contextlib.suppress(BrokenPipeError):
                self._process.stdin.write(f"{(parameters, self.target.seed)!a}\n".encode())
                self._process.stdin.flush()
            reply = self._reply()
        if "fatal" in reply:
            raise JumarError(reply["fatal"])
        if "died" in reply:
            return self._last_words()
        if "parts" not in self.greeting:
            if not self.target.builds_vary:
                raise JumarError(self.take_output())
            return Outcome(refusal=reply["refusal"], text=self.take_output())
        parts = [*self._take_parts(), *(part for part in self._at_load if part["findings"])]
        # A case's text shows its faults, without coverage or times that nobody asked for.
        if "--profile" not in self.flags:
            for launch in (one for part in parts for one in part.get("kernels", [])):
                launch.pop("profile", None)
        shown = [flag for flag in self.flags if flag != "--coverage"]
        report, text = programs.judge(parts, shown, self.target.folder)
        failure = Problem(*reply["failure"]) if "failure" in reply else None
        self.last_used = time.monotonic()
        return Outcome.of(report, self.take_output() + text, failure, reply.get("refusal", ""))

    def _last_words(self) -> Outcome:
        status = self._process.wait()
        if "parts" not in self.greeting:
            raise programs.error_in(self.take_output())
        failure = Problem("failure", "", f"the function's process ended with status {status}")
        return Outcome.of(programs.read(self._report) or {}, self.take_output(), failure)

    def close(self) -> None:
        self._process.communicate()
        self._log.close()
        shutil.rmtree(self._folder, ignore_errors=True)


def worker_for(target: Target, flags: list[str]) -> Worker:
    with lock:
        fitting = [one for one in idle if (one.target, one.flags) == (target, flags)]
        taken = next(iter(fitting or idle), None)
        if taken:
            idle.remove(taken)
    if taken and fitting and taken.is_ready and time.monotonic() - taken.last_used < IDLE_SECONDS / 2:
        return taken
    if taken:
        taken.close()
    return Worker(target, flags)


def run_case(target: Target, case: Case) -> Outcome:
    if target.function is None:
        return run_program(target, case)
    worker = worker_for(target, target.flags_for(case))
    try:
        return worker.run(target.parameters_of(case))
    finally:
        with lock:
            idle.append(worker)


def interrupt(target: Target) -> None:
    """Ends what this process is running for the sweep."""
    with lock:
        processes = [process for process, sweep in started.items() if sweep == target.sweep]
    for process in processes:
        process.terminate()


def close_workers() -> None:
    with lock:
        workers, idle[:] = idle.copy(), []
    for worker in workers:
        worker.close()
