"""The two services. Each call hands its request to the engine."""

import asyncio
from contextlib import aclosing
from importlib.metadata import version
from typing import Any

import grpc

from claimwire_protos import limits, v1
from claimwire_server.engine import Engine
from claimwire_server.rpc.status import reported

Context = grpc.aio.ServicerContext[Any, Any]


class ClaimService:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    async def CheckArticle(self, request: v1.CheckArticleRequest, context: Context) -> v1.CheckArticleResponse:
        async with reported(context):
            return v1.CheckArticleResponse(article=await self._engine.check(request))

    async def ExtractClaims(self, request: v1.ExtractClaimsRequest, context: Context) -> v1.ExtractClaimsResponse:
        async with reported(context):
            return v1.ExtractClaimsResponse(article=await self._engine.extract(request))

    async def VerifyClaim(self, request: v1.VerifyClaimRequest, context: Context) -> v1.VerifyClaimResponse:
        async with reported(context):
            return await self._engine.verify(request)

    async def SearchEvidence(self, request: v1.SearchEvidenceRequest, context: Context) -> v1.SearchEvidenceResponse:
        async with reported(context):
            return await self._engine.search(request)

    async def GenerateText(self, request: v1.GenerateTextRequest, context: Context) -> None:
        async with reported(context), aclosing(self._engine.generate(request)) as pieces:
            async for piece in pieces:
                await context.write(piece)

    async def GetInfo(self, request: v1.GetInfoRequest, context: Context) -> v1.GetInfoResponse:
        async with reported(context):
            models = self._engine.models
            return v1.GetInfoResponse(
                version=version("claimwire"),
                models=models.descriptions.values(),
                device="cpu",
                corpus=await asyncio.to_thread(self._engine.retriever.corpus.info) if "retriever" in models else None,
                limits={name.lower(): value for name, value in vars(limits).items() if name.startswith("MAX_")},
            )


class CorpusService:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    async def AddDocuments(self, request: v1.AddDocumentsRequest, context: Context) -> v1.AddDocumentsResponse:
        async with reported(context):
            return await self._engine.add(request)

    async def GetCorpus(self, request: v1.GetCorpusRequest, context: Context) -> v1.GetCorpusResponse:
        async with reported(context):
            return v1.GetCorpusResponse(corpus=await asyncio.to_thread(self._engine.retriever.corpus.info))
