"""Finds the sentence that a claim leans on, as "It has doubled since 1990" does."""

import re

from claimwire_protos import v1
from claimwire_server.text.sentences import MAX_SENTENCE_CHARS, split_sentences

# The claim's own subject comes after any conjunction, and after "Dr. Ames said that".
_OPENING = (
    r"""^["“‘']?(?:(?:but|and|yet|so|now|however|also|meanwhile),?\s+)?"""
    r"""(?:[^,"“]{1,80}?\b(?:said|says|added|adds|found|warned|noted)(?:\s+that|:|,)?+\s+["“]?)?"""
)
_POINTS_BACK = re.compile(
    _OPENING + r"(?:it|its|they|their|this|these|those|that|such)\b(?P<rest>.*)", re.IGNORECASE | re.DOTALL
)
# An empty "it" ("it is clear that"), a speaker ("they found") or a time ("this year") points to no subject.
_STANDS_ALONE = re.compile(
    r"(?:['’]s|\s+(?:is|was|seems|appears|has been))\s+(?:\w+\s+){0,2}that\b"
    r"|\s+(?:also\s+)?(?:found|find|said|say|showed|show|report|reported|concluded|estimate|estimated)\s+that\s+(?!it\b|they\b)"
    r"|\s+(?:year|month|week|decade|century|study|research|report|paper|who)\b",
    re.IGNORECASE,
)
_MAX_CONTEXT_CHARS = 400


def context_of(text: str, claim: v1.Span) -> v1.Span | None:
    pointing = _POINTS_BACK.match(claim.text)
    if not pointing or _STANDS_ALONE.match(pointing["rest"]):
        return None
    offset = max(claim.start - 2 * MAX_SENTENCE_CHARS, 0)
    if not (earlier := split_sentences(text[offset : claim.start], _MAX_CONTEXT_CHARS)):
        return None
    start, end = (offset + at for at in earlier[-1])
    return v1.Span(text=text[start:end], start=start, end=end)
