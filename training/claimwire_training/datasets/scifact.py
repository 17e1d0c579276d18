"""SciFact: scientific claims, with the sentences of the abstracts that decide them."""

import ast
import csv
import io
import re
import zipfile
from pathlib import Path

from claimwire_training.datasets.lines import json_lines
from claimwire_training.datasets.records import Label, LabelledClaim, LabelledPassage, overall

_STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


def read(path: Path) -> list[LabelledClaim]:
    abstracts = _abstracts(path.parent)
    claims = []
    for row in json_lines(path):
        passages = []
        for document in dict.fromkeys([*row["evidence"], *map(str, row["cited_doc_ids"])]):
            sentences = abstracts[document]
            if rationales := row["evidence"].get(document):
                numbers = sorted({number for rationale in rationales for number in rationale["sentences"]})
                label = Label.SUPPORTS if rationales[0]["label"].startswith("SUPPORT") else Label.REFUTES
                passages.append(LabelledPassage("", " ".join(sentences[n] for n in numbers), label))
            else:  # Nothing in this abstract decides the claim; its conclusion comes nearest.
                passages.append(LabelledPassage("", " ".join(sentences[-2:]), Label.NOT_ENOUGH_INFO))
        claims.append(LabelledClaim(row["claim"], overall(passages), passages))
    return claims


def _abstracts(folder: Path) -> dict[str, list[str]]:
    """From the authors' `corpus.jsonl`, or from the CSV release in `scifact.zip`."""
    if (folder / "corpus.jsonl").exists():
        return {str(row["doc_id"]): row["abstract"] for row in json_lines(folder / "corpus.jsonl")}
    with zipfile.ZipFile(folder / "scifact.zip") as archive, archive.open("corpus_train.csv") as file:
        return {
            row["doc_id"]: [ast.literal_eval(found).strip() for found in _STRING.findall(row["abstract"])]
            for row in csv.DictReader(io.TextIOWrapper(file, "utf-8", newline=""))
        }
