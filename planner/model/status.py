"""The state of one instance, as `planner status` shows it."""

from msgspec import Struct

from planner.model.logbook import Totals, totals


class Status(Struct, frozen=True):
    collection: str
    instance: str | None
    status: str
    default: bool = False
    forever: bool = False
    object_id: str | None = None
    repository: str | None = None
    stored: Totals = totals(())
