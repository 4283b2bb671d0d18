"""Finds the operator projects under some folders, and tests each, here or on a cluster."""

import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, as_completed
from pathlib import Path

from jumar import programs
from jumar.errors import JumarError
from jumar.operators.library import root_of
from jumar.results import Json
from jumar.search.verdict import Verdict
from jumar.sweeps.journal import digest, last_change_below


def projects_below(folder: Path) -> Iterator[Path]:
    if not folder.is_dir():
        raise JumarError(f"{folder} is no folder")
    for parent, names, _ in os.walk(folder.resolve()):
        is_whole = {"op_host", "op_kernel"} <= set(names)
        # A library's unit tests and shared code have such folders too.
        if is_whole and Path(parent).name not in ("ut", "common"):
            yield Path(parent)
        wanted = (name for name in names if not name.startswith((".", "build")) and name != "third_party")
        names[:] = [] if is_whole else sorted(wanted)


def files_changed(folder: Path, revision: str) -> set[Path]:
    def git(*words: str) -> list[str]:
        done = subprocess.run(["git", "-C", folder, *words], capture_output=True, check=False)
        if done.returncode != 0:
            raise JumarError(f"--changed {revision}: {done.stderr.decode(errors='replace').strip()}")
        return [*filter(None, os.fsdecode(done.stdout).split("\0"))]

    top = Path(git("rev-parse", "--show-toplevel")[0].removesuffix("\n"))
    names = git("diff", "--name-only", "--no-renames", "-z", "--end-of-options", revision, "--")
    return {top / name for name in names + git("ls-files", "-oz", "--exclude-standard", "--full-name", ":/")}


def changed_among(projects: Sequence[Path], folder: Path, revision: str) -> list[Path]:
    """All may share a source that is in no project, and one may use another's, which it then names."""
    files = files_changed(folder, revision)
    sources = {file for file in files if file.suffix in (".h", ".hpp", ".cpp", ".cmake", ".json")}
    owners = {
        file: next((one for one in file.parents if (one / "op_host").is_dir()), None) for file in sources
    }
    if any(owner is None or not (owner / "op_kernel").is_dir() for owner in owners.values()):
        return list(projects)
    names = {owner.name.encode() for owner in owners.values() if owner}

    def uses_one(project: Path) -> bool:
        texts = (file.read_bytes() for file in project.glob("op_*/**/*") if file.is_file())
        return any(name in text for text in texts for name in names)

    return [one for one in projects if any(one in file.parents for file in files) or uses_one(one)]


def test_in_process(folder: str, request: Json) -> list[Json]:
    """All that an executor is given."""
    done = subprocess.run(
        [sys.executable, "-m", "jumar.search.project", folder, json.dumps(request)],
        cwd=request["cwd"],
        env=programs.apart_from_the_run() | request["variables"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if done.returncode == 0 and done.stdout:
        verdicts: list[Json] = json.loads(done.stdout)
        return verdicts
    said = done.stderr.decode(errors="replace").strip().splitlines()[-1:]
    verdict = Verdict(Path(folder).name, folder)
    verdict.add_gap("no verdict", ": ".join([f"its test ended with status {done.returncode}", *said]))
    return [vars(verdict)]


class Journal:
    """Keeps each project's verdicts until the test ends, and while no source of its library changes."""

    def __init__(self, request: Json) -> None:
        identity = {**request, "jobs": 0, "resume": True}, programs.known_set_up()["version"]
        self._path = programs.cache_folder("sweeps") / f"{digest(identity)}.jsonl"
        self._start = time.time_ns()
        self.known: dict[str, list[Json]] = {}
        if not request["resume"]:
            self.discard()
        changes: dict[Path, int] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            # The last line may have been cut short.
            with contextlib.suppress(ValueError):
                entry = json.loads(line)
                places = (
                    root_of(Path(entry["folder"])),
                    Path(request["reference"] or entry["folder"] + "/.").parent,
                )
                for place in set(places) - changes.keys():
                    changes[place] = last_change_below(place, self._path.parents[1])
                if max(changes[place] for place in places) < entry["start"]:
                    self.known[entry["folder"]] = entry["verdicts"]

    def add(self, folder: str, verdicts: list[Json]) -> None:
        self.known[folder] = verdicts
        with self._path.open("a") as journal:
            journal.write("\n" + json.dumps({"folder": folder, "start": self._start, "verdicts": verdicts}))

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)


def test_all(
    projects: Sequence[Path], request: Json, executor: Executor, progress: Callable[[int], None]
) -> list[Verdict]:
    journal, folders = Journal(request), [str(one) for one in projects]
    if journal.known:
        print(f"jumar: took the results of {len(journal.known)} from an interrupted test", file=sys.stderr)
    futures = {
        executor.submit(test_in_process, one, request): one for one in folders if one not in journal.known
    }
    try:
        progress(len(folders) - len(futures))
        for future in as_completed(futures):
            journal.add(futures[future], future.result())
            progress(sum(one in journal.known for one in folders))
    finally:
        for future in futures:
            future.cancel()
    journal.discard()
    return [Verdict(**one) for folder in folders for one in journal.known[folder]]
