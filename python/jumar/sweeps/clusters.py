"""A Dask cluster as an executor."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import Executor

from jumar.errors import JumarError


@contextlib.contextmanager
def cluster_at(address: str) -> Iterator[tuple[Executor, int]]:
    """With the number of cases that it can run at once."""
    try:
        import distributed
    except ImportError:
        raise JumarError("--dask needs the Python package `distributed`") from None
    try:
        client = distributed.Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise JumarError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            yield client.get_executor(pure=False), max(1, sum(client.nthreads().values()))
        except distributed.KilledWorker as error:
            raise JumarError(f"a case ended every worker that took it: {error}") from None
