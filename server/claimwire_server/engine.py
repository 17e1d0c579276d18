"""The pipeline. It knows nothing of gRPC, of ONNX or of threads."""

import asyncio
from collections.abc import AsyncGenerator
from pathlib import Path

from claimwire_protos import limits, v1
from claimwire_server import validation
from claimwire_server.corpus.inputs import as_evidence
from claimwire_server.corpus.retriever import Retriever
from claimwire_server.errors import SetupError
from claimwire_server.explanation.quotes import explain_by_quoting
from claimwire_server.extraction.extractors import EXTRACTORS, extractor_for
from claimwire_server.generation.generator import generate_text
from claimwire_server.models import Models
from claimwire_server.runtime.served import TextModel
from claimwire_server.text.language import foreign_language
from claimwire_server.verification.verifier import VERIFIERS, in_context, verify

EVIDENCE_PER_CLAIM = 5


class Engine:
    def __init__(self, models: Models, corpus: Path, refuse_changes: str = "") -> None:
        """`refuse_changes` makes the corpus read-only, and is the reason that callers are given."""
        self.models, self._refuse_changes = models, refuse_changes
        self._retriever = Retriever(models.encoder("retriever"), corpus) if "retriever" in models else None

    @property
    def retriever(self) -> Retriever:
        if self._retriever is None:
            raise self.models.missing("retriever")
        return self._retriever

    async def check(self, request: v1.CheckArticleRequest) -> v1.CheckedArticle:
        name = validation.choice("the verifier", request.verifier, *VERIFIERS)
        verifier, corpus = self.models.encoder(name), await asyncio.to_thread(self.retriever.corpus.filled_info)
        result = await self.extract(request)

        async def check_claim(claim: v1.Claim) -> v1.CorpusInfo:
            text, context = claim.claim.text, claim.context.text
            evidence, searched = await self.retriever.search(
                in_context(text, context), EVIDENCE_PER_CLAIM, request.article
            )
            claim.verification.CopyFrom(await _judge(verifier, text, evidence, context))
            return searched

        corpus = max([corpus, *await asyncio.gather(*map(check_claim, result.claims))], key=lambda info: info.revision)
        result.provenance.MergeFrom(self.models.provenance("retriever", name, corpus=corpus))
        return result

    async def extract(self, request: v1.CheckArticleRequest | v1.ExtractClaimsRequest) -> v1.CheckedArticle:
        article, name = request.article, validation.choice("the extractor", request.extractor, *EXTRACTORS)
        text = validation.text("the article", article.text, limits.MAX_TEXT_CHARS)
        max_claims = validation.count("max_claims", request.max_claims, limits.DEFAULT_CLAIMS, limits.MAX_CLAIMS)
        extract_claims = extractor_for(self.models, name)
        result = v1.CheckedArticle(
            id=article.id, title=article.title, url=article.url, published=article.published, text=text
        )
        result.provenance.CopyFrom(self.models.provenance(name))
        result.status, result.reason = await _status(text)
        if result.status == v1.STATUS_OK:
            result.claims.extend(await extract_claims(text, max_claims))
        return result

    async def verify(self, request: v1.VerifyClaimRequest) -> v1.VerifyClaimResponse:
        claim = validation.text("the claim", request.claim, limits.MAX_QUERY_CHARS)
        validation.passages(request.passages)
        name = validation.choice("the verifier", request.verifier, *VERIFIERS)
        verifier = self.models.encoder(name)
        result = v1.VerifyClaimResponse(id=request.id, claim=claim, provenance=self.models.provenance(name))
        result.status, result.reason = await _status(claim)
        if result.status != v1.STATUS_OK:
            return result
        if request.passages:
            evidence = await asyncio.to_thread(as_evidence, request.passages)
        else:
            evidence, corpus = await self.retriever.search(claim, EVIDENCE_PER_CLAIM)
            result.provenance.MergeFrom(self.models.provenance("retriever", corpus=corpus))
        result.verification.CopyFrom(await _judge(verifier, claim, evidence))
        return result

    async def search(self, request: v1.SearchEvidenceRequest) -> v1.SearchEvidenceResponse:
        query = validation.text("the query", request.query, limits.MAX_QUERY_CHARS)
        top_k = validation.count("top_k", request.top_k, limits.DEFAULT_TOP_K, limits.MAX_TOP_K)
        evidence, corpus = await self.retriever.search(query, top_k)
        provenance = self.models.provenance("retriever", corpus=corpus)
        return v1.SearchEvidenceResponse(
            id=request.id, status=v1.STATUS_OK, query=query, evidence=evidence, provenance=provenance
        )

    def generate(self, request: v1.GenerateTextRequest) -> AsyncGenerator[v1.GenerateTextResponse, None]:
        return generate_text(self.models.decoder("generator"), request, self.models.provenance("generator"))

    async def add(self, request: v1.AddDocumentsRequest) -> v1.AddDocumentsResponse:
        if self._refuse_changes:
            raise SetupError(self._refuse_changes)
        validation.documents(request.documents)
        return await self.retriever.add(request.documents)


async def _judge(verifier: TextModel, claim: str, evidence: list[v1.Evidence], context: str = "") -> v1.Verification:
    verification = await verify(verifier, claim, evidence, context)
    verification.explanation.CopyFrom(explain_by_quoting(verification))
    return verification


async def _status(text: str) -> tuple[v1.Status, str]:
    if language := await asyncio.to_thread(foreign_language, text):
        return v1.STATUS_SKIPPED, f"the text is in {language}, and the models read only English"
    return v1.STATUS_OK, ""
