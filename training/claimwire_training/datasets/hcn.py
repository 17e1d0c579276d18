"""HCN: health, climate and nutrition news, one row per question and answer."""

import json
from pathlib import Path

from claimwire_training.datasets.records import Story

NO_CLAIMER = "no claimer found"


def read(path: Path) -> list[Story]:
    index = json.loads(path.with_name("word2idx.json").read_bytes())
    words = {number: word for word, number in index.items()}
    stories: dict[str, Story] = {}
    for row in json.loads(path.read_bytes()):
        if row["id"] not in stories:
            text = " ".join(words[number] for number in row["inverted_text"])
            stories[row["id"]] = Story(row["id"], text, row["claim"])
        story, answer = stories[row["id"]], row["output"]
        if row["instruction"].startswith("Who is the claimer") and answer.lower() != NO_CLAIMER:
            story.claimers.append(answer)
        elif row["instruction"].startswith("What is the topic"):
            story.objects.append(answer)
    return list(stories.values())
