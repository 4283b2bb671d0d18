"""Hands a target's cases to an executor."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from dataclasses import dataclass

from jumar.errors import JumarError
from jumar.sweeps import cases, worker
from jumar.sweeps.journal import Journal
from jumar.sweeps.outcomes import Outcome
from jumar.sweeps.spaces import Case
from jumar.sweeps.targets import Target

Progress = Callable[[Case, Outcome], None]


@dataclass
class Sweep:
    target: Target
    executor: Executor
    jobs: int
    journal: Journal
    progress: Progress | None

    def run(self, wanted: Sequence[Case]) -> list[Outcome]:
        new = {repr(case): case for case in wanted if self.journal.get(case) is None}
        futures = {self.executor.submit(cases.run_case, self.target, case): case for case in new.values()}
        try:
            for future in as_completed(futures):
                self.journal.add(futures[future], future.result())
                if self.progress:
                    self.progress(futures[future], future.result())
        except BaseException:
            for future in futures:
                future.cancel()
            cases.interrupt(self.target)
            raise
        return [outcome for case in wanted if (outcome := self.journal.get(case))]

    def first(self, wanted: Sequence[Case], matches: Callable[[Outcome], bool]) -> int | None:
        """The position of the first case that matches. It does not depend on how many run at once."""
        for start in range(0, len(wanted), self.jobs):
            for offset, outcome in enumerate(self.run(wanted[start : start + self.jobs])):
                if matches(outcome):
                    return start + offset
        return None


@contextlib.contextmanager
def sweeping(
    target: Target, executor: Executor | None, jobs: int | None, resume: bool, progress: Progress | None
) -> Iterator[Sweep]:
    if worker.is_worker:
        raise JumarError('a file that starts a sweep of itself must do so under `if __name__ == "__main__":`')
    if jobs is not None and jobs < 1:
        raise JumarError(f"a sweep needs 1 or more jobs, not {jobs}")
    jobs = jobs or len(os.sched_getaffinity(0))
    journal = Journal(target, resume)
    try:
        # Threads are enough, since each only waits for a process.
        with contextlib.nullcontext(executor) if executor else ThreadPoolExecutor(jobs) as chosen:
            yield Sweep(target, chosen, jobs, journal, progress)
    finally:
        cases.close_workers()
    journal.discard()
