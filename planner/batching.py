"""Cuts a stream into groups of bounded size."""

from collections.abc import Callable, Iterable, Iterator


def groups[T](
    items: Iterable[T], weight: Callable[[T], int], *, full: int, most: int
) -> Iterator[tuple[T, ...]]:
    """Items in order. A group closes once its weight reaches `full` or it has `most` items."""
    group: list[T] = []
    total = 0
    for item in items:
        group.append(item)
        total += weight(item)
        if total >= full or len(group) >= most:
            yield tuple(group)
            group, total = [], 0
    if group:
        yield tuple(group)
