"""Reads the spans of one role out of a sentence's token scores."""

from typing import NamedTuple

import numpy as np

from claimwire_server.extraction.inputs import MAX_SPAN_TOKENS
from claimwire_server.extraction.reading import Reading
from claimwire_server.runtime.encoder import Floats
from claimwire_server.text.sentences import Range


class Found(NamedTuple):
    score: float
    """Above zero, the model holds the span more likely than not."""
    where: Range
    """In characters."""


def find_spans(reading: Reading, scores: Floats, number: int, floor: float) -> list[Found]:
    """Spans of whole words in one sentence that do not overlap, best first. `scores` is [tokens, 3]."""
    sentence = reading.sentence_tokens[number]
    start, inside, end = scores[sentence.start : sentence.end].T
    found: list[Found] = []
    for first in np.argsort(-start, kind="stable"):
        if start[first] <= floor:
            break
        reach = slice(first, first + MAX_SPAN_TOKENS)
        last = first + np.argmax(end[reach] + inside[reach].cumsum())
        where = reading.phrase(Range(sentence.start + first, sentence.start + last + 1))
        if where and not any(where.start < other.end and other.start < where.end for _, other in found):
            found.append(Found(float(start[first]), where))
    return found


def likely(found: list[Found]) -> list[Found]:
    """Those above zero, or else the best one."""
    return [span for span in found if span.score > 0] or found[:1]
