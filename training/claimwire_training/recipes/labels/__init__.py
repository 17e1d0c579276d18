"""Training material that this project adds to the public sets. All of it is model-labelled.

`hcn_sentences.csv` marks sentences of HCN's training articles by their offsets: `none` is no claim,
`finding` is a claim of the story's own source, and `background` is any other claim. `claims.txt`
holds short claims, true and false, with their objects in brackets. `not_claims.txt` holds everyday
sentences, and `speakers.txt` sources to attribute claims to. These three are model-written.
"""

import csv
import re
from importlib.resources import files
from typing import NamedTuple

from claimwire_server.text.sentences import Range
from claimwire_server.text.words import fingerprint


class SentenceLabel(NamedTuple):
    where: Range
    kind: str
    objects: list[Range]


def _lines(name: str) -> list[str]:
    return files(__package__).joinpath(name).read_text("utf-8").splitlines()


def sentences_of(article: str) -> list[SentenceLabel]:
    """An article is known by a hash of its text; any other than HCN's has no labels."""
    key = fingerprint(article).hex()
    return [
        SentenceLabel(
            Range(int(row["start"]), int(row["end"])),
            row["kind"],
            [Range(*map(int, span.split("-"))) for span in row["objects"].split()],
        )
        for row in csv.DictReader(_lines("hcn_sentences.csv"))
        if key.startswith(row["article"])
    ]


def claims() -> list[tuple[str, list[str]]]:
    """Each claim, with its objects."""
    return [(re.sub(r"[\[\]]", "", line), re.findall(r"\[(.*?)\]", line)) for line in _lines("claims.txt")]


def not_claims() -> list[str]:
    return _lines("not_claims.txt")


def speakers() -> list[str]:
    return _lines("speakers.txt")
