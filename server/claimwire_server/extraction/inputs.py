"""What the span model reads and what its outputs mean. Training uses the same definitions."""

import numpy as np
from numpy.typing import NDArray

from claimwire_server.extraction.reading import Reading
from claimwire_server.runtime.vocabulary import Tokens, Vocabulary
from claimwire_server.text.sentences import Range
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


def window_ranges(reading: Reading) -> list[Range]:
    return pack(reading.sentence_tokens, WINDOW_TOKENS - _FRAME_TOKENS)


def windows(vocabulary: Vocabulary, reading: Reading) -> list[Tokens]:
    """Each is a marker, whole sentences and the end token. They do not overlap."""
    lead, more = (vocabulary.ids(marker)[0] for marker in _MARKERS)
    return [
        Tokens([more if start else lead, *reading.ids[start:end], vocabulary.end])
        for start, end in window_ranges(reading)
    ]


def body(window: Tokens) -> slice:
    """Where the article's own tokens stand in a window's output."""
    return slice(1, len(window.ids) - 1)


def position_prior(sentences: int) -> NDArray[np.float64]:
    """Added to MAIN, which then has to learn only what a sentence's place does not tell."""
    return -np.log1p(np.minimum(np.arange(sentences), 12))
