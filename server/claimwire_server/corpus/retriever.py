"""Joins the retriever model to a corpus."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from claimwire_protos import v1
from claimwire_server.corpus.corpus import Corpus
from claimwire_server.corpus.inputs import MAX_PASSAGE_TOKENS, split_passages
from claimwire_server.corpus.store import EncodedDocument, EncoderIdentity
from claimwire_server.runtime.encoder import Floats
from claimwire_server.runtime.served import TextModel, run_groups
from claimwire_server.text.titles import under_title

_PASSAGES_AT_ONCE = 512


class Retriever:
    def __init__(self, model: TextModel, folder: Path) -> None:
        self._model = model
        source = model.source
        self.corpus = Corpus(folder, EncoderIdentity(source.checkpoint, source.weights_id, source.settings["width"]))
        self.corpus.warm_up()

    async def search(
        self, query: str, top_k: int, article: v1.Document | None = None
    ) -> tuple[list[v1.Evidence], v1.CorpusInfo]:
        (vector,) = await self._embed([query])
        return await asyncio.to_thread(self.corpus.search, query, vector, top_k, article)

    async def add(self, documents: Sequence[v1.Document]) -> v1.AddDocumentsResponse:
        changed = await asyncio.to_thread(self.corpus.changed, documents)
        replaced = await asyncio.to_thread(self.corpus.put, await self._encode(changed)) if changed else 0
        return v1.AddDocumentsResponse(
            added=len(changed) - replaced,
            replaced=replaced,
            unchanged=len(documents) - len(changed),
            corpus=await asyncio.to_thread(self.corpus.info),
        )

    async def _encode(self, documents: list[v1.Document]) -> list[EncodedDocument]:
        passages = await asyncio.to_thread(lambda: [split_passages(document.text) for document in documents])
        texts = [
            under_title(document.title, document.text[start:end])
            for document, ranges in zip(documents, passages, strict=True)
            for start, end in ranges
        ]
        parts = [
            await self._embed(texts[at : at + _PASSAGES_AT_ONCE]) for at in range(0, len(texts), _PASSAGES_AT_ONCE)
        ]
        vectors = np.split(np.concatenate(parts), np.cumsum([len(ranges) for ranges in passages])[:-1])
        return list(map(EncodedDocument, documents, passages, vectors))

    async def _embed(self, texts: Sequence[str]) -> Floats:
        """[texts, width], of unit length. A text too long for the model is the mean of its parts."""
        groups = [self._model.vocabulary.frame(text, MAX_PASSAGE_TOKENS) for text in texts]
        sums = np.array([np.sum(parts, 0) for parts in await run_groups(self._model, groups)])
        vectors: Floats = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return vectors
