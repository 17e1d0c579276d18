"""Cuts text into sentences, as offsets in code points."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import sentencex

MAX_SENTENCE_CHARS = 1_000
_WIDEST_WRAP = 120
_SEGMENTER_CHARS = 10_000
_BLOCK = re.compile(r"\S[^\n]*(?:\n[^\S\n]*\S[^\n]*)*")
_SPACE = re.compile(r"[^\S ]")
_LINE = re.compile(r"\S[^\n]*")
# Ends that the segmenter misses: where scraping lost a space ("ancestors.A new study"), and after a
# letter that looks like an initial ("vitamin D. The study").
_MISSED_END = re.compile(
    r"(?<=[a-z]{3}[.?!])(?=[A-Z][a-z]* [a-z])"
    r"|(?<=\b[A-Z]\.)(?= (?:The|This|These|It|They|We|But|However|In|A|An),? [a-z])"
)


class Range(NamedTuple):
    """A half-open range of characters or tokens."""

    start: int
    end: int


def split_sentences(text: str, max_chars: int = MAX_SENTENCE_CHARS) -> list[Range]:
    """Every character but white space lands in exactly one range; none exceeds `max_chars`."""
    return [
        piece
        for paragraph in _paragraphs(text)
        for sentence in _sentences(text, paragraph)
        for piece in _cut(text, sentence, max_chars)
    ]


def _paragraphs(text: str) -> Iterator[Range]:
    """Splits at line breaks, except those that only wrap a full line."""
    for block in _BLOCK.finditer(text):
        lines = list(_LINE.finditer(text, *block.span()))
        width = max(len(line[0]) for line in lines)
        start = block.start()
        for line, following in pairwise(lines):
            full = width <= _WIDEST_WRAP and len(line[0]) >= max(0.75 * width, _WIDEST_WRAP / 2)
            if not (full or following[0][0].islower()):
                yield Range(start, line.end())
                start = following.start()
        yield Range(start, block.end())


def _sentences(text: str, paragraph: Range) -> Iterator[Range]:
    # The segmenter sees a bounded stretch at a time, which keeps the whole linear.
    start = paragraph.start
    while start < paragraph.end:
        stop = min(start + _SEGMENTER_CHARS, paragraph.end)
        stretch = _SPACE.sub(" ", text[start:stop])
        found = {part["end_index"] for part in sentencex.get_sentence_boundaries("en", stretch)}
        ends = sorted(found | {end.start() for end in _MISSED_END.finditer(stretch)} | {len(stretch)})
        if stop < paragraph.end and len(ends) > 1 and ends[-2] > _SEGMENTER_CHARS // 2:
            ends.pop()  # An unfinished sentence opens the next stretch.
        for begin, end in pairwise([0, *ends]):
            yield Range(start + begin, start + end)
        start += ends[-1]


def _cut(text: str, sentence: Range, max_chars: int) -> Iterator[Range]:
    start, end = trim(text, sentence)
    while end - start > max_chars:
        space = text.rfind(" ", start + max_chars // 2, start + max_chars + 1)
        stop = space if space > start else start + max_chars
        yield trim(text, Range(start, stop))
        start = trim(text, Range(stop, end)).start
    if start < end:
        yield Range(start, end)


def trim(text: str, span: Range) -> Range:
    """The range without the white space at its ends."""
    start, end = span
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return Range(start, end)
