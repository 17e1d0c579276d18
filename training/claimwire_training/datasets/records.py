"""What the data sets are read into."""

from dataclasses import dataclass, field
from enum import StrEnum

from claimwire_server.text.sentences import Range


class Label(StrEnum):
    SUPPORTS = "SUPPORTS"
    NOT_ENOUGH_INFO = "NOT_ENOUGH_INFO"
    REFUTES = "REFUTES"
    DISPUTED = "DISPUTED"


@dataclass
class Story:
    """An article with its main claim, and that claim's claimers and objects."""

    id: str
    text: str
    claim: str = ""
    claimers: list[str] = field(default_factory=list)
    objects: list[str] = field(default_factory=list)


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


@dataclass(frozen=True)
class Abstract:
    title: str
    keywords: list[str]
    text: str


def overall(passages: list[LabelledPassage]) -> Label:
    """A claim's label, for the sets that label only its passages."""
    sides = {passage.label for passage in passages} - {Label.NOT_ENOUGH_INFO}
    return Label.DISPUTED if len(sides) > 1 else next(iter(sides), Label.NOT_ENOUGH_INFO)
