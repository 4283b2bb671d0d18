"""The start and the end of `jumar fuzz`, `jumar tune` and `jumar test`, which src/cli calls with JSON."""

import json
import signal
import sys
from collections.abc import Callable
from typing import NoReturn

from jumar.errors import JumarError
from jumar.results import Json
from jumar.sweeps.summaries import printable

BAD_INPUT, INTERRUPTED = 2, 130


def run_and_exit(main: Callable[[Json], int | None]) -> NoReturn:
    # A background job starts with SIGINT ignored.
    for ending in signal.SIGINT, signal.SIGTERM:
        signal.signal(ending, signal.default_int_handler)
    try:
        sys.exit(main(json.loads(sys.argv[1])))
    except (JumarError, OSError) as error:
        print(f"jumar: {printable(str(error))}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt:
        print("jumar: interrupted; the same command goes on from here", file=sys.stderr)
        sys.exit(INTERRUPTED)
