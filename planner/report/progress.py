"""Progress on standard error: bars on a terminal, plain lines anywhere else."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from rich import console, progress

from planner.report.text import count, safe

_SECONDS_BETWEEN_LINES = 10


class Progress:
    def __init__(self) -> None:
        self._bars = sys.stderr.isatty() and not os.environ.get("CI") and os.environ.get("TERM") != "dumb"

    def note(self, line: str) -> None:
        print(safe(line), file=sys.stderr, flush=True)

    @contextmanager
    def track(self, label: str, files: int) -> Iterator[Callable[[int], None]]:
        """Gives a function to call with each number of files that were read."""
        if not self._bars:
            yield self._lines(label, files)
            return
        columns = (
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
        )
        with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bars:
            task = bars.add_task(label, total=files)
            yield lambda done: bars.advance(task, done)

    def _lines(self, label: str, files: int) -> Callable[[int], None]:
        self.note(f"{label}: reading {count(files, 'file')}")
        read, shown = 0, time.monotonic()

        def advance(done: int) -> None:
            nonlocal read, shown
            read += done
            if time.monotonic() - shown >= _SECONDS_BETWEEN_LINES:
                shown = time.monotonic()
                self.note(f"{label}: {read:,} of {files:,} files read")

        return advance
