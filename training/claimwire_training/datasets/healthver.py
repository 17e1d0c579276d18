"""HealthVer: health claims, one row of a CSV file per piece of evidence."""

import csv
from collections import defaultdict
from pathlib import Path

from claimwire_training.datasets.records import Label, LabelledClaim, LabelledPassage, overall

_LABELS = {"supports": Label.SUPPORTS, "refutes": Label.REFUTES, "neutral": Label.NOT_ENOUGH_INFO}


def read(path: Path) -> list[LabelledClaim]:
    claims = defaultdict(list)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            passage = LabelledPassage("", row["evidence"].strip(), _LABELS[row["label"].lower()])
            claims[row["claim"].strip()].append(passage)
    return [LabelledClaim(claim, overall(passages), passages) for claim, passages in claims.items()]
