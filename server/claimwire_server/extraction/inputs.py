"""What the span model reads and what its outputs mean. Training uses the same definitions."""

from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from claimwire_server.runtime.vocabulary import Tokens, Vocabulary
from claimwire_server.text.sentences import Range, split_sentences, trim
from claimwire_server.text.windows import pack

WINDOW_TOKENS = 256
MAX_SPAN_TOKENS = 64
# A window says whether it opens the article.
_MARKERS = ("lead", "more")
_FRAME_TOKENS = 2

# The model's outputs for each token. The first three are averaged over a sentence.
MAIN = 0  # this sentence is the story's main claim
CHECKABLE = 1  # this sentence is a scientific claim, whatever the story
REPORTED = 2  # it is a claim of the story's source, not the author's background
# Each role has three: a span starts here, this token is inside it, it ends here.
CLAIMER = slice(3, 6)  # the story's source, wherever it is named
SPEAKER = slice(6, 9)  # whom this very sentence is attributed to
OBJECT = slice(9, 12)  # what this sentence is about
SPAN_STARTS = CLAIMER.start, SPEAKER.start, OBJECT.start
OUTPUTS = 12


@dataclass(frozen=True)
class Reading:
    """An article as tokens. Windows hold whole sentences and do not overlap."""

    text: str
    sentences: list[Range]
    """In characters."""
    sentence_tokens: list[Range]
    offsets: NDArray[np.int64]
    """[tokens, 2], in characters."""
    windows: list[Tokens]
    """Each is a marker, a run of the article's tokens, and the end token."""

    def characters(self, tokens: Range) -> Range:
        return Range(int(self.offsets[tokens.start, 0]), int(self.offsets[tokens.end - 1, 1]))

    def tokens(self, characters: Range) -> Range:
        """The tokens that overlap a range of characters."""
        start = np.searchsorted(self.offsets[:, 1], characters.start, side="right")
        return Range(int(start), int(np.searchsorted(self.offsets[:, 0], characters.end)))


def read(vocabulary: Vocabulary, text: str) -> Reading:
    sentences = split_sentences(text)
    split = vocabulary.split([*_MARKERS, *(text[start:end] for start, end in sentences)])
    lead, more = (ids[0] for ids, _ in split[:2])
    kept = [(sentence, *part) for sentence, part in zip(sentences, split[2:], strict=True) if part[0]]
    ids = [id_ for _, sentence_ids, _ in kept for id_ in sentence_ids]
    offsets = [
        trim(text, Range(sentence.start + start, sentence.start + end))
        for sentence, _, sentence_offsets in kept
        for start, end in sentence_offsets
    ]
    bounds = accumulate((len(sentence_ids) for _, sentence_ids, _ in kept), initial=0)
    sentence_tokens = [Range(*pair) for pair in pairwise(bounds)]
    windows = [
        Tokens([more if start else lead, *ids[start:end], vocabulary.end])
        for start, end in pack(sentence_tokens, WINDOW_TOKENS - _FRAME_TOKENS)
    ]
    return Reading(
        text,
        [sentence for sentence, _, _ in kept],
        sentence_tokens,
        np.array(offsets, np.int64).reshape(-1, 2),
        windows,
    )


def body(window: Tokens) -> slice:
    """Where the article's own tokens stand in a window's output."""
    return slice(1, len(window.ids) - 1)


def position_prior(sentences: int) -> NDArray[np.float64]:
    """Added to MAIN, which then has to learn only what a sentence's place does not tell."""
    return -1.5 * np.log1p(np.minimum(np.arange(sentences), 12))
