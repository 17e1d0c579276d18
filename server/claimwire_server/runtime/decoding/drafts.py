"""Guesses the next tokens by finding the last ones in the input."""

from collections import defaultdict
from collections.abc import Sequence

MAX_DRAFT = 15
_LONGEST_MATCH = 8
_MOST_PLACES = 32


class Drafter:
    def __init__(self, source: Sequence[int], min_match: int) -> None:
        self._source, self._min_match = source, min_match
        self._places = defaultdict(list)
        for at, token in enumerate(source[:-1]):
            self._places[token].append(at)

    def draft(self, output: Sequence[int], most: int) -> list[int]:
        """The longer the match, the longer the guess."""
        places = self._places.get(output[-1], [])[:_MOST_PLACES]
        length, place = max(
            ((self._match(output, at), at) for at in places), default=(0, 0), key=lambda found: found[0]
        )
        if length < self._min_match:
            return []
        return list(self._source[place + 1 : place + 1 + min(most, 3 * length, MAX_DRAFT)])

    def _match(self, output: Sequence[int], place: int) -> int:
        longest = min(_LONGEST_MATCH, len(output), place + 1)
        return next((n for n in range(1, longest) if output[-1 - n] != self._source[place - n]), longest)
