"""Small pieces of terminal text."""

import re
from collections.abc import Sequence

from planner.errors import Finding


def safe(line: str) -> str:
    """File names and manifest text can neither steer the terminal nor start a line of their own."""
    unprintable = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(unprintable, lambda match: match[0].encode("unicode_escape").decode(), line)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(nbytes: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if nbytes < 999.5:
            return f"{nbytes:.3g} {unit}"
        nbytes /= 1000
    return f"{nbytes:,.1f} TB"


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [[safe(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in cells]


def lint_text(findings: Sequence[Finding], manifests: int) -> list[str]:
    summary = count(len(findings), "finding") if findings else "no findings"
    return [*map(str, findings), f"{count(manifests, 'manifest')}, {summary}."]
