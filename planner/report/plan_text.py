"""A plan, or the result of an apply, for the terminal."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import assert_never

from planner.model.instance import Instance
from planner.model.logbook import Entry, totals
from planner.plan import steps
from planner.report.text import count, size
from planner.times import format_duration, format_instant, format_span

_FILES_SHOWN = 10


def plan_text(plan: steps.Plan, *, done: bool) -> Iterator[str]:
    for collection, group in groupby(plan.steps, key=lambda step: step.collection):
        yield collection
        yield from (f"  {line}" for step in group for line in _step(step))
        yield ""
    for idle in plan.idle:
        if not idle.selected:
            reason = f"reader.files ({idle.pattern}) and `exclude` leave none of {count(idle.listed, 'file')}"
            yield f"{idle.collection}@{idle.instance}: {reason if idle.listed else 'no files yet'}."
    if settled := [idle for idle in plan.idle if idle.selected]:
        files = count(sum(idle.selected for idle in settled), "file")
        yield f"Up to date: {count(len(settled), 'instance')}, with {files} already in the log book."
    yield from map(str, plan.findings)
    yield _summary(plan, done)


def _summary(plan: steps.Plan, done: bool) -> str:
    actions = Counter(entry.action for entry in plan.entries)
    changes = sum(not isinstance(step, steps.Ingest) for step in plan.steps)
    parts = [
        (actions["written"], "file", " written" if done else " to write"),
        (actions["unchanged"] + actions["outside"], "file", " skipped" if done else " to skip"),
        (actions["refused"], "file", " refused"),
        (changes, "registry change", ""),
        (len(plan.findings), "finding", ""),
    ]
    listed = ", ".join(count(number, noun) + rest for number, noun, rest in parts if number)
    return f"{'Applied' if done else 'Plan'}: {listed}." if listed else "Nothing to do."


def _step(step: steps.Step) -> Iterator[str]:
    match step:
        case steps.RegisterCollection():
            yield "+ register the collection"
        case steps.UpdateCollection():
            if step.renamed_from:
                yield f"~ rename from {step.renamed_from}"
            if step.changed:
                yield f"~ update {', '.join(step.changed)}"
        case steps.ForgetCollection():
            yield "- unregister the collection, which holds no data"
        case steps.CreateInstance():
            verb = "~ redefine" if step.redefined else "+ create"
            definition = step.instance.definition
            every = f"every {format_duration(definition.cadence)} from {format_instant(definition.start)}"
            yield f"{verb} {step.instance.name}: {definition.reader.format}, {every}, {_flags(step.instance)}"
        case steps.UpdateInstance():
            yield f"~ update {step.instance.name}: {_flags(step.instance)} (was {_flags(step.before)})"
        case steps.ForgetInstance():
            yield f"- unregister {step.instance}, which holds no data"
        case steps.Ingest():
            yield from _ingest(step)
        case steps.MarkLoaded():
            yield f"~ mark {step.instance} as loaded"
        case steps.Publish():
            yield f"> make {step.instance} the default" + (
                f", in place of {step.previous}" if step.previous else ""
            )
        case _:
            assert_never(step)


def _flags(instance: Instance) -> str:
    extent = "growing" if instance.end is None else f"until {format_instant(instance.end)}"
    return f"{extent}, forever" if instance.forever else extent


def _ingest(step: steps.Ingest) -> Iterator[str]:
    def having(action: str) -> list[Entry]:
        return [entry for entry in step.entries if entry.action == action]

    total = totals(step.entries)
    if total.span:
        nbytes = size(sum(entry.size for entry in having("written")))
        yield (
            f"+ write {count(total.files, 'file')} ({nbytes}) to {step.instance}: {count(total.rows, 'row')} "
            f"on {count(len(total.days), 'day')}, {format_span(*total.span)}"
        )
        yield from _names(having("written"))
    if left_out := sum(entry.rows_outside for entry in having("written")):
        yield f"= leave out {count(left_out, 'row')} of these files, outside start and end"
    for action, reason in (("unchanged", "the same bytes are stored"), ("outside", "outside start and end")):
        if skipped := having(action):
            yield f"= skip {count(len(skipped), 'file')} for {step.instance}: {reason}"
            yield from _names(skipped)
    if step.settled:
        yield f"= skip {count(step.settled, 'file')} for {step.instance}: already in the log book"
    remedy = None
    for entry in step.entries:
        if entry.problem:
            yield f"! refuse {entry.name} for {step.instance}: [{entry.problem.rule}] {entry.problem.found}"
            if entry.problem.remedy != remedy:
                remedy = entry.problem.remedy
                yield f"    {remedy}"


def _names(entries: list[Entry]) -> Iterator[str]:
    yield from (f"    {entry.name}" for entry in entries[:_FILES_SHOWN])
    if len(entries) > _FILES_SHOWN:
        yield f"    and {len(entries) - _FILES_SHOWN:,} more"
