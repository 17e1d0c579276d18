"""Reads the spans of one role out of a sentence's token scores."""

from typing import NamedTuple

import numpy as np

from claimwire_server.extraction.inputs import MAX_SPAN_TOKENS, Reading
from claimwire_server.runtime.encoder import Floats
from claimwire_server.text.sentences import Range, trim

_EDGE_MARKS = ",;:\"“”‘ "


class Found(NamedTuple):
    score: float
    """Above zero, the model holds the span more likely than not."""
    where: Range
    """In characters."""


def find_spans(reading: Reading, scores: Floats, sentence: Range, floor: float) -> list[Found]:
    """Spans of whole words that do not overlap, best first. `scores` is [tokens, 3]."""
    start, inside, end = scores[sentence.start : sentence.end].T
    found: list[Found] = []
    for first in np.argsort(-start, kind="stable"):
        if start[first] <= floor:
            break
        reach = slice(first, first + MAX_SPAN_TOKENS)
        last = first + np.argmax(end[reach] + inside[reach].cumsum())
        where = _whole_words(reading.text, reading.characters(Range(sentence.start + first, sentence.start + last + 1)))
        has_word = any(map(str.isalnum, reading.text[where.start : where.end]))
        if has_word and not any(where.start < other.end and other.start < where.end for _, other in found):
            found.append(Found(float(start[first]), where))
    return found


def _whole_words(text: str, span: Range) -> Range:
    start, end = trim(text, span)
    while start < end and text[start] in _EDGE_MARKS:
        start += 1
    while start < end and text[end - 1] in _EDGE_MARKS:
        end -= 1
    while 0 < start < end and text[start - 1 : start + 1].isalnum():
        start -= 1
    while start < end < len(text) and text[end - 1 : end + 1].isalnum():
        end += 1
    return Range(start, end)
