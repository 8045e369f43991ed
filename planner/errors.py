"""What can go wrong, as values that say where, what was found and what to do."""

from collections.abc import Iterable
from difflib import get_close_matches

from msgspec import Struct


class PlannerError(Exception):
    """A failure whose message is complete enough to show without a traceback."""


class Where(Struct, frozen=True, order=True):
    """A place in a YAML file. Lines and columns count from 1."""

    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Problem(Struct, frozen=True):
    """Why a raw file cannot be stored."""

    rule: str
    found: str
    remedy: str

    def __str__(self) -> str:
        return f"[{self.rule}] {self.found} {self.remedy}"


class Finding(Struct, frozen=True, order=True):
    """A fault that a manifest or the settings answer for."""

    where: Where
    rule: str
    found: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.where}: [{self.rule}] {self.found} {self.remedy}"


class Refusal(Exception):
    """Raised while a raw file is read or checked. It costs that file only."""

    def __init__(self, rule: str, found: str, remedy: str) -> None:
        super().__init__(rule, found, remedy)
        self.problem = Problem(rule, found, remedy)


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most likely a misspelling of."""
    by_lower_case = {each.lower(): each for each in known}
    matches = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.65)
    return by_lower_case[matches[0]] if matches else None


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that points from an unknown word to the known ones."""
    choices = list(known)
    if match := closest(word, choices):
        return f"Did you mean {match!r}?"
    return f"Choose from: {', '.join(choices)}." if choices else "There is none to choose from."
