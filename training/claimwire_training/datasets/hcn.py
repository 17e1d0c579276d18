"""HCN: health, climate and nutrition news, one row per question and answer."""

import json
from collections import defaultdict
from pathlib import Path

from claimwire_training.datasets.records import Story, StoryClaim

_NO_CLAIMER = "no claimer found"


def read(path: Path) -> list[Story]:
    index = json.loads(path.with_name("word2idx.json").read_bytes())
    words = {number: word for word, number in index.items()}
    articles = defaultdict(list)
    for row in json.loads(path.read_bytes()):
        articles[row["id"]].append(row)
    stories = []
    for id_, rows in articles.items():
        claimers, objects = (
            [row["output"] for row in rows if row["instruction"].startswith(asked)]
            for asked in ("Who is the claimer", "What is the topic")
        )
        claim = StoryClaim(rows[0]["claim"], [name for name in claimers if name.lower() != _NO_CLAIMER], objects)
        stories.append(Story(id_, " ".join(words[number] for number in rows[0]["inverted_text"]), [claim]))
    return stories
