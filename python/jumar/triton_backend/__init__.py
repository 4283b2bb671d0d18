"""Jumar as a back end of upstream Triton. Importing this, as `jumar run` does, makes it the active one."""

import triton
from triton.backends import Backend, backends

from jumar.errors import JumarError

# The dialect layer overrides some of Triton's internals, and later versions have no block pointers.
SUPPORTED_VERSION = "3.6.0"


def activate() -> None:
    if triton.__version__.partition("+")[0] != SUPPORTED_VERSION:
        raise JumarError(f"Jumar needs Triton {SUPPORTED_VERSION}, and this Python has {triton.__version__}")
    from jumar.triton_backend import backend, dialect, driver

    backends["jumar"] = Backend(backend.JumarBackend, driver.JumarDriver)
    triton.runtime.driver.set_active(driver.JumarDriver())
    backend.install()
    # The dialect's functions are made for the tracer. Under the interpreter a kernel gets upstream's.
    dialect.install_for_interpreter() if triton.knobs.runtime.interpret else dialect.install()
    triton.testing.do_bench = driver.modelled_time


activate()
