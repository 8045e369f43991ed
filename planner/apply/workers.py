"""Worker processes. One that crashes costs only the task that crashed it."""

import multiprocessing
import multiprocessing.forkserver
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Self

_READER = "planner.apply.read"


class Workers:
    """A pool that starts when it is first needed.

    Workers fork from a server that never imports Icechunk: a fork after that import can hang.
    """

    def __init__(self, count: int) -> None:
        self.count = count
        # The server starts as `python -c`, which would import a signal.py from the working directory.
        os.environ["PYTHONSAFEPATH"] = "1"
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload([_READER])
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.kill_workers()

    def warm_up(self) -> None:
        """Let the server import what writing needs too, while this process does its own imports."""
        self._context.set_forkserver_preload([_READER, "zarr"])
        multiprocessing.forkserver.ensure_running()

    def map[T, R](
        self, function: Callable[[T], R], items: Iterable[T], crashed: Callable[[T], R]
    ) -> Iterator[R]:
        """Results in order, with few tasks under way. `crashed` answers for each task that a crash hit."""
        waiting: deque[tuple[T, Future[R]]] = deque()

        def oldest() -> R:
            item, future = waiting.popleft()
            try:
                return future.result()
            except BrokenProcessPool:
                return crashed(item)

        for item in items:
            waiting.append((item, self._submit(function, item)))
            if len(waiting) > 2 * self.count:
                yield oldest()
        while waiting:
            yield oldest()

    def alone[T, R](self, function: Callable[[T], R], item: T, crashed: Callable[[T], R]) -> R:
        """Run one task in a process of its own, so that a crash is known to be this task's."""
        with self._start(1) as pool:
            try:
                return pool.submit(function, item).result()
            except BrokenProcessPool:
                return crashed(item)

    def _start(self, count: int) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(count, self._context, initializer=_follow_parent)

    def _submit[T, R](self, function: Callable[[T], R], item: T) -> Future[R]:
        try:
            self._pool = self._pool or self._start(self.count)
            return self._pool.submit(function, item)
        except BrokenProcessPool:
            self._pool = self._start(self.count)
            return self._pool.submit(function, item)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even when it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
