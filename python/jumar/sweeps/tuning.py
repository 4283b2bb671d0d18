"""`jumar tune`: runs every configuration, drops the faulty, and ranks the rest by modelled time."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace

from jumar.sweeps.outcomes import Outcome
from jumar.sweeps.spaces import Case, Choices, Space
from jumar.sweeps.sweep import Progress, sweeping
from jumar.sweeps.targets import Target, TargetLike

TIMING_ONLY, NO_CHECK = "--timing-only", "--no-check"


@dataclass(frozen=True)
class Candidate:
    case: Case
    time_us: float | None  # modelled
    reason: str = ""  # why it was dropped
    text: str = ""
    checked: bool = True


@dataclass(frozen=True)
class Tuned:
    ranked: list[Candidate]  # the fastest first
    dropped: list[Candidate]
    resumed: int

    @property
    def best(self) -> Case | None:
        return self.ranked[0].case if self.ranked else None


def judge(case: Case, outcome: Outcome, kernel: str | None, computed: bool = True) -> Candidate:
    times = [time for name, time in outcome.times_us if kernel in (None, name, name.partition("<")[0])]
    total = round(sum(time or 0 for time in times), 4) if times and None not in times else None
    # Without arithmetic, the target's own comparison is bound to fail.
    reasons = [one.message for one in outcome.problems if computed or total is None or one.kind != "failure"]
    if outcome.refusal:
        reasons.append(outcome.refusal)
    if total is None:
        launched = ", ".join(sorted({name for name, _ in outcome.times_us})) or "none"
        reasons.append(
            f"no launch of `{kernel}` ran to its end; its kernels: {launched}"
            if kernel
            else "no launch ran to its end"
        )
    return Candidate(
        case, total, reasons[0] if reasons else "", outcome.text if reasons else "", outcome.checked
    )


def by_time(candidates: Sequence[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda one: (one.time_us is None, one.time_us))


def tune(
    target: TargetLike,
    parameters: Choices | None = None,
    *,
    defines: Choices | None = None,
    kernel: str | None = None,
    seed: int = 1,
    arguments: Sequence[str] = (),
    options: Sequence[str] = (),
    executor: Executor | None = None,
    jobs: int | None = None,
    resume: bool = True,
    progress: Progress | None = None,
) -> Tuned:
    """A configuration's time is the sum of its launches, or of those of `kernel`.

    With `--timing-only` among the options, only the fastest are run in full, until one is clean.
    """
    space = Space.of(parameters, defines)
    cases = list(space)
    timed = Target.of(target, space, arguments, [*options, "--profile"], seed)
    quick = TIMING_ONLY in options
    with sweeping(timed, executor, jobs, resume, progress) as sweep:
        outcomes = zip(cases, sweep.run(cases), strict=True)
        candidates = by_time([judge(case, outcome, kernel, computed=not quick) for case, outcome in outcomes])
        if quick:
            full = replace(
                timed, options=tuple(word for word in timed.options if word not in (TIMING_ONLY, NO_CHECK))
            )
            with sweeping(full, sweep.executor, jobs, resume, progress) as second:
                for place, candidate in enumerate(candidates):
                    if not candidate.reason:
                        candidates[place] = judge(candidate.case, second.run([candidate.case])[0], kernel)
                    if not candidates[place].reason:
                        break
    ranked = [one for one in candidates if not one.reason]
    return Tuned(ranked, by_time([one for one in candidates if one.reason]), sweep.journal.resumed)
