"""Gives labelled claims the evidence that their labels can be judged by."""

import asyncio
import tempfile
from collections.abc import Sequence
from pathlib import Path

from claimwire_protos import v1
from claimwire_server.corpus.inputs import as_evidence
from claimwire_server.corpus.retriever import Retriever
from claimwire_server.engine import EVIDENCE_PER_CLAIM
from claimwire_server.runtime.served import TextModel
from claimwire_training.datasets.records import LabelledClaim


def passages_of(claims: Sequence[LabelledClaim]) -> list[v1.Document]:
    distinct = dict.fromkeys(
        (passage.title, passage.text) for claim in claims for passage in claim.passages if passage.text
    )
    return [v1.Document(id=str(number), title=title, text=text) for number, (title, text) in enumerate(distinct)]


def evidence_for(
    model: TextModel, claims: Sequence[LabelledClaim], whole_set: Sequence[LabelledClaim]
) -> list[list[v1.Evidence]]:
    """Retrieved from all of the set's passages. A label that only sums up a claim's own passages gets those."""
    if not any(claim.judged_whole for claim in claims):
        return [as_evidence(passages_of([claim])) for claim in claims]

    async def search(folder: Path) -> list[list[v1.Evidence]]:
        retriever = Retriever(model, folder)
        await retriever.add(passages_of(whole_set))
        return [(await retriever.search(claim.text, EVIDENCE_PER_CLAIM))[0] for claim in claims]

    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(search(Path(folder)))
