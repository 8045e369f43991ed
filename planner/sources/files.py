"""Lists the raw files of a `File` location, and selects among them."""

import glob
import os
import re
import stat
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from planner.errors import Finding
from planner.manifest.collection import Collection, Manifest
from planner.model.contents import SourceFile
from planner.times import SECOND


def list_collection(
    root: Path, manifest: Manifest, collection: Collection
) -> tuple[list[SourceFile], list[Finding]]:
    """All files of a collection in name order. A location that cannot be listed is a finding."""
    files: dict[str, SourceFile] = {}
    findings = []
    for index, location in enumerate(collection.locations):
        try:
            files |= {file.path: file for file in _list(root / location)}
        except OSError as error:
            where = manifest.where("dataLocations", index, "location")
            found = f"Cannot list {error.filename}: {error.strerror}."
            findings.append(Finding(where, "location", found, "Mount it, or correct the location."))
    return sorted(files.values(), key=lambda file: file.name), findings


def select(files: Iterable[SourceFile], pattern: str, exclude: Sequence[str]) -> list[SourceFile]:
    """Globs match at any depth and in any letter case. As in a shell, `*` passes over hidden files."""
    wanted = _compile([pattern], hidden=False)
    unwanted = _compile([form for each in exclude for form in (each, f"{each.rstrip('/')}/**")], hidden=True)
    return [file for file in files if wanted.match(file.name) and not (exclude and unwanted.match(file.name))]


def _compile(patterns: Sequence[str], *, hidden: bool) -> re.Pattern[str]:
    anywhere = (f"**/{pattern.removeprefix('./')}" for pattern in patterns)
    expressions = (glob.translate(pattern, recursive=True, include_hidden=hidden) for pattern in anywhere)
    return re.compile("|".join(expressions), re.IGNORECASE)


def _list(location: Path) -> Iterator[SourceFile]:
    status = location.stat()
    if stat.S_ISDIR(status.st_mode):
        yield from _walk(location, {(status.st_dev, status.st_ino)})
    else:
        yield _describe(location.name, str(location), status)


def _walk(location: Path, seen: set[tuple[int, int]]) -> Iterator[SourceFile]:
    folders = [("", str(location))]
    for prefix, folder in folders:
        for entry in sorted(os.scandir(folder), key=lambda entry: (entry.is_symlink(), entry.name)):
            try:
                status = entry.stat()
            except OSError:
                if os.path.lexists(entry.path):  # A broken link: reading it will say so.
                    yield _describe(prefix + entry.name, entry.path, None)
                continue
            if not stat.S_ISDIR(status.st_mode):
                yield _describe(prefix + entry.name, entry.path, status)
            elif not entry.name.startswith(".") and (status.st_dev, status.st_ino) not in seen:
                seen.add((status.st_dev, status.st_ino))
                folders.append((f"{prefix}{entry.name}/", entry.path))


def _describe(name: str, path: str, status: os.stat_result | None) -> SourceFile:
    name = os.fsencode(name).decode(errors="backslashreplace")
    if status is None:
        return SourceFile(name, path, 0, None)
    # A write within the same tick of the file system's clock would leave the times as they are.
    tick = SECOND // 50 if status.st_ctime_ns % SECOND else 2 * SECOND
    settled = time.time_ns() - status.st_ctime_ns > tick
    fingerprint = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}" if settled else None
    return SourceFile(name, path, status.st_size, fingerprint)
