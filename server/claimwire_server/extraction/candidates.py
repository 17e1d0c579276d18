"""What either extractor asks of a sentence before it takes it as a claim."""

import re
from collections.abc import Iterable

from claimwire_server.text.words import overlap, words

_MIN_WORDS = 3
_MAX_OVERLAP = 0.6
# Words and marks. With many more, a sentence would leave a verifier no room for evidence.
_MAX_PIECES = 200
_PIECE = re.compile(r"\w+|[^\w\s]")


def is_candidate(sentence: str, chosen: Iterable[str]) -> bool:
    """It is long enough to assert something, is no flattened table, and repeats no claim that is already chosen."""
    fits = len(words(sentence)) >= _MIN_WORDS and len(_PIECE.findall(sentence)) <= _MAX_PIECES
    return fits and all(overlap(sentence, other) <= _MAX_OVERLAP for other in chosen)
