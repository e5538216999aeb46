"""Dask as the executor. The work and the isolation are the same as on one machine."""

import contextlib
import logging
import warnings
from collections.abc import Iterator
from concurrent.futures import Executor

from bareme.grading.batch.task import harness_digest, other_version
from bareme.support.errors import UserError
from bareme.support.i18n import _

_CONNECT_SECONDS, _WORKER_SECONDS = 5, 30


@contextlib.contextmanager
def connect(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor, and the number of jobs that it can run at once."""
    try:
        from distributed import Client
    except ImportError:
        raise UserError(
            _("--scheduler needs Dask: install Bareme with its [cluster] extra.")
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        message = _("Cannot reach a Dask scheduler at {address}: {error}")
        raise UserError(message.format(address=address, error=error)) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise UserError(
                _("The scheduler at {address} has no worker.").format(address=address)
            ) from None
        for theirs in client.run(harness_digest, on_error="return").values():
            if theirs != harness_digest():
                raise other_version(theirs if isinstance(theirs, str) else f"? ({theirs})")
        yield client.get_executor(pure=False), sum(client.nthreads().values())  # type: ignore[no-untyped-call]
