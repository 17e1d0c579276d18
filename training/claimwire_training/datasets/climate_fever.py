"""Climate-FEVER: claims, each with five labelled Wikipedia sentences."""

from pathlib import Path

from claimwire_training.datasets.lines import json_lines
from claimwire_training.datasets.records import Label, LabelledClaim, LabelledPassage


def read(path: Path) -> list[LabelledClaim]:
    return [
        LabelledClaim(
            row["claim"],
            Label(row["claim_label"]),
            [
                LabelledPassage(found["article"], found["evidence"], Label(found["evidence_label"]))
                for found in row["evidences"]
            ],
            judged_whole=True,
        )
        for row in json_lines(path)
    ]
