"""What either extractor asks of a sentence before it takes it as a claim."""

from collections.abc import Iterable

from claimwire_server.text.words import overlap, words

_MIN_WORDS = 3
_MAX_OVERLAP = 0.6


def is_candidate(sentence: str, chosen: Iterable[str]) -> bool:
    """It is long enough to assert something, and does not repeat a claim that is already chosen."""
    return len(words(sentence)) >= _MIN_WORDS and all(overlap(sentence, other) <= _MAX_OVERLAP for other in chosen)
