"""The registry: which collections and instances a store has, and which one readers get."""

from typing import Any, Literal

from msgspec import Struct

from planner.errors import PlannerError, suggest
from planner.model.instance import Instance
from planner.model.logbook import LogBook, written

FORMAT_VERSION = 1


class RegisteredInstance(Struct, frozen=True):
    object_id: str
    instance: Instance
    status: Literal["registered", "loaded"] = "registered"

    def is_lost(self, log: LogBook) -> bool:
        """Whether the data that was once loaded is gone."""
        return self.status == "loaded" and not written(log)


class RegisteredCollection(Struct, frozen=True):
    name: str
    metadata: dict[str, Any]
    instances: dict[str, RegisteredInstance] = {}
    default: str | None = None


class Registry(Struct, frozen=True):
    format: int = FORMAT_VERSION
    commit: str | None = None
    collections: dict[str, RegisteredCollection] = {}
    """By collection id."""

    def resolve(self, reference: str) -> tuple[RegisteredCollection, RegisteredInstance | None]:
        """`NAME` or `NAME@INSTANCE`. A bare name gives the default, or None while there is none."""
        name, at, instance = reference.partition("@")
        by_name = {collection.name: collection for collection in self.collections.values()}
        if name not in by_name:
            hint = suggest(name, sorted(by_name)) if by_name else "Run `planner apply` first."
            raise PlannerError(f"The store has no collection {name!r}. {hint}")
        collection = by_name[name]
        if not at:
            return collection, collection.instances[collection.default] if collection.default else None
        if instance not in collection.instances:
            raise PlannerError(
                f"{name} has no instance {instance!r}. {suggest(instance, collection.instances)}"
            )
        return collection, collection.instances[instance]


def require_known_format(version: object, what: str) -> None:
    if version != FORMAT_VERSION:
        raise PlannerError(
            f"{what} has format version {version}, and this planner knows version {FORMAT_VERSION}. "
            "Upgrade planner."
        )
