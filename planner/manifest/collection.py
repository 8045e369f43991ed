"""One manifest as frozen values."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from planner.errors import Finding, Where
from planner.manifest.document import Document
from planner.manifest.validation import parse_id, read_checked
from planner.model.instance import Definition, Instance, ReaderOptions, instance_name
from planner.times import format_instant, parse_days, parse_duration, parse_instant

_NOT_METADATA = {"id", "dataLocations", "write_strategy", "exclude", "accept_gaps", "instances"}


class Collection(Struct, frozen=True):
    id: str
    metadata: dict[str, Any]
    locations: tuple[str, ...]
    write_strategy: str | None
    exclude: tuple[str, ...]
    accept_gaps: tuple[range, ...]
    instances: tuple[Instance, ...]


class Heading(Struct, frozen=True):
    """What can be told of an instance even when its manifest has faults."""

    name: str | None
    default: bool


class Manifest(Struct, frozen=True):
    """A manifest file. `collection` is None when it has faults; the rest is what could be made out."""

    name: str
    document: Document
    id: str | None = None
    headings: tuple[Heading, ...] = ()
    collection: Collection | None = None

    def where(self, *path: str | int) -> Where:
        return self.document.where(*path)

    def where_instance(self, name: str, *path: str) -> Where:
        names = [heading.name for heading in self.headings]
        return self.where("instances", names.index(name), *path) if name in names else self.where("instances")


def read_manifest(path: Path, file: str, name: str) -> tuple[Manifest, list[Finding]]:
    document, findings = read_checked(path, file, "manifest")
    if document is None or not isinstance(document.data, dict):
        return Manifest(name, Document(file, {}, {})), findings
    data = document.data
    listed = data["instances"] if isinstance(data.get("instances"), list) else []
    instances = [each if isinstance(each, dict) else {} for each in listed]
    for index, instance in enumerate(instances):
        findings.extend(
            Finding(document.where("instances", index, key), "invalid-value", found, remedy)
            for key, found, remedy in _contradictions(instance)
        )
    collection_id = None
    with suppress(ValueError):
        collection_id = parse_id(str(data.get("id")))
    headings = tuple(map(_heading, instances))
    return Manifest(
        name, document, collection_id, headings, None if findings else _collection(data)
    ), findings


def _heading(data: dict[str, Any]) -> Heading:
    revision, build = data.get("rev_or_branch"), data.get("build", 0)
    with suppress(msgspec.ValidationError):
        build = msgspec.convert(build, int, strict=False)
    name = instance_name(revision, build) if isinstance(revision, str) else None
    return Heading(name, data.get("default") is True)


def _contradictions(data: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Faults that the schema cannot express. Values that do not parse have a finding already."""
    start, end, cadence, tolerance = (str(data.get(key)) for key in ("start", "end", "cadence", "tolerance"))
    with suppress(ValueError):
        if parse_instant(end) <= parse_instant(start):
            yield "end", f"end {end} is not after start {start}.", "Write a later time; end is exclusive."
    with suppress(ValueError):
        if parse_duration(cadence) == 0:
            yield "cadence", "cadence is zero.", "Write the time from one row to the next."
        elif 2 * parse_duration(tolerance) > parse_duration(cadence):
            found = f"tolerance {tolerance} is more than half the cadence of {cadence}."
            yield "tolerance", found, "Lower it, so that a stamp fits one slot only."


def _collection(data: dict[str, Any]) -> Collection:
    metadata = {key: value for key, value in data.items() if key not in _NOT_METADATA}
    if "date_published" in metadata:
        metadata["date_published"] = format_instant(parse_instant(metadata["date_published"]))[:10]
    return Collection(
        id=parse_id(data["id"]),
        metadata=metadata,
        locations=tuple(each["location"] for each in data["dataLocations"]),
        write_strategy=data.get("write_strategy"),
        exclude=tuple(data.get("exclude", ())),
        accept_gaps=tuple(map(parse_days, data.get("accept_gaps", ()))),
        instances=tuple(map(_instance, data.get("instances", ()))),
    )


def _instance(data: dict[str, Any]) -> Instance:
    definition = Definition(
        rev_or_branch=data["rev_or_branch"],
        build=int(data.get("build", 0)),
        start=parse_instant(data["start"]),
        reader=msgspec.convert({key: value for key, value in data["reader"].items() if value}, ReaderOptions),
        cadence=parse_duration(data["cadence"]),
        tolerance=parse_duration(data["tolerance"]) if "tolerance" in data else None,
        attrs=data.get("attrs", {}),
        chunks={dim: int(length) for dim, length in data.get("chunks", {}).items()},
    )
    end = data.get("end")
    return Instance(definition, None if end is None else parse_instant(end), data.get("forever", False))
