"""Rules that the manifests alone decide."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from planner.errors import Finding
from planner.manifest.collection import Manifest
from planner.manifest.project import Project


def lint(project: Project) -> list[Finding]:
    findings = [*project.findings, *unique_id(project.manifests)]
    for manifest in project.manifests:
        findings += [*unique_instances(manifest), *one_default(manifest)]
    return sorted(findings)


def clashes(manifests: Sequence[Manifest]) -> Iterator[tuple[str, list[Manifest]]]:
    """Each group of manifests that share an id or a name, behind which of the two it is."""
    groups: dict[tuple[str, str], list[Manifest]] = defaultdict(list)
    for manifest in manifests:
        groups["name", manifest.name].append(manifest)
        if manifest.id:
            groups["id", manifest.id].append(manifest)
    return ((shared, group) for (shared, _), group in groups.items() if len(group) > 1)


def unique_id(manifests: Sequence[Manifest]) -> Iterator[Finding]:
    """No two manifests have one id or one name."""
    for shared, (first, *others) in clashes(manifests):
        remedy = "Give the newer manifest a new UUID." if shared == "id" else "Rename one of the files."
        for manifest in others:
            found = f"{first.document.file} has the same {shared}."
            yield Finding(manifest.where("id"), "unique-id", found, remedy)


def unique_instances(manifest: Manifest) -> Iterator[Finding]:
    """No two instances of a collection have one name."""
    seen = set()
    for index, heading in enumerate(manifest.headings):
        if heading.name and heading.name in seen:
            found = f"Two instances are called {heading.name}."
            yield Finding(
                manifest.where("instances", index), "unique-id", found, "Raise the build of the newer."
            )
        seen.add(heading.name)


def one_default(manifest: Manifest) -> Iterator[Finding]:
    """Exactly one of a collection's instances is the default."""
    defaults = [index for index, heading in enumerate(manifest.headings) if heading.default]
    if manifest.headings and not defaults:
        remedy = "Set `default: true` on the one that readers should get."
        yield Finding(manifest.where("instances"), "one-default", "No instance is the default.", remedy)
    for index in defaults[1:]:
        found = f"The instance on line {manifest.where('instances', defaults[0]).line} is the default too."
        remedy = "Keep one: the old instance, until the new one has caught up."
        yield Finding(manifest.where("instances", index, "default"), "one-default", found, remedy)
