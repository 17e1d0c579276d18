"""Chooses an article's claims, claimers and objects from the span model's scores."""

import numpy as np

from claimwire_protos import v1
from claimwire_server.extraction import inputs
from claimwire_server.extraction.candidates import is_candidate
from claimwire_server.extraction.claimers import Claimers
from claimwire_server.extraction.reading import Reading
from claimwire_server.extraction.spans import Found, find_spans, likely
from claimwire_server.runtime.encoder import Floats

_MIN_SCORE = 0.5
# A science story's main claim often announces more than it asserts. So it only has to be no plainly
# everyday sentence, in a story that has something like a claim.
_MIN_MAIN_SCORE = 0.03
_MIN_STORY_SCORE = 0.2
_MAX_SPANS = 5


class Selection:
    def __init__(self, reading: Reading, scores: Floats, has_speakers: bool) -> None:
        """`scores` is [tokens, outputs] for the whole article."""
        self._reading, self._scores, self._claimers = reading, scores, Claimers(reading, scores, has_speakers)
        self._means = np.array([scores[start:end].mean(0) for start, end in reading.sentence_tokens])
        self._log_checkable = -np.logaddexp(0, -self._means[:, inputs.CHECKABLE])

    def best_sentences(self, count: int) -> list[int]:
        """The main claim, and then the likely claims that are most central to the story."""
        checkable = np.exp(self._log_checkable)
        main = self._means[:, inputs.MAIN] + inputs.position_prior(len(checkable))
        chosen: list[int] = []
        rounds = (main, _MIN_MAIN_SCORE, 1), (main + self._log_checkable, _MIN_SCORE, count)
        for rank, floor, wanted in rounds if checkable.max() >= _MIN_STORY_SCORE else ():
            for number in np.argsort(-rank, kind="stable").tolist():
                if len(chosen) < wanted and checkable[number] >= floor and self._is_new(number, chosen):
                    chosen.append(number)
        return chosen

    def _is_new(self, number: int, chosen: list[int]) -> bool:
        return is_candidate(self._reading.sentence(number), map(self._reading.sentence, chosen))

    def claim(self, number: int) -> v1.Claim:
        objects = likely(find_spans(self._reading, self._scores[:, inputs.OBJECT], number, -np.inf))
        return v1.Claim(
            claim=self._reading.span(self._reading.sentences[number]),
            claimers=self._distinct(self._claimers.of(number, self._means[number, inputs.REPORTED] > 0)),
            objects=self._distinct(objects),
            score=float(np.exp(self._log_checkable[number])),
        )

    def _distinct(self, found: list[Found]) -> list[v1.Span]:
        spans: dict[str, v1.Span] = {}
        for span in (self._reading.span(where) for _, where in found):
            spans.setdefault(span.text.casefold(), span)
        return list(spans.values())[:_MAX_SPANS]
