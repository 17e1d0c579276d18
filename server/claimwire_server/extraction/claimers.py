"""Decides who made a claim, from the speakers and the story's sources that the span model marks."""

import re
from functools import cached_property

from claimwire_server.extraction import inputs
from claimwire_server.extraction.reading import Reading
from claimwire_server.extraction.spans import Found, find_spans, likely
from claimwire_server.runtime.encoder import Floats
from claimwire_server.text.sentences import Range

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


class Claimers:
    def __init__(self, reading: Reading, scores: Floats, has_speakers: bool) -> None:
        """`scores` is [tokens, outputs] for the whole article."""
        self._reading, self._scores, self._has_speakers = reading, scores, has_speakers

    def of(self, sentence: int, is_reported: bool) -> list[Found]:
        """Best first. None means the author."""
        return [self._with_article(found) for found in self._choose(sentence, is_reported)]

    def _choose(self, sentence: int, is_reported: bool) -> list[Found]:
        """A name in the sentence settles it. "She" points back; "a study" points to the story's sources."""
        speakers = self._speakers(sentence)
        if named := [speaker for speaker in speakers if speaker.score > 0 and self._is_name(speaker)]:
            return list(map(self._in_full, named))
        if any(self._text(speaker).lower() in _PRONOUNS for speaker in speakers):
            for earlier in reversed(range(max(sentence - _PRONOUN_REACH, 0), sentence)):
                if people := list(filter(self._is_name, self._speakers(earlier))):
                    return [self._in_full(people[0])]
        return (self._sources if is_reported else []) or speakers

    def _speakers(self, sentence: int) -> list[Found]:
        if not self._has_speakers:
            return []
        return likely(find_spans(self._reading, self._scores[:, inputs.SPEAKER], sentence, _UNSURE_SPEAKER))

    @cached_property
    def _sources(self) -> list[Found]:
        scores, sentences = self._scores[:, inputs.CLAIMER], range(len(self._reading.sentences))
        found = (span for sentence in sentences for span in find_spans(self._reading, scores, sentence, _UNSURE_SOURCE))
        return likely(sorted(filter(self._is_name, found), reverse=True))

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

    def _is_name(self, found: Found) -> bool:
        """It has a capital, other than that of a word which a sentence could simply open with."""
        return any(word[0].isupper() and word.lower() not in _PRONOUNS | _UNNAMED for word in self._text(found).split())

    def _text(self, found: Found) -> str:
        return self._reading.text[slice(*found.where)]
