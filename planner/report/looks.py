"""`status`, `log` and `config show`, as text and as JSON values."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import asdict

from planner.manifest.settings import Settings, setting_keys
from planner.model.logbook import LogBook
from planner.model.status import Status
from planner.report.plan_json import entry_json, totals_json, utc
from planner.report.text import table
from planner.times import SECOND, format_instant


def status_text(statuses: Sequence[Status]) -> list[str]:
    rows = [["COLLECTION", "INSTANCE", "STATUS", "FILES", "ROWS", "DAYS", "FIRST", "LAST"]]
    for each in statuses:
        state = [each.status, *["default"] * each.default, *["forever"] * each.forever]
        numbers = [f"{number:,}" for number in (each.stored.files, each.stored.rows, len(each.stored.days))]
        rows.append(
            [each.collection, each.instance or "-", ", ".join(state), *numbers, *_span(each.stored.span)]
        )
    return table(rows)


def status_json(statuses: Sequence[Status]) -> list[dict[str, Any]]:
    return [
        {key: value for key, value in asdict(each).items() if key != "stored"}
        | {"files": each.stored.files, **totals_json(each.stored)}
        for each in statuses
    ]


def log_text(log: LogBook) -> Iterator[str]:
    rows = [["READ AT", "ACTION", "FILE", "SHA-256", "ROWS", "FIRST", "LAST"]]
    for entry in log:
        read_at, digest = format_instant(entry.run.time // SECOND * SECOND), (entry.sha256 or "-")[:12]
        rows.append([read_at, entry.action, entry.name, digest, f"{entry.rows:,}", *_span(entry.span)])
    head, *lines = table(rows)
    yield head
    for line, entry in zip(lines, log, strict=True):
        yield line
        if entry.problem:
            yield f"    {entry.problem}"


def log_json(log: LogBook, attributes: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        entry_json(entry)
        | {
            "time": utc(entry.run.time // 1000 * 1000),
            "strategy": entry.run.strategy,
            "code_commit": entry.run.code_commit,
            "manifest_commit": entry.run.manifest_commit,
            "attributes": own,
        }
        for entry, own in zip(log, attributes, strict=True)
    ]


def config_json(settings: Settings) -> dict[str, dict[str, dict[str, Any]]]:
    return {
        section: {key: {"value": getattr(settings, key), "origin": settings.origins[key]} for key in keys}
        for section, keys in setting_keys().items()
    }


def config_text(settings: Settings) -> Iterator[str]:
    for section, keys in config_json(settings).items():
        yield section.capitalize()
        yield from table(
            [[f"  {key}", str(each["value"]), f"({each['origin']})"] for key, each in keys.items()]
        )


def _span(span: tuple[int, int] | None) -> list[str]:
    return [*map(format_instant, span)] if span else ["-", "-"]
