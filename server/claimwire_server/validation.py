"""Holds requests to the stated limits, before any work is done for them."""

from collections import Counter
from collections.abc import Sequence

from claimwire_protos import limits, v1
from claimwire_server.errors import InputError


def text(name: str, value: str, max_chars: int) -> str:
    if not value.strip():
        raise InputError(f"{name} is empty")
    return short(name, value, max_chars)


def short(name: str, value: str, max_chars: int) -> str:
    if len(value) > max_chars:
        raise InputError(f"{name} has {len(value):,} characters; the limit is {max_chars:,}")
    return value


def count(name: str, value: int, default: int, most: int) -> int:
    if not 0 <= value <= most:
        raise InputError(f"{name} is {value}; it must be from 1 to {most:,}")
    return value or default


def within(name: str, value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        raise InputError(f"{name} is {value:g}; it must be from {low:g} to {high:g}")
    return value


def choice(name: str, value: str, *choices: str) -> str:
    """The first choice is the default."""
    if value and value not in choices:
        raise InputError(f"{name} is {value[:50]!r}; it must be {' or '.join(choices)}")
    return value or choices[0]


def documents(given: Sequence[v1.Document]) -> None:
    count("the number of documents", len(given), 0, limits.MAX_DOCUMENTS)
    for id_, times in Counter(document.id for document in given).items():
        text("a document's id", id_, limits.MAX_QUERY_CHARS)
        if times > 1:
            raise InputError(f"{times} documents have the id {id_}")
    for document in given:
        text(f"the text of document {document.id}", document.text, limits.MAX_DOCUMENT_CHARS)
        short(f"the title of document {document.id}", document.title, limits.MAX_TITLE_CHARS)


def passages(given: Sequence[v1.Document]) -> None:
    count("the number of passages", len(given), 0, limits.MAX_PASSAGES)
    for number, passage in enumerate(given, start=1):
        text(f"passage {number}", passage.text, limits.MAX_PASSAGE_CHARS)
        short(f"the title of passage {number}", passage.title, limits.MAX_TITLE_CHARS)
