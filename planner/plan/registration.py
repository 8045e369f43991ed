"""Decides which of the manifests' changes reach the registry. A finding holds back its own change only."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set

from msgspec import Struct

from planner.errors import Finding, Where
from planner.manifest.collection import Collection, Manifest
from planner.manifest.project import DATASETS
from planner.model.logbook import LogBook, written
from planner.model.registry import RegisteredCollection, RegisteredInstance, Registry
from planner.plan.steps import (
    CreateInstance,
    ForgetCollection,
    ForgetInstance,
    RegisterCollection,
    Step,
    UpdateCollection,
    UpdateInstance,
)
from planner.policy.changes import immutable_id, instance_change, vanished
from planner.policy.manifests import clashes

type Logs = Mapping[str, LogBook]
"""Log books by object ID."""


class Registration(Struct, frozen=True):
    admitted: tuple[tuple[Manifest, Collection], ...]
    """The collections that the run goes on with."""
    results: tuple[Step | Finding, ...]


def plan_registration(
    manifests: Sequence[Manifest], registry: Registry, logs: Logs, *, scope: Set[str], reachable: Set[str]
) -> Registration:
    """`scope` names the collections of this run, and `reachable` the manifest files that were listed."""
    results = list(_orphans(manifests, registry, logs, scope))
    forgotten = {step.collection_id for step in results if isinstance(step, ForgetCollection)}
    contested = {
        manifest.document.file
        for shared, group in clashes(manifests)
        for manifest in group
        if shared == "name" or not _is_registered(manifest, registry)
    }
    admitted = {
        manifest.collection.id: (manifest, manifest.collection)
        for manifest in manifests
        if manifest.collection and manifest.document.file in reachable - contested
    }
    # A name is free only if its holder moves away in this run, and one refusal can cause the next.
    holders = {each.name: id_ for id_, each in registry.collections.items() if id_ not in forgotten}
    while blocked := [m for id_, (m, _) in admitted.items() if holders.get(m.name, id_) not in admitted]:
        results += [immutable_id(manifest, holders[manifest.name]) for manifest in blocked]
        admitted = {id_: pair for id_, pair in admitted.items() if pair[0] not in blocked}
    for manifest, collection in admitted.values():
        before = registry.collections.get(collection.id)
        results += _metadata(manifest.name, collection, before)
        results += _instances(manifest, collection, before.instances if before else {}, logs)
    return Registration(tuple(admitted.values()), tuple(results))


def _is_registered(manifest: Manifest, registry: Registry) -> bool:
    known = registry.collections.get(manifest.id or "")
    return known is not None and known.name == manifest.name


def _is_binding(record: RegisteredInstance, logs: Logs) -> bool:
    """An instance that never stored anything, and is not forever, may be edited or removed freely."""
    return record.instance.forever or record.status == "loaded" or bool(written(logs[record.object_id]))


def _orphans(
    manifests: Sequence[Manifest], registry: Registry, logs: Logs, scope: Set[str]
) -> Iterator[Step | Finding]:
    ids, names = {manifest.id for manifest in manifests}, {manifest.name for manifest in manifests}
    for id_, collection in registry.collections.items():
        if id_ in ids or collection.name not in scope:
            continue
        binding = [record for record in collection.instances.values() if _is_binding(record, logs)]
        # A manifest without a readable id could be this collection's.
        if not binding and ids and None not in ids:
            yield ForgetCollection(id_, collection.name)
        elif collection.name not in names:
            where = Where(f"{DATASETS}/{collection.name}.yaml")
            yield from (vanished(where, collection.name, record.instance) for record in binding)


def _metadata(name: str, collection: Collection, before: RegisteredCollection | None) -> Iterator[Step]:
    if before is None:
        yield RegisterCollection(collection.id, name, collection.metadata)
        return
    old, new = before.metadata, collection.metadata
    changed = tuple(sorted(key for key in old | new if old.get(key) != new.get(key)))
    if changed or before.name != name:
        yield UpdateCollection(
            collection.id, name, new, changed, before.name if before.name != name else None
        )


def _instances(
    manifest: Manifest, collection: Collection, records: Mapping[str, RegisteredInstance], logs: Logs
) -> Iterator[Step | Finding]:
    owner = collection.id, manifest.name
    counts = Counter(instance.name for instance in collection.instances)
    for instance in collection.instances:
        record = records.get(instance.name)
        if counts[instance.name] > 1 or (record and record.instance == instance):
            continue
        if (
            record
            and _is_binding(record, logs)
            and (findings := instance_change(manifest, record.instance, instance, logs[record.object_id]))
        ):
            yield from findings
        elif record and record.instance.definition == instance.definition:
            yield UpdateInstance(*owner, record.instance, instance)
        else:
            yield CreateInstance(*owner, instance, instance.definition.object_id(collection.id), bool(record))
    for name, record in records.items():
        if name not in counts:
            binding = _is_binding(record, logs)
            where = manifest.where("instances")
            yield vanished(where, manifest.name, record.instance) if binding else ForgetInstance(*owner, name)
