"""An article as sentences and tokens, with the way back to its characters."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from claimwire_protos import v1
from claimwire_server.runtime.vocabulary import Vocabulary
from claimwire_server.text.sentences import Range, split_sentences, trim

_EDGE_MARKS = ',;:"“”‘ '
_BRACKETS = {"(": ")", "[": "]"}


@dataclass(frozen=True)
class Reading:
    text: str
    sentences: list[Range]
    """In characters."""
    sentence_tokens: list[Range]
    ids: list[int]
    offsets: NDArray[np.int64]
    """[tokens, 2], in characters."""

    def tokens(self, characters: Range) -> Range:
        """The tokens that overlap a range of characters."""
        start = np.searchsorted(self.offsets[:, 1], characters.start, side="right")
        return Range(int(start), int(np.searchsorted(self.offsets[:, 0], characters.end)))

    def sentences_of(self, characters: Range) -> list[int]:
        """Those that share at least half of the shorter one with a range of characters."""
        first, last = characters
        return [
            n
            for n, (start, end) in enumerate(self.sentences)
            if 2 * (min(end, last) - max(start, first)) >= min(end - start, last - first)
        ]

    def sentence(self, number: int) -> str:
        return self.text[slice(*self.sentences[number])]

    def phrase(self, tokens: Range) -> Range | None:
        """The whole words that tokens touch, in characters, or None if they touch no word."""
        text = self.text
        start, end = trim(text, Range(int(self.offsets[tokens.start, 0]), int(self.offsets[tokens.end - 1, 1])))
        while start < end and text[start] in _EDGE_MARKS:
            start += 1
        while start < end and text[end - 1] in _EDGE_MARKS:
            end -= 1
        if not any(map(str.isalnum, text[start:end])):
            return None
        while start > 0 and text[start - 1 : start + 1].isalnum():
            start -= 1
        while end < len(text) and text[end - 1 : end + 1].isalnum():
            end += 1
        for opening, closing in _BRACKETS.items():
            end += text.count(opening, start, end) > text.count(closing, start, end) and text.startswith(closing, end)
        return Range(start, end)

    def span(self, characters: Range) -> v1.Span:
        return v1.Span(text=self.text[slice(*characters)], start=characters.start, end=characters.end)


def read(vocabulary: Vocabulary, text: str) -> Reading:
    sentences = split_sentences(text)
    split = vocabulary.split([text[start:end] for start, end in sentences])
    kept = [(sentence, ids, offsets) for sentence, (ids, offsets) in zip(sentences, split, strict=True) if ids]
    offsets = [
        trim(text, Range(sentence.start + start, sentence.start + end))
        for sentence, _, own in kept
        for start, end in own
    ]
    bounds = accumulate((len(ids) for _, ids, _ in kept), initial=0)
    return Reading(
        text,
        [sentence for sentence, _, _ in kept],
        [Range(*pair) for pair in pairwise(bounds)],
        [id_ for _, ids, _ in kept for id_ in ids],
        np.array(offsets, np.int64).reshape(-1, 2),
    )
