"""Scientific abstracts as JSON Lines, with `title`, `text` and a list of `keywords`."""

from pathlib import Path

from claimwire_training.datasets.lines import json_lines
from claimwire_training.datasets.records import Abstract


def read(path: Path) -> list[Abstract]:
    return [Abstract(row["title"], row.get("keywords") or [], row["text"]) for row in json_lines(path)]
