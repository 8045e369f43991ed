"""A store in a folder: its registry, its lock, and where its repositories lie."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from planner.errors import PlannerError
from planner.model.registry import Registry, require_known_format


class _Versioned(msgspec.Struct):
    format: int


class Store:
    def __init__(self, url: str) -> None:
        self.path = Path(url)
        self._registry = self.path / "registry.json"

    def repository_path(self, object_id: str) -> Path:
        return self.path / "repositories" / object_id

    def exists(self) -> bool:
        return self._registry.exists()

    def read_registry(self) -> Registry:
        try:
            document = self._registry.read_bytes()
            require_known_format(msgspec.json.decode(document, type=_Versioned).format, str(self._registry))
            return msgspec.json.decode(document, type=Registry)
        except FileNotFoundError:
            return Registry()
        except OSError as error:
            raise PlannerError(
                f"Cannot read {self._registry}: {error.strerror}. Check the store's path."
            ) from None
        except ValueError as error:
            raise PlannerError(
                f"{self._registry} is damaged: {error}. Restore it, or delete it and run `planner apply`, "
                "which registers the stored data again."
            ) from None

    def write_registry(self, registry: Registry) -> None:
        """Replace the registry in one step. The caller holds the lock."""
        draft = self._registry.with_suffix(".new")
        with draft.open("wb") as stream:
            stream.write(msgspec.json.format(msgspec.json.encode(registry, order="deterministic")) + b"\n")
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(self._registry)
        sync_path(self.path)

    @contextmanager
    def locked(self, on_wait: Callable[[], None]) -> Iterator[None]:
        """Exclude other writers, since racing commits get lost on disk. The lock dies with its process."""
        self.path.mkdir(parents=True, exist_ok=True)
        with (self.path / "lock").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                on_wait()
                fcntl.flock(lock, fcntl.LOCK_EX)
            yield


def sync_path(path: str | Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
