"""Brings one instance's pending files in, a bounded batch and one commit at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import replace
from pathlib import Path
from typing import NoReturn

from msgspec import Struct
lazy import icechunk

from planner.apply.workers import Workers
from planner.batching import groups
from planner.errors import PlannerError, Problem
from planner.manifest.settings import Settings
from planner.model.contents import Contents, Layout, Reading, SourceFile
from planner.model.instance import Instance
from planner.model.logbook import Entry, LogBook, Run, standing, written
from planner.plan.files import decide, holdings_of
from planner.report.progress import Progress
lazy from planner.apply.read import ReadTask, read_files
lazy from planner.store import arrays, chunks, logbook, repository, writer

_TASK_FILES = 16
_TASK_BYTES = 4 * 2**20

type Candidate = tuple[SourceFile, frozenset[str | None]]


class Job(Struct, frozen=True):
    label: str
    instance: Instance
    path: Path
    """The instance's repository."""
    log: LogBook
    files: Sequence[SourceFile]
    run: Run


class Ingester:
    """Without a spool folder it reads and decides all the same, and writes nothing: that is the plan."""

    def __init__(
        self, settings: Settings, workers: Workers, progress: Progress, spool_folder: str | None
    ) -> None:
        self.settings = settings
        self.workers = workers
        self.progress = progress
        self.spool_folder = spool_folder

    def ingest(self, job: Job) -> list[Entry]:
        """An entry for each pending file."""
        known = standing(job.log, (file.name for file in job.files))
        candidates = []
        for file in job.files:
            settled = [entry for entry in known[file.name] if entry.settles(job.instance.end)]
            if not (file.fingerprint and any(entry.fingerprint == file.fingerprint for entry in settled)):
                candidates.append((file, frozenset(entry.sha256 for entry in settled)))
        if not candidates:
            return []
        entries: list[Entry] = []
        holdings = None
        with repository.explained(job.path), self.progress.track(job.label, len(candidates)) as advance:
            readings = self._read(job, candidates, advance)
            full = self.settings.batch_megabytes * 10**6
            for batch in groups(readings, _decoded_bytes, full=full, most=self.settings.batch_files):
                holdings = holdings or holdings_of(_stored_layout(job), job.log)
                holdings, decided = decide(holdings, batch, job.run)
                entries += decided
                news = [
                    (entry, reading)
                    for entry, reading in zip(decided, batch, strict=True)
                    if not any(map(entry.repeats, known[entry.name]))
                ]
                if self.spool_folder:
                    self._commit(job, holdings.layout, news, batch)
        return entries

    def _read(
        self, job: Job, candidates: list[Candidate], advance: Callable[[int], None]
    ) -> Iterator[Reading]:
        def one_by_one(task: ReadTask) -> list[Reading | None]:
            singles = (replace(task, files=(each,)) for each in task.files)
            return [self.workers.alone(read_files, single, _crashed_reader)[0] for single in singles]

        # Small files travel together, since each task has its cost.
        bundles = groups(candidates, lambda each: each[0].size, full=_TASK_BYTES, most=_TASK_FILES)
        tasks = (ReadTask(job.instance, bundle, job.run.time, self.spool_folder) for bundle in bundles)
        for readings in self.workers.map(read_files, tasks, one_by_one):
            advance(len(readings))
            yield from filter(None, readings)

    def _commit(
        self, job: Job, layout: Layout | None, news: list[tuple[Entry, Reading]], batch: Sequence[Reading]
    ) -> None:
        """The batch's rows and its log book entries go into one commit."""
        pieces = [
            writer.Piece(reading.spool, entry.span)
            for entry, reading in news
            if entry.action == "written" and reading.spool and entry.span
        ]
        session = None
        if news:
            repo = repository.open_repository(job.path) or repository.create_repository(job.path)
            session = repo.writable_session(repository.BRANCH)
            if layout and pieces:
                base = repo.readonly_session(snapshot_id=session.snapshot_id)
                writer.write_rows(session, base, job.instance, layout, pieces, self._distribute)
            logbook.append(session, [(entry, _layout_of(reading)) for entry, reading in news])
        # Spools go first, or the commit would sync them to disk too.
        for reading in batch:
            if reading.spool:
                Path(reading.spool).unlink()
        if session:
            message = f"{len(pieces)} of {len(news)} files written"
            repository.commit(session, message)
            self.progress.note(f"{job.label}: committed, {message}")

    def _distribute(self, tasks: Iterable[chunks.Task]) -> Iterator[icechunk.ForkSession]:
        return self.workers.map(
            chunks.write_chunks,
            tasks,
            lambda task: self.workers.alone(chunks.write_chunks, task, _crashed_writer),
        )


def _decoded_bytes(reading: Reading) -> int:
    return reading.result.nbytes if isinstance(reading.result, Contents) else 0


def _stored_layout(job: Job) -> Layout | None:
    session = repository.read_session(job.path) if written(job.log) else None
    return arrays.read_layout(session) if session else None


def _layout_of(reading: Reading) -> Layout | None:
    return reading.result.layout if isinstance(reading.result, Contents) else None


def _crashed_reader(task: ReadTask) -> list[Reading | None]:
    found = "The process that read this file crashed, hung or ran out of memory."
    problem = Problem("crash", found, "Replace the file with a sound copy, or list it under `exclude`.")
    return [Reading(file, None, problem) for file, _ in task.files]


def _crashed_writer(_: object) -> NoReturn:
    raise PlannerError(
        "A worker died twice while writing, most likely for lack of memory. Lower ingest.workers and run "
        "`planner apply` again; what was committed stays."
    )
