"""The claim-detection paper's three instructions, as the model reads them. Training uses the same."""

from typing import NamedTuple

from claimwire_server.extraction.reading import Reading
from claimwire_server.runtime.vocabulary import Vocabulary
from claimwire_server.text.sentences import Range
from claimwire_server.text.windows import pack

CLAIM = "What is the main claim of the input? Select a snippet of text from the input."
CLAIMER = (
    "Who is the claimer of the claim? Select a snippet of text from the input. "
    'If there is not a claimer in the input, write "No claimer found".'
)
OBJECT = "What is the topic of the claim? Select a snippet of text from the input."
NO_CLAIMER = "No claimer found"
# The paper reads an article in one piece. A window can be without the main claim, and needs a way to say so.
NO_CLAIM = "No claim found"

WINDOW_TOKENS = 400
MAX_CLAIM_TOKENS = 128
MAX_ANSWER_TOKENS = 64


class Window(NamedTuple):
    positions: list[int]
    """Its tokens' places in the article."""
    is_first: bool

    def without(self, tokens: Range) -> "Window":
        return self._replace(positions=[at for at in self.positions if not tokens.start <= at < tokens.end])


def windows(reading: Reading) -> list[Window]:
    return [Window(list(range(*tokens)), tokens.start == 0) for tokens in pack(reading.sentence_tokens, WINDOW_TOKENS)]


def ask(
    vocabulary: Vocabulary, reading: Reading, instruction: str, window: Window, claim: Range | None = None
) -> list[int]:
    """`claim` is in tokens. Only its opening is repeated if it is very long; the windows hold all of it."""
    ids = vocabulary.ids(instruction)
    if claim:
        ids += vocabulary.ids("Claim:") + reading.ids[claim.start : claim.end][:MAX_CLAIM_TOKENS]
    ids += vocabulary.ids("Input:" if window.is_first else "Input, continued:")
    return [*ids, *(reading.ids[at] for at in window.positions), vocabulary.end]
