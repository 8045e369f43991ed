"""One pass over a project: register, ingest, publish. `plan` and `apply` both take it, so they agree."""

import time
from collections.abc import Iterable, Iterator, Sequence
from copy import replace

from planner.apply.ingest import Ingester, Job
from planner.apply.observe import LogBooks
from planner.apply.workers import Workers
from planner.errors import Finding, PlannerError, suggest
from planner.manifest.collection import Collection, Manifest
from planner.manifest.project import Project
from planner.manifest.settings import Settings
from planner.model.contents import SourceFile
from planner.model.logbook import Run
from planner.plan.publication import plan_publication
from planner.plan.registration import plan_registration
from planner.plan.steps import Idle, Ingest, Plan, Step, evolve
from planner.policy.manifests import lint
from planner.report.progress import Progress
from planner.sources.files import list_collection, select
from planner.sources.revision import manifest_commit
from planner.store.folder import Store
from planner.store.spool import spool_folder


def preview(project: Project, progress: Progress) -> Plan:
    """What `apply` would do. Nothing is written."""
    if project.settings is None:
        return Plan((), (), tuple(lint(project)))
    with Workers(project.settings.workers) as workers:
        ingester = Ingester(project.settings, workers, progress, None)
        return _Pass(project, project.settings, ingester, commit=None, write=False).run(())


def apply(project: Project, names: Sequence[str], progress: Progress) -> Plan:
    """Make the store match the named collections, or all. Returns what was done."""
    known = [manifest.name for manifest in project.manifests]
    for name in set(names).difference(known):
        raise PlannerError(f"There is no manifest for {name!r}. {suggest(name, known)}")
    if project.settings is None or not known:
        return preview(project, progress)  # All findings, and no step.
    store = Store(project.settings.url)
    with (
        store.locked(lambda: progress.note(f"Waiting for another apply on {store.path}")),
        spool_folder() as folder,
        Workers(project.settings.workers) as workers,
    ):
        workers.warm_up()
        ingester = Ingester(project.settings, workers, progress, folder)
        return _Pass(project, project.settings, ingester, manifest_commit(project.root), write=True).run(
            names
        )


class _Pass:
    def __init__(
        self, project: Project, settings: Settings, ingester: Ingester, commit: str | None, *, write: bool
    ) -> None:
        self.project = project
        self.settings = settings
        self.ingester = ingester
        self.commit = commit
        self.write = write
        self.store = Store(settings.url)
        self.registry = self.store.read_registry()
        self.logs = LogBooks(self.store)
        self.steps: list[Step] = []
        self.idle: list[Idle] = []
        self.findings: list[Finding] = []

    def run(self, names: Sequence[str]) -> Plan:
        manifests = self.project.manifests
        registered_names = {each.name for each in self.registry.collections.values()}
        scope = set(names) or registered_names | {manifest.name for manifest in manifests}
        others = {manifest.document.file for manifest in manifests if manifest.name not in scope}
        self.findings += [finding for finding in lint(self.project) if finding.where.file not in others]
        listings = {}
        for manifest in manifests:
            if manifest.collection and manifest.name in scope:
                files, findings = list_collection(self.project.root, manifest, manifest.collection)
                self.findings += findings
                if not findings:
                    listings[manifest.document.file] = files
        registration = plan_registration(
            manifests, self.registry, self.logs, scope=scope, reachable=listings.keys()
        )
        self._take(registration.results)
        for manifest, collection in registration.admitted:
            results = list(self._ingest(manifest, collection, listings[manifest.document.file]))
            refused = {
                step.instance: sum(entry.action == "refused" for entry in step.entries)
                for step in results
                if isinstance(step, Ingest)
            }
            registered = self.registry.collections[collection.id]
            self._take([*results, *plan_publication(manifest, collection, registered, self.logs, refused)])
        steps = sorted(self.steps, key=lambda step: step.collection)
        return Plan(tuple(steps), tuple(self.idle), tuple(sorted(self.findings)))

    def _take(self, results: Iterable[Step | Finding]) -> None:
        """Note the results, and bring the registry up to date in one change."""
        steps = []
        for result in results:
            if isinstance(result, Finding):
                self.findings.append(result)
            else:
                steps.append(result)
        self.steps += steps
        after = replace(evolve(self.registry, steps), commit=self.commit)
        if self.write and after != self.registry:
            self.store.write_registry(after)
        self.registry = after

    def _ingest(
        self, manifest: Manifest, collection: Collection, listed: list[SourceFile]
    ) -> Iterator[Step | Finding]:
        for name, record in self.registry.collections[collection.id].instances.items():
            label, path = f"{manifest.name}@{name}", self.store.repository_path(record.object_id)
            log = self.logs[record.object_id]
            if record.is_lost(log):
                found = f"{label} was loaded, but its data is gone from {path}."
                remedy = "Restore that folder, or load the files again into an instance with a higher build."
                yield Finding(manifest.where_instance(name), "drift", found, remedy)
                continue
            pattern = record.instance.definition.reader.files
            files = select(listed, pattern, collection.exclude)
            strategy = collection.write_strategy or self.settings.write_strategy
            run = Run(time.time_ns(), strategy, self.commit, end=record.instance.end)
            entries = self.ingester.ingest(Job(label, record.instance, path, log, files, run))
            self.logs[record.object_id] = [*log, *entries]
            if entries:
                yield Ingest(collection.id, manifest.name, name, tuple(entries), len(files) - len(entries))
            else:
                self.idle.append(Idle(manifest.name, name, pattern, len(listed), len(files)))
