"""Chooses an article's claims, claimers and objects from the span model's scores."""

import numpy as np

from claimwire_protos import v1
from claimwire_server.extraction import inputs
from claimwire_server.extraction.inputs import Reading
from claimwire_server.extraction.spans import Found, find_spans
from claimwire_server.runtime.encoder import Floats
from claimwire_server.text.sentences import Range
from claimwire_server.text.words import overlap, words

_MIN_SCORE = 0.5
_MIN_MAIN_SCORE = 0.2
_MIN_WORDS = 3
_MAX_OVERLAP = 0.6
_MAX_SPANS = 5
# The best span is given even when the model is unsure of it, down to this score.
_UNSURE = -2.0


def select_claims(reading: Reading, scores: Floats, max_claims: int, has_speakers: bool) -> list[v1.Claim]:
    """`scores` is [tokens, outputs] for the whole article."""
    means = np.array([scores[start:end].mean(0) for start, end in reading.sentence_tokens])
    log_checkable = -np.logaddexp(0, -means[:, inputs.CHECKABLE])
    rank = means[:, inputs.MAIN] + inputs.position_prior(len(means)) + log_checkable
    sources = _story_sources(reading, scores)
    claims: list[v1.Claim] = []
    for number in np.argsort(-rank, kind="stable"):
        score = float(np.exp(log_checkable[number]))
        span = _span(reading, reading.sentences[number])
        if score < (_MIN_SCORE if claims else _MIN_MAIN_SCORE) or len(words(span.text)) < _MIN_WORDS:
            continue
        if any(overlap(span.text, earlier.claim.text) > _MAX_OVERLAP for earlier in claims):
            continue
        sentence = reading.sentence_tokens[number]
        speakers = find_spans(reading, scores[:, inputs.SPEAKER], sentence, 0.0) if has_speakers else []
        claimers = _claimers(reading, speakers, sources if means[number, inputs.REPORTED] > 0 else [])
        objects = _likely(find_spans(reading, scores[:, inputs.OBJECT], sentence, -np.inf))
        claims.append(v1.Claim(claim=span, claimers=_distinct(reading, claimers), objects=_distinct(reading, objects), score=score))
        if len(claims) == max_claims:
            break
    return claims


def _story_sources(reading: Reading, scores: Floats) -> list[Found]:
    role = scores[:, inputs.CLAIMER]
    found = [span for sentence in reading.sentence_tokens for span in find_spans(reading, role, sentence, _UNSURE)]
    return _likely(sorted(found, reverse=True))


def _claimers(reading: Reading, speakers: list[Found], sources: list[Found]) -> list[Found]:
    """A name in the sentence settles it. For "a study" or "she", the story names its source elsewhere."""
    named = [speaker for speaker in speakers if _is_name(reading.text[slice(*speaker.where)])]
    return named or sources or speakers


def _is_name(phrase: str) -> bool:
    return any(word[0].isupper() for word in phrase.split())


def _likely(found: list[Found]) -> list[Found]:
    return [span for span in found if span.score > 0] or found[:1]


def _distinct(reading: Reading, found: list[Found]) -> list[v1.Span]:
    spans: dict[str, v1.Span] = {}
    for _, where in found:
        span = _span(reading, where)
        spans.setdefault(span.text.casefold(), span)
    return list(spans.values())[:_MAX_SPANS]


def _span(reading: Reading, where: Range) -> v1.Span:
    return v1.Span(text=reading.text[where.start : where.end], start=where.start, end=where.end)
