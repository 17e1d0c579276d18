"""Makes users' text safe to send and to print."""

import re

# Control characters, which start escape sequences, and the marks that reorder a line.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, lines: bool = False) -> str:
    """On one line, unless `lines` keeps the line breaks and spaces as they are."""
    if lines:
        return "\n".join(_UNSAFE.sub("", line) for line in text.split("\n"))
    return _UNSAFE.sub("", " ".join(text.split()))


def as_text(argument: str) -> str:
    """An argument or a file name can hold bytes that are not UTF-8, which a message cannot."""
    return argument.encode(errors="backslashreplace").decode()
