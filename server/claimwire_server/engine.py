"""The pipeline. It knows nothing of gRPC, of ONNX or of threads."""

import asyncio
from pathlib import Path

from claimwire_protos import limits, v1
from claimwire_server import validation
from claimwire_server.corpus.inputs import as_evidence
from claimwire_server.corpus.retriever import Retriever
from claimwire_server.errors import SetupError
from claimwire_server.explanation.quotes import explain_by_quoting
from claimwire_server.extraction.extractor import extract_claims
from claimwire_server.models import Models
from claimwire_server.runtime.served import TextModel
from claimwire_server.text.language import foreign_language
from claimwire_server.verification.verifier import verify

EVIDENCE_PER_CLAIM = 5


class Engine:
    def __init__(self, models: Models, corpus: Path, refuse_changes: str = "") -> None:
        """`refuse_changes` makes the corpus read-only, and is the reason that callers are given."""
        self._refuse_changes = refuse_changes
        self.models = models
        self._retriever = Retriever(models.encoder("retriever"), corpus) if "retriever" in models else None

    @property
    def retriever(self) -> Retriever:
        if self._retriever is None:
            raise self.models.missing("retriever")
        return self._retriever

    async def check(self, request: v1.CheckArticleRequest) -> v1.CheckedArticle:
        verifier = self.models.encoder("nli")
        corpus = await asyncio.to_thread(self.retriever.corpus.filled_info)
        result = await self.extract(request)
        texts = [claim.claim.text for claim in result.claims]
        searches = await asyncio.gather(*(self.retriever.search(text, EVIDENCE_PER_CLAIM, request.article) for text in texts))
        verifications = await asyncio.gather(*(self._judge(verifier, text, found) for text, (found, _) in zip(texts, searches, strict=True)))
        for claim, verification in zip(result.claims, verifications, strict=True):
            claim.verification.CopyFrom(verification)
        corpus = max([corpus, *(searched for _, searched in searches)], key=lambda info: info.revision)
        result.provenance.MergeFrom(self.models.provenance("retriever", "nli", corpus=corpus))
        return result

    async def extract(self, request: v1.CheckArticleRequest | v1.ExtractClaimsRequest) -> v1.CheckedArticle:
        article, extractor = request.article, self.models.encoder("spans")
        text = validation.text("the article", article.text, limits.MAX_TEXT_CHARS)
        max_claims = validation.count("max_claims", request.max_claims, limits.DEFAULT_CLAIMS, limits.MAX_CLAIMS)
        result = v1.CheckedArticle(id=article.id, title=article.title, url=article.url, published=article.published, text=text)
        result.provenance.CopyFrom(self.models.provenance("spans"))
        result.status, result.reason = await _status(text)
        if result.status == v1.STATUS_OK:
            result.claims.extend(await extract_claims(extractor, text, max_claims))
        return result

    async def verify(self, request: v1.VerifyClaimRequest) -> v1.VerifyClaimResponse:
        claim = validation.text("the claim", request.claim, limits.MAX_QUERY_CHARS)
        validation.passages(request.passages)
        verifier = self.models.encoder("nli")
        result = v1.VerifyClaimResponse(id=request.id, claim=claim, provenance=self.models.provenance("nli"))
        result.status, result.reason = await _status(claim)
        if result.status != v1.STATUS_OK:
            return result
        if request.passages:
            evidence = as_evidence(request.passages)
        else:
            evidence, corpus = await self.retriever.search(claim, EVIDENCE_PER_CLAIM)
            result.provenance.MergeFrom(self.models.provenance("retriever", corpus=corpus))
        result.verification.CopyFrom(await self._judge(verifier, claim, evidence))
        return result

    async def search(self, request: v1.SearchEvidenceRequest) -> v1.SearchEvidenceResponse:
        query = validation.text("the query", request.query, limits.MAX_QUERY_CHARS)
        top_k = validation.count("top_k", request.top_k, limits.DEFAULT_TOP_K, limits.MAX_TOP_K)
        evidence, corpus = await self.retriever.search(query, top_k)
        provenance = self.models.provenance("retriever", corpus=corpus)
        return v1.SearchEvidenceResponse(id=request.id, status=v1.STATUS_OK, query=query, evidence=evidence, provenance=provenance)

    async def add(self, request: v1.AddDocumentsRequest) -> v1.AddDocumentsResponse:
        if self._refuse_changes:
            raise SetupError(self._refuse_changes)
        validation.documents(request.documents)
        return await self.retriever.add(request.documents)

    async def _judge(self, verifier: TextModel, claim: str, evidence: list[v1.Evidence]) -> v1.Verification:
        verification = await verify(verifier, claim, evidence)
        verification.explanation.CopyFrom(explain_by_quoting(verification))
        return verification


async def _status(text: str) -> tuple[v1.Status, str]:
    if language := await asyncio.to_thread(foreign_language, text):
        return v1.STATUS_SKIPPED, f"the text is in {language}, and the models read only English"
    return v1.STATUS_OK, ""
