"""Replaces itself with the `jumar` package of the installation inside the wheel.

That package's folder is not put on the path: the stand-ins beside it are only for `jumar run`.
"""

import importlib.util
import os
import sys

package = os.path.join(os.path.dirname(__file__), "jumar_toolchain", "lib", "jumar", "python", "jumar")
spec = importlib.util.spec_from_file_location(__name__, os.path.join(package, "__init__.py"))
assert spec is not None and spec.loader is not None
sys.modules[__name__] = module = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
