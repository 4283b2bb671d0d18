"""Given a report and a file for the diff: writes the diff, and notes in the report what it holds."""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from jumar.patching.constants import make_strides_constant
from jumar.patching.loads import hoist_load
from jumar.patching.masks import modulo_to_mask
from jumar.patching.notes import Note, note_in
from jumar.patching.offsets import pointer_to_offset
from jumar.patching.source import Source, Unsafe
from jumar.results import Json

# Each takes a line and the compiler's notes on it, and edits the source or raises Unsafe. It may return
# a remark on a part that it left undone. Loads move last, since the others find statements by their lines.
PATCHERS: dict[str, Callable[[Source, int, Sequence[Note]], str | None]] = {
    "specialize-argument": make_strides_constant,
    "modulo-to-mask": modulo_to_mask,
    "pointer-to-offset": pointer_to_offset,
    "hoist-load": hoist_load,
}


def patch_file(path: Path, rewrites: Sequence[Json]) -> bytes:
    if not path.resolve().is_relative_to(Path.cwd()):
        raise Unsafe("its file is outside the working directory")
    source = Source.read(path)
    for name, patcher in PATCHERS.items():
        for line in sorted({rewrite["line"] for rewrite in rewrites if rewrite["name"] == name}):
            entries = [rewrite for rewrite in rewrites if (rewrite["name"], rewrite["line"]) == (name, line)]
            try:
                verdict = True, patcher(source, line, [*map(note_in, entries)])
            except Unsafe as refusal:
                verdict = False, str(refusal)
            for entry in entries:
                entry["patched"], entry["patch_note"] = verdict
    return source.diff(path.resolve().relative_to(Path.cwd()))


def main(report_file: Path, diff_file: Path) -> None:
    report = json.loads(report_file.read_bytes())
    by_file = defaultdict(list)
    for rewrite in report["rewrites"]:
        if rewrite["applied"] and rewrite["name"] in PATCHERS:
            by_file[os.fsdecode(bytes(rewrite.get("file_bytes", []))) or rewrite["file"]].append(rewrite)
    diff = b""
    for file, rewrites in sorted(by_file.items()):
        try:
            diff += patch_file(Path(file), rewrites)
        except Unsafe as refusal:
            for rewrite in rewrites:
                rewrite["patched"], rewrite["patch_note"] = False, str(refusal)
    diff_file.write_bytes(diff)
    report_file.write_text(json.dumps(report), encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
