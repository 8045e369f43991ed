"""What an instance is: the part that never changes, and its flags."""

from hashlib import sha256
from typing import Any

import msgspec
from msgspec import Struct


class ReaderOptions(Struct, frozen=True, omit_defaults=True):
    format: str
    files: str = "*"
    time: str | None = None
    time_units: str | None = None
    drop: frozenset[str] = frozenset()
    static: frozenset[str] = frozenset()


class Definition(Struct, frozen=True, omit_defaults=True):
    """The immutable fields. Defaults are not encoded, so a new optional field changes no object ID."""

    rev_or_branch: str
    start: int
    reader: ReaderOptions
    cadence: int
    build: int = 0
    tolerance: int | None = None
    attrs: dict[str, Any] = {}
    chunks: dict[str, int] = {}

    def object_id(self, collection_id: str) -> str:
        return sha256(msgspec.json.encode([collection_id, self], order="sorted")).hexdigest()[:32]


class Instance(Struct, frozen=True):
    definition: Definition
    end: int | None = None
    forever: bool = False

    @property
    def name(self) -> str:
        return instance_name(self.definition.rev_or_branch, self.definition.build)


def instance_name(rev_or_branch: str, build: int) -> str:
    return f"{rev_or_branch}+{build}"
