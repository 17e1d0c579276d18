"""NewsClaims: several claims an article, by sentence id, with the sentences in `all_sents.json`."""

import json
from pathlib import Path
from typing import Any

from claimwire_training.datasets.records import Story, StoryClaim

SENTENCES_FILE = "all_sents.json"


def read(path: Path) -> list[Story]:
    articles = json.loads(path.with_name(SENTENCES_FILE).read_bytes())
    stories = []
    for id_, labelled in json.loads(path.read_bytes()).items():
        sentences = _by_id(articles[id_])
        claims = [_claim(sentences[segment], labels) for segment, labels in labelled.items()]
        stories.append(Story(id_, "\n\n".join(sentences.values()), claims, has_main_claim=False))
    return stories


def _by_id(sentences: Any) -> dict[str, str]:
    pairs = (
        sentences.items()
        if isinstance(sentences, dict)
        else ((sentence["segment_id"], sentence) for sentence in sentences)
    )
    return {
        id_: (found if isinstance(found, str) else found.get("sentence") or found["text"]).strip()
        for id_, found in pairs
    }


def _claim(text: str, labels: dict[str, Any]) -> StoryClaim:
    return StoryClaim(
        text,
        claimers=None if "has_claimer" not in labels else [labels["claimer"]] if labels["has_claimer"] else [],
        objects=[labels["claim_object"]] if labels.get("claim_object") else [],
        claimer_in_sentence=bool(labels.get("claimer_in_sentence")),
    )
