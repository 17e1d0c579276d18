"""What the data sets are read into."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from claimwire_protos import v1
from claimwire_server.text.sentences import Range
from claimwire_server.verification import inputs


class Label(StrEnum):
    SUPPORTS = "SUPPORTS"
    NOT_ENOUGH_INFO = "NOT_ENOUGH_INFO"
    REFUTES = "REFUTES"
    DISPUTED = "DISPUTED"


STANCE_OF = {Label.SUPPORTS: inputs.SUPPORTS, Label.NOT_ENOUGH_INFO: inputs.NEUTRAL, Label.REFUTES: inputs.REFUTES}


@dataclass(frozen=True)
class StoryClaim:
    text: str
    claimers: list[str] | None
    """Empty for the author's own claim, and None if the set does not say."""
    objects: list[str]
    claimer_in_sentence: bool = False


@dataclass(frozen=True)
class Story:
    id: str
    text: str
    claims: list[StoryClaim]
    has_main_claim: bool = True
    """Its one labelled claim is the main one. Otherwise all of its claims on a topic are labelled."""


@dataclass(frozen=True)
class AttributedText:
    """An article with the places where it names the source of a statement."""

    text: str
    speakers: list[Range]


@dataclass(frozen=True)
class LabelledPassage:
    title: str
    text: str
    label: Label


@dataclass(frozen=True)
class LabelledClaim:
    text: str
    label: Label
    passages: list[LabelledPassage]
    judged_whole: bool = False
    """The set labels the claim itself, and not only its passages."""

    @property
    def verdict(self) -> v1.Verdict:
        return getattr(v1, f"VERDICT_{self.label}")  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Abstract:
    title: str
    keywords: list[str]
    text: str


def overall(passages: list[LabelledPassage]) -> Label:
    """A claim's label, for the sets that label only its passages."""
    sides = {passage.label for passage in passages} - {Label.NOT_ENOUGH_INFO}
    return Label.DISPUTED if len(sides) > 1 else next(iter(sides), Label.NOT_ENOUGH_INFO)


def find_phrases(text: str, phrases: Sequence[str], start: int = 0, end: int | None = None) -> list[Range]:
    """Where each first stands. The sets give answers as strings, and a few of those are not in the text."""
    return [Range(at, at + len(phrase)) for phrase in phrases if phrase and (at := text.find(phrase, start, end)) >= 0]
