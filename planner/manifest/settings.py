"""planner.yaml, the environment and the defaults, as one value."""

import os
import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from planner.errors import Finding, PlannerError
from planner.manifest.validation import load_schema, read_checked

SETTINGS_FILE = "planner.yaml"
STORE_VARIABLE = "PLANNER_STORE"


class Settings(Struct, frozen=True):
    url: str
    write_strategy: str
    workers: int
    batch_files: int
    batch_megabytes: int
    origins: dict[str, str]
    """Where each value came from."""


def read_settings(root: Path) -> tuple[Settings | None, list[Finding]]:
    path = root / SETTINGS_FILE
    document, findings = (
        read_checked(path, SETTINGS_FILE, "settings") if os.path.lexists(path) else (None, [])
    )
    if findings:
        return None, findings
    values: dict[str, Any] = {}
    origins = {}
    for section, keys in setting_keys().items():
        given = document.data.get(section, {}) if document else {}
        for key, default in keys.items():
            values[key] = given.get(key, default)
            origins[key] = str(document.where(section, key)) if document and key in given else "default"
    values["url"] = str(root / values["url"])
    values["workers"] = values["workers"] or min(os.process_cpu_count() or 1, 16)
    if url := os.environ.get(STORE_VARIABLE):
        values["url"], origins["url"] = store_path(url), STORE_VARIABLE
    values = {key: value if isinstance(value, str) else int(value) for key, value in values.items()}
    return Settings(**values, origins=origins), []


def require_settings(root: Path) -> Settings:
    settings, findings = read_settings(root)
    if settings is None:
        raise PlannerError("\n".join(map(str, findings)))
    return settings


def setting_keys() -> dict[str, dict[str, Any]]:
    """The keys of each section, with their defaults."""
    return {
        section: {key: each.get("default") for key, each in schema["properties"].items()}
        for section, schema in load_schema("settings")["properties"].items()
    }


def store_path(url: str) -> str:
    if scheme := re.match(r"\w+://", url):
        raise PlannerError(f"The store is given as a {scheme[0]} address. Give the path of a folder.")
    return str(Path(url).expanduser().absolute())
