"""Reads what a store holds."""

from collections.abc import Sequence
from typing import Any

from planner.errors import PlannerError
from planner.manifest.collection import Manifest
from planner.model.logbook import Entry, totals
from planner.model.status import Status
from planner.store.folder import Store
lazy from planner.store import logbook, repository


class LogBooks(dict[str, list[Entry]]):
    """Log books by object ID, each read when it is first asked for."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def __missing__(self, object_id: str) -> list[Entry]:
        path = self.store.repository_path(object_id)
        entries = []
        if path.exists():
            with repository.explained(path):
                entries = logbook.read_entries(repository.read_session(path))
        return self.setdefault(object_id, entries)


def read_log(store: Store, reference: str, *, attributes: bool) -> tuple[list[Entry], list[dict[str, Any]]]:
    """The log book of `NAME@INSTANCE`, or of NAME's default or only instance, and its files' attributes."""
    collection, record = store.read_registry().resolve(reference)
    if record is None:
        if len(collection.instances) != 1:
            choices = ", ".join(f"{reference}@{name}" for name in collection.instances)
            hint = f"Name one of: {choices}." if choices else "It has no instances, so no log book."
            raise PlannerError(f"{reference} has no default yet. {hint}")
        (record,) = collection.instances.values()
    path = store.repository_path(record.object_id)
    with repository.explained(path):
        session = repository.read_session(path)
        return logbook.read_entries(session), logbook.read_attributes(session) if attributes else []


def read_status(store: Store, manifests: Sequence[Manifest]) -> list[Status]:
    """What the store has, and what the manifests declare beyond that."""
    collections, logs = store.read_registry().collections, LogBooks(store)
    statuses = [Status(each.name, None, "registered") for each in collections.values() if not each.instances]
    for collection in collections.values():
        for name, record in collection.instances.items():
            log = logs[record.object_id]
            status = Status(
                collection.name,
                name,
                "missing" if record.is_lost(log) else record.status,
                default=name == collection.default,
                forever=record.instance.forever,
                object_id=record.object_id,
                repository=str(store.repository_path(record.object_id)),
                stored=totals(log),
            )
            statuses.append(status)
    for manifest in manifests:
        known = collections.get(manifest.id or "")
        declared = {heading.name for heading in manifest.headings if heading.name}
        new = (declared - known.instances.keys()) if known else (declared or [None])
        statuses += [Status(manifest.name, name, "not applied") for name in new]
    return sorted(statuses, key=lambda each: (each.collection, each.instance or ""))
