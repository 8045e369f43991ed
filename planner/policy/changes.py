"""Rules on how a manifest may differ from what is registered."""

from collections.abc import Iterator

from planner.errors import Finding, Where
from planner.manifest.collection import Manifest
from planner.model.instance import Definition, Instance
from planner.model.logbook import LogBook, totals
from planner.times import format_instant


def instance_change(manifest: Manifest, before: Instance, after: Instance, log: LogBook) -> list[Finding]:
    return [
        *immutable(manifest, before, after),
        *end_only_closes(manifest, before, after, log),
        *forever(manifest, before, after),
    ]


def immutable(manifest: Manifest, before: Instance, after: Instance) -> Iterator[Finding]:
    """Inside an instance, only `end`, `forever` and `default` change."""
    for key in Definition.__struct_fields__:
        if getattr(before.definition, key) != getattr(after.definition, key):
            found = f"{key} differs from what {manifest.name}@{after.name} was registered with."
            remedy = "Undo the edit, and make it in a new instance with a higher build."
            yield Finding(manifest.where_instance(after.name, key), "immutable", found, remedy)


def immutable_id(manifest: Manifest, registered_id: str) -> Finding:
    """A name in the store stays with its id."""
    found = f"The store knows {manifest.name} by the id {registered_id}."
    remedy = "Put that id back. If this is another dataset, give its file another name."
    return Finding(manifest.where("id"), "immutable", found, remedy)


def end_only_closes(manifest: Manifest, before: Instance, after: Instance, log: LogBook) -> Iterator[Finding]:
    """`end` goes from null to a time after the stored data, once."""
    if after.end == before.end:
        return
    if before.end is not None:
        found = f"{after.name} was closed at {format_instant(before.end)}."
        remedy = "Put that end back, and add a new instance for another extent."
    elif after.end is not None and (span := totals(log).span) and after.end <= span[1]:
        found = f"This end would cut off data, which is stored up to {format_instant(span[1])}."
        remedy = "Write a later time; end is exclusive."
    else:
        return
    yield Finding(manifest.where_instance(after.name, "end"), "end-only-closes", found, remedy)


def forever(manifest: Manifest, before: Instance, after: Instance) -> Iterator[Finding]:
    """`forever` never goes back to false."""
    if before.forever and not after.forever:
        where = manifest.where_instance(after.name, "forever")
        yield Finding(where, "forever", f"{after.name} was promised forever.", "Put `forever: true` back.")


def vanished(where: Where, collection: str, instance: Instance) -> Finding:
    """An instance that holds data or is forever stays in its manifest."""
    found = f"{collection}@{instance.name} is in the store, but in no manifest."
    rule = "forever" if instance.forever else "removal-reason"
    return Finding(where, rule, found, "Its data is untouched. Put it back; git has the earlier text.")
