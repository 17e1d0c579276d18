"""Packs consecutive sentences into windows of bounded size."""

from collections.abc import Iterable

from claimwire_server.text.sentences import Range


def pack(parts: Iterable[Range], size: int) -> list[Range]:
    """Joins neighbours while they fit. Only a part larger than `size` is cut."""
    windows: list[Range] = []
    for start, end in parts:
        if windows and end - windows[-1].start <= size:
            windows[-1] = Range(windows[-1].start, end)
        else:
            windows.extend(Range(at, min(at + size, end)) for at in range(start, end, size))
    return windows
