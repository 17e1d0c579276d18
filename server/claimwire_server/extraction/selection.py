"""Chooses an article's claims, claimers and objects from the span model's scores."""

import re
from functools import cached_property

import numpy as np

from claimwire_protos import v1
from claimwire_server.extraction import inputs
from claimwire_server.extraction.candidates import is_candidate
from claimwire_server.extraction.reading import Reading
from claimwire_server.extraction.spans import Found, find_spans
from claimwire_server.runtime.encoder import Floats
from claimwire_server.text.sentences import Range

_MIN_SCORE = 0.5
# A science story's main claim often announces more than it asserts. So it only has to be no plainly
# everyday sentence, in a story that has something like a claim.
_MIN_MAIN_SCORE = 0.03
_MIN_STORY_SCORE = 0.2
_MAX_SPANS = 5
# The best source or speaker is given even when the model is unsure of it, down to these scores.
_UNSURE_SOURCE = -2.0
_UNSURE_SPEAKER = -1.0
_PRONOUNS = frozenset(("he", "she", "they", "it", "we", "i"))
_UNNAMED = frozenset((
    "a", "an", "the", "this", "these", "our", "their", "its", "his", "her", "one", "some", "many", "most", "other",
    "new", "recent", "previous", "several", "researchers", "scientists", "experts", "doctors", "authors", "officials",
    "investigators", "research", "studies", "study", "data", "results", "findings", "evidence", "observations", "tests",
))  # fmt: skip
_PRONOUN_REACH = 5
_ARTICLE = re.compile(r"\b[Tt]he $")
_NAME_END = re.compile(r",| (?:of|at|from) ")


class Selection:
    def __init__(self, reading: Reading, scores: Floats, has_speakers: bool) -> None:
        """`scores` is [tokens, outputs] for the whole article."""
        self._reading, self._scores, self._has_speakers = reading, scores, has_speakers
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
        return v1.Claim(
            claim=self._reading.span(self._reading.sentences[number]),
            claimers=self._distinct(list(map(self._with_article, self._claimers(number)))),
            objects=self._distinct(_likely(self._spans(inputs.OBJECT, number, -np.inf))),
            score=float(np.exp(self._log_checkable[number])),
        )

    def _claimers(self, number: int) -> list[Found]:
        """A name in the sentence settles it. "She" points back; "a study" points to the story's source."""
        speakers = self._speakers(number)
        if named := [speaker for speaker in speakers if speaker.score > 0 and self._is_name(speaker)]:
            return list(map(self._in_full, named))
        if any(self._text(speaker).lower() in _PRONOUNS for speaker in speakers):
            for earlier in range(number - 1, max(number - _PRONOUN_REACH, 0) - 1, -1):
                if people := [speaker for speaker in self._speakers(earlier) if self._is_name(speaker)]:
                    return [self._in_full(people[0])]
        return (self._sources if self._means[number, inputs.REPORTED] > 0 else []) or speakers

    def _in_full(self, speaker: Found) -> Found:
        """A bare surname stands for the story's source of that name, if there is one."""
        surname = self._text(speaker)
        named_so = (
            source for source in self._sources if surname in _NAME_END.split(self._text(source))[0].split()[-1:]
        )
        return next(named_so, speaker)

    def _with_article(self, found: Found) -> Found:
        """The model marks a span from the word after "the"."""
        start, end = found.where
        has_article = _ARTICLE.search(self._reading.text, max(start - 4, 0), start)
        return Found(found.score, Range(start - 4, end)) if has_article else found

    @cached_property
    def _sources(self) -> list[Found]:
        found = [
            span for number in range(len(self._means)) for span in self._spans(inputs.CLAIMER, number, _UNSURE_SOURCE)
        ]
        return _likely(sorted(filter(self._is_name, found), reverse=True))

    def _speakers(self, number: int) -> list[Found]:
        return _likely(self._spans(inputs.SPEAKER, number, _UNSURE_SPEAKER)) if self._has_speakers else []

    def _spans(self, role: slice, number: int, floor: float) -> list[Found]:
        return find_spans(self._reading, self._scores[:, role], self._reading.sentence_tokens[number], floor)

    def _is_name(self, found: Found) -> bool:
        """It has a capital, other than that of a word which a sentence could simply open with."""
        return any(word[0].isupper() and word.lower() not in _PRONOUNS | _UNNAMED for word in self._text(found).split())

    def _text(self, found: Found) -> str:
        return self._reading.text[slice(*found.where)]

    def _distinct(self, found: list[Found]) -> list[v1.Span]:
        spans: dict[str, v1.Span] = {}
        for span in found:
            spans.setdefault(self._text(span).casefold(), self._reading.span(span.where))
        return list(spans.values())[:_MAX_SPANS]


def _likely(found: list[Found]) -> list[Found]:
    return [span for span in found if span.score > 0] or found[:1]
