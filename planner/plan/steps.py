"""The steps that `plan` shows and `apply` carries out."""

from collections.abc import Iterable
from copy import replace
from typing import Any, assert_never

from msgspec import Struct

from planner.errors import Finding
from planner.model.instance import Instance
from planner.model.logbook import Entry
from planner.model.registry import RegisteredCollection, RegisteredInstance, Registry


class _Step(Struct, frozen=True):
    collection_id: str
    collection: str


class RegisterCollection(_Step, frozen=True):
    metadata: dict[str, Any]


class UpdateCollection(_Step, frozen=True):
    metadata: dict[str, Any]
    changed: tuple[str, ...]
    renamed_from: str | None


class ForgetCollection(_Step, frozen=True):
    """Takes a collection that never stored anything out of the registry."""


class CreateInstance(_Step, frozen=True):
    instance: Instance
    object_id: str
    redefined: bool
    """Whether it takes the place of a definition that never stored anything."""


class UpdateInstance(_Step, frozen=True):
    before: Instance
    instance: Instance


class ForgetInstance(_Step, frozen=True):
    """Takes an instance that never stored anything out of the registry."""

    instance: str


class Ingest(_Step, frozen=True):
    instance: str
    entries: tuple[Entry, ...]
    settled: int
    """Files that need nothing, since the log book has their hash."""


class MarkLoaded(_Step, frozen=True):
    instance: str


class Publish(_Step, frozen=True):
    instance: str
    previous: str | None


type Step = (
    RegisterCollection
    | UpdateCollection
    | ForgetCollection
    | CreateInstance
    | UpdateInstance
    | ForgetInstance
    | Ingest
    | MarkLoaded
    | Publish
)


class Idle(Struct, frozen=True):
    """An instance with no pending file, and the counts that say why."""

    collection: str
    instance: str
    pattern: str
    listed: int
    selected: int


class Plan(Struct, frozen=True):
    steps: tuple[Step, ...]
    idle: tuple[Idle, ...]
    findings: tuple[Finding, ...]

    @property
    def entries(self) -> list[Entry]:
        return [entry for step in self.steps if isinstance(step, Ingest) for entry in step.entries]

    @property
    def clean(self) -> bool:
        return not self.findings and all(entry.action != "refused" for entry in self.entries)


def evolve(registry: Registry, steps: Iterable[Step]) -> Registry:
    """The registry after these steps."""
    collections = dict(registry.collections)
    for step in steps:
        match step:
            case RegisterCollection():
                collections[step.collection_id] = RegisteredCollection(step.collection, step.metadata)
            case ForgetCollection():
                del collections[step.collection_id]
            case _:
                collections[step.collection_id] = _changed(collections[step.collection_id], step)
    return replace(registry, collections=collections)


def _changed(
    collection: RegisteredCollection,
    step: UpdateCollection | CreateInstance | UpdateInstance | ForgetInstance | Ingest | MarkLoaded | Publish,
) -> RegisteredCollection:
    instances = dict(collection.instances)
    match step:
        case UpdateCollection():
            return replace(collection, name=step.collection, metadata=step.metadata)
        case Publish():
            return replace(collection, default=step.instance)
        case CreateInstance():
            instances[step.instance.name] = RegisteredInstance(step.object_id, step.instance)
        case UpdateInstance():
            instances[step.instance.name] = replace(instances[step.instance.name], instance=step.instance)
        case ForgetInstance():
            del instances[step.instance]
        case MarkLoaded():
            instances[step.instance] = replace(instances[step.instance], status="loaded")
        case Ingest():
            pass
        case _:
            assert_never(step)
    return replace(collection, instances=instances)
