"""The Python API finds the build under test."""

import os

from running import BUILD

os.environ["JUMAR_HOME"] = str(BUILD)
