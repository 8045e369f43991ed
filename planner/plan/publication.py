"""Decides what readers get, once the files are in."""

from collections.abc import Iterator, Mapping

from planner.errors import Finding
from planner.manifest.collection import Collection, Manifest
from planner.model.logbook import written
from planner.model.registry import RegisteredCollection
from planner.plan.registration import Logs
from planner.plan.steps import MarkLoaded, Publish, Step
from planner.policy.promotion import caught_up


def plan_publication(
    manifest: Manifest,
    collection: Collection,
    registered: RegisteredCollection,
    logs: Logs,
    refused: Mapping[str, int],
) -> Iterator[Step | Finding]:
    """`logs` include this run's entries; `refused` counts its refused files by instance name."""
    owner = collection.id, manifest.name
    by_name = {name: logs[record.object_id] for name, record in registered.instances.items()}
    for name, record in registered.instances.items():
        if record.status != "loaded" and written(by_name[name]):
            yield MarkLoaded(*owner, name)

    defaults = [heading.name for heading in manifest.headings if heading.default]
    wanted = defaults[0] if len(defaults) == 1 else None
    if wanted is None or wanted not in by_name or wanted == registered.default:
        return
    if registered.default is None:
        if written(by_name[wanted]):
            yield Publish(*owner, wanted, None)
        return
    findings = caught_up(
        manifest.where_instance(wanted, "default"),
        registered.instances[wanted].instance,
        old=by_name[registered.default],
        new=by_name[wanted],
        refused=refused.get(wanted, 0),
        accept_gaps=collection.accept_gaps,
    )
    yield next(findings, Publish(*owner, wanted, registered.default))
