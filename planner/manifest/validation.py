"""Checks a document against its JSON Schema, and words each fault for people."""

import json
import re
import uuid
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker, ValidationError

from planner.errors import Finding, closest, suggest
from planner.manifest.document import Document, KeyPath, Schema, parse, types_of
from planner.times import parse_days, parse_duration, parse_instant, parse_time_units

_TYPE_NAMES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list such as [a, b]",
    "object": "keys with values",
    "null": "null",
}


def read_checked(path: Path, file: str, schema_name: str) -> tuple[Document | None, list[Finding]]:
    schema = load_schema(schema_name)
    document, findings = parse(path, file, schema)
    if document is not None:
        for error in Draft202012Validator(schema, format_checker=_formats()).iter_errors(document.data):
            findings.extend(_explain(error, document))
    return document, sorted(set(findings))


@cache
def load_schema(name: str) -> Schema:
    package = Path(__file__).parent.parent
    # A wheel holds the schemas inside the package; a checkout has them beside it.
    folder = package / "schema" if (package / "schema").is_dir() else package.parent / "schema"
    schema: Schema = json.loads((folder / f"{name}.schema.json").read_bytes())
    return schema


def parse_id(text: str) -> str:
    try:
        parsed = uuid.UUID(text)
    except ValueError:
        parsed = uuid.NIL
    if parsed == uuid.NIL:
        raise ValueError("Write a UUID; `python3 -m uuid` prints a new one.")
    return str(parsed)


def _matching(pattern: str, remedy: str, text: str) -> None:
    if not re.fullmatch(pattern, text):
        raise ValueError(remedy)


_FORMATS: dict[str, Callable[[str], object]] = {
    "collection-id": parse_id,
    "instant": parse_instant,
    "days": parse_days,
    "time-step": parse_duration,
    "time-units": parse_time_units,
    "revision": partial(_matching, r"\w[\w./+-]*", "Use letters, digits and . _ / + - only."),
    "address": partial(
        _matching, r"[A-Za-z][\w+.-]*:\S+", "Write a whole address: https://example.org/data."
    ),
    "attribute-name": partial(_matching, r"(?!coordinates$).+", "xarray reserves that name; choose another."),
    "path": partial(_matching, r"(?!\w+://|~)[^\0]+", "Write a file system path in full, without ~."),
}


def _check_format(parser: Callable[[str], object], value: object) -> bool:
    if isinstance(value, str):
        parser(value)
    return True


@cache
def _formats() -> FormatChecker:
    checker = FormatChecker(formats=())
    for name, parser in _FORMATS.items():
        checker.checks(name, raises=ValueError)(partial(_check_format, parser))
    return checker


def _explain(error: ValidationError, document: Document) -> Iterator[Finding]:
    path: KeyPath = tuple(error.absolute_path)
    schema: Any = error.schema
    value: Any = error.instance
    limit: Any = error.validator_value
    known = schema.get("properties", {})
    match error.validator:
        case "additionalProperties":
            for key in value.keys() - known.keys():
                found = f"There is no key {key!r} here."
                yield Finding(document.where(*path, key), "unknown-key", found, suggest(key, known))
            return
        case "required":
            misspelt = {closest(key, known) for key in value.keys() - known.keys()}
            for key in set(limit) - value.keys() - misspelt:
                remedy = f"Add it. {known[key]['description']}"
                yield Finding(document.where(*path), "missing-key", f"{key!r} is missing.", remedy)
            return
        case "type":
            remedy = f"Write {' or '.join(_TYPE_NAMES[name] for name in types_of(schema))}."
        case "enum" if not isinstance(value, str):
            return  # The type error says it all.
        case "enum":
            remedy = suggest(value, limit)
        case "format":
            remedy = str(error.cause)
        case "minimum":
            remedy = f"Write {limit} or more."
        case "maximum":
            remedy = f"Write {limit} or less."
        case "minItems" | "minLength":
            remedy = "Fill it in."
        case _:
            remedy = schema["description"]
    yield Finding(document.where(*path), "invalid-value", f"{_subject(path)} is {_describe(value)}.", remedy)


def _subject(path: KeyPath) -> str:
    match path:
        case (*around, int(index)):
            return f"Item {index + 1} of {around[-1] if around else 'the file'}"
        case (*_, key):
            return str(key)
    return "The file"


def _describe(value: object) -> str:
    match value:
        case None | "" | []:
            return "empty"
        case list():
            return "a list"
        case dict():
            return "a mapping"
        case str() if "://" in value:
            return "a URL"  # It may hold a password.
        case str():
            return repr(value if len(value) <= 60 else f"{value[:57]}...")
    return json.dumps(value)
