"""Cuts documents into passages, and says what the retriever reads of each."""

from collections.abc import Sequence

from claimwire_protos import v1
from claimwire_server.text.sentences import Range, split_sentences
from claimwire_server.text.windows import pack

PASSAGE_CHARS = 600
MAX_PASSAGE_TOKENS = 256


def split_passages(text: str) -> list[Range]:
    """Whole sentences, as many as fit. A longer sentence is a passage by itself."""
    passages: list[Range] = []
    run: list[Range] = []
    for sentence in split_sentences(text):
        if sentence.end - sentence.start > PASSAGE_CHARS:
            passages += [*pack(run, PASSAGE_CHARS), sentence]
            run = []
        else:
            run.append(sentence)
    return passages + pack(run, PASSAGE_CHARS)


def as_evidence(documents: Sequence[v1.Document]) -> list[v1.Evidence]:
    """All the passages of documents that a caller brought along."""
    return [
        v1.Evidence(
            document_id=document.id or f"passage {number}",
            title=document.title,
            url=document.url,
            published=document.published,
            generated=document.generated,
            text=document.text[start:end],
            start=start,
            end=end,
        )
        for number, document in enumerate(documents, start=1)
        for start, end in split_passages(document.text)
    ]
