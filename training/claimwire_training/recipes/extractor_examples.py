"""Builds the span model's examples from sets that each label a part of its task."""

import random
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import Any

from claimwire_server.extraction.reading import Reading, read
from claimwire_server.runtime.vocabulary import Vocabulary
from claimwire_server.text.sentences import Range, split_sentences
from claimwire_training.datasets.records import AttributedText, LabelledClaim, Story, find_phrases
from claimwire_training.recipes import labels

_EXCERPT_CHARS = 450
_ATTRIBUTIONS = (
    ('"{}," ', " said."),
    ('"{}," ', " added."),
    ("{}, according to ", "."),
    ("{}, says ", "."),
    ("{}, ", " claimed on Monday."),
    ("", ' said: "{}."'),
    ("", " told a rally that {}."),
    ("", " has found that {}."),
    ("", " warned last week that {}."),
    ("According to ", ", {}."),
    ("{}, ", " reported."),
)


@dataclass
class Example:
    """Labels by sentence number, with spans in tokens. What a set does not say is left out."""

    reading: Reading = field(repr=False)
    main: list[int] = field(default_factory=list)
    checkable: dict[int, bool] = field(default_factory=dict)
    reported: dict[int, bool] = field(default_factory=dict)
    claimers: dict[int, list[Range]] = field(default_factory=dict)
    speakers: dict[int, list[Range]] = field(default_factory=dict)
    objects: dict[int, list[Range]] = field(default_factory=dict)

    def within(self, sentences: Container[int]) -> "Example":
        """With the labels of those sentences only."""
        labelled = self.checkable, self.reported, self.claimers, self.speakers, self.objects
        kept: list[Any] = [{n: label for n, label in known.items() if n in sentences} for known in labelled]
        return Example(self.reading, self.main, *kept)

    def by_sentence(self, spans: Sequence[Range], sentences: Sequence[int]) -> dict[int, list[Range]]:
        # T5 parks its attention on "the", whose own output then says nothing of its context.
        bare = [
            Range(start + 4 * (self.reading.text[start:end].lower().startswith("the ")), end) for start, end in spans
        ]
        tokens = [found for span in bare if (found := self.reading.tokens(span)).start < found.end]
        bounds = self.reading.sentence_tokens
        return {n: [span for span in tokens if bounds[n].start <= span.start < bounds[n].end] for n in sentences}


def from_story(vocabulary: Vocabulary, story: Story) -> Example | None:
    """None if the labelled claim is not in the text."""
    example = Example(read(vocabulary, story.text))
    claim = story.claims[0]
    claims = find_phrases(story.text, [claim.text])
    if not claims or not (main := example.reading.sentences_of(claims[0])):
        return None
    for where, kind, objects in labels.sentences_of(story.text):
        for number in example.reading.sentences_of(where):
            example.checkable[number] = kind != "none"
            if kind != "none":
                example.reported[number] = kind == "finding"
            if objects:
                example.objects |= example.by_sentence(objects, [number])
    example.main = main
    example.reported |= dict.fromkeys(main, bool(claim.claimers))
    example.claimers = example.by_sentence(
        find_phrases(story.text, claim.claimers or []), range(len(example.reading.sentences))
    )
    if objects := find_phrases(story.text, claim.objects, *claims[0]):
        example.objects |= example.by_sentence(objects, main)
    return example


@dataclass
class _Part:
    text: str
    checkable: bool
    speakers: list[Range] | None = None
    objects: list[Range] | None = None


class Collages:
    """Short texts pasted together from political news, scientific claims and everyday sentences."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        articles: Sequence[AttributedText],
        claims: Sequence[LabelledClaim],
        rng: random.Random,
    ) -> None:
        self._vocabulary, self._articles, self._rng = vocabulary, articles, rng
        self._own_claims, self._not_claims, self._speakers = labels.claims(), labels.not_claims(), labels.speakers()
        self._public_claims = [(claim.text, list[str]()) for claim in claims] or self._own_claims

    def draw(self) -> Example:
        rng = self._rng
        article = rng.choice(self._articles)
        names = [article.text[start:end] for start, end in article.speakers if 1 < end - start < 80]
        news = self._excerpt(article)
        parts = news if rng.random() < 0.7 else news[:1]
        claims = rng.sample(self._own_claims, rng.randint(0, 2)) + rng.sample(self._public_claims, rng.randint(0, 1))
        extras = [self._claim(text, objects, names) for text, objects in claims]
        for extra in [*extras, *(_Part(text, False) for text in rng.sample(self._not_claims, rng.randint(0, 4)))]:
            parts.insert(rng.randint(0, len(parts)), extra)
        return self._join(parts)

    def _excerpt(self, article: AttributedText) -> list[_Part]:
        sentences = split_sentences(article.text)
        first = self._rng.choice(sentences).start
        return [
            _Part(
                article.text[start:end],
                False,
                [Range(a - start, b - start) for a, b in article.speakers if start <= a and b <= end],
            )
            for start, end in sentences
            if first <= start < first + _EXCERPT_CHARS
        ]

    def _claim(self, text: str, objects: list[str], names: list[str]) -> _Part:
        """Most are given a speaker, often from the news, so that being quoted says nothing of the subject."""
        speakers: list[Range] | None = [] if objects else None
        if self._rng.random() < 0.6:
            before, after = self._rng.choice(_ATTRIBUTIONS)
            bare, name = (
                text.strip('"“”. '),
                self._rng.choice(self._rng.choice([names, self._speakers]) or self._speakers),
            )
            if not before:
                name = name[0].upper() + name[1:]
            if after.endswith("that {}.") or after.startswith(", {}"):
                bare = bare[0].lower() + bare[1:] if bare[1:2].islower() else bare
            opening = before.format(bare)
            text, speakers = opening + name + after.format(bare), [Range(len(opening), len(opening) + len(name))]
        return _Part(text, True, speakers, find_phrases(text, objects) or None)

    def _join(self, parts: list[_Part]) -> Example:
        example, offset = Example(read(self._vocabulary, "\n\n".join(part.text for part in parts))), 0
        for part in parts:
            numbers = example.reading.sentences_of(Range(offset, offset + len(part.text)))
            if len(numbers) == 1 or not part.checkable:
                example.checkable |= dict.fromkeys(numbers, part.checkable)
            for known, spans in ((example.speakers, part.speakers), (example.objects, part.objects)):
                if spans is not None:
                    known.update(example.by_sentence([Range(offset + a, offset + b) for a, b in spans], numbers))
            offset += len(part.text) + 2
        return example
