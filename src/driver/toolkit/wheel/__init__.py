"""An installation of Jumar inside a wheel, and the `jumar` command that pip makes for it."""

import os
import sys


def main() -> None:
    os.environ.setdefault("JUMAR_PYTHON", sys.executable)
    program = os.path.join(os.path.dirname(__file__), "bin", "jumar")
    os.execv(program, [program, *sys.argv[1:]])
