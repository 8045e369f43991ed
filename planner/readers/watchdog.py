"""Ends a worker that a damaged file has sent into an endless loop."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """The process dies past this much computing, which no exception could do inside a C library.

    Waiting does not count, so a busy machine never sets it off.
    """
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
