"""A plan as JSON values. The same state gives the same document."""

import re
from typing import Any

from msgspec.structs import asdict

from planner.errors import Finding
from planner.model.instance import Instance
from planner.model.logbook import Entry, Totals, totals
from planner.plan.steps import CreateInstance, Ingest, Plan, Step, UpdateInstance
from planner.times import format_days, format_duration, format_instant


def plan_json(plan: Plan) -> dict[str, Any]:
    return {
        "steps": [_step(step) for step in plan.steps],
        "idle": [asdict(idle) for idle in plan.idle],
        "findings": [_finding(finding) for finding in plan.findings],
    }


def utc(instant: int | None) -> str | None:
    return None if instant is None else f"{format_instant(instant)}Z"


def entry_json(entry: Entry) -> dict[str, Any]:
    return {
        "name": entry.name,
        "action": entry.action,
        "sha256": entry.sha256,
        "size": entry.size,
        **_span(entry.span),
        "rows": entry.rows,
        "rows_outside": entry.rows_outside,
        "problem": asdict(entry.problem) if entry.problem else None,
    }


def totals_json(total: Totals) -> dict[str, Any]:
    return {"rows": total.rows, **_span(total.span), "days": format_days(total.days)}


def _span(span: tuple[int, int] | None) -> dict[str, str | None]:
    first, last = span or (None, None)
    return {"first": utc(first), "last": utc(last)}


def _finding(finding: Finding) -> dict[str, Any]:
    return asdict(finding.where) | {"rule": finding.rule, "found": finding.found, "remedy": finding.remedy}


def _step(step: Step) -> dict[str, Any]:
    fields = {"step": re.sub(r"\B([A-Z])", r"-\1", type(step).__name__).lower(), **asdict(step)}
    match step:
        case CreateInstance():
            definition = step.instance.definition
            fields |= {"start": utc(definition.start), "cadence": format_duration(definition.cadence)}
            fields |= {"instance": step.instance.name, **_flags(step.instance)}
        case UpdateInstance():
            fields |= {"instance": step.instance.name, **_flags(step.instance), "before": _flags(step.before)}
        case Ingest():
            del fields["entries"]
            fields |= {
                **totals_json(totals(step.entries)),
                "files": [entry_json(each) for each in step.entries],
            }
    return fields


def _flags(instance: Instance) -> dict[str, Any]:
    return {"end": utc(instance.end), "forever": instance.forever}
