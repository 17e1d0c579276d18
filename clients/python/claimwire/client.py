"""The synchronous client."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any, Self, TypeVar

import grpc
from google.protobuf.message import Message

from claimwire.errors import InvalidInputError, translate
from claimwire_protos import limits, v1
from claimwire_protos.v1.claim_service_pb2_grpc import ClaimServiceStub
from claimwire_protos.v1.corpus_service_pb2_grpc import CorpusServiceStub

DEFAULT_TIMEOUT = 600.0
Response = TypeVar("Response")


class Client:
    """Safe to share between threads. The server batches calls that arrive together."""

    def __init__(self, address: str, timeout: float = DEFAULT_TIMEOUT, owned: ExitStack | None = None) -> None:
        """`owned` is closed with the client."""
        self.address, self._timeout = address, timeout
        self._owned = owned or ExitStack()
        # Without this, an http_proxy variable would send articles for a local server to the proxy.
        options = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]
        channel = self._owned.enter_context(grpc.insecure_channel(address, options))
        self._claims, self._corpus = ClaimServiceStub(channel), CorpusServiceStub(channel)

    def check(
        self,
        article: str | v1.Document,
        *,
        max_claims: int = limits.DEFAULT_CLAIMS,
        extractor: str = "spans",
        verifier: str = "nli",
    ) -> v1.CheckedArticle:
        """The article's claims, each with its claimers, objects and verification."""
        request = v1.CheckArticleRequest(
            article=_document(article), max_claims=max_claims, extractor=extractor, verifier=verifier
        )
        return self._call(self._claims.CheckArticle, request, v1.CheckArticleResponse).article

    def extract(
        self, article: str | v1.Document, *, max_claims: int = limits.DEFAULT_CLAIMS, extractor: str = "spans"
    ) -> v1.CheckedArticle:
        """As `check`, without verification and so without a corpus."""
        request = v1.ExtractClaimsRequest(article=_document(article), max_claims=max_claims, extractor=extractor)
        return self._call(self._claims.ExtractClaims, request, v1.ExtractClaimsResponse).article

    def verify(
        self, claim: str, *, passages: Iterable[str | v1.Document] | None = None, verifier: str = "nli", id: str = ""
    ) -> v1.VerifyClaimResponse:
        """Judges a claim by the corpus, or by `passages` if they are given."""
        given = [] if passages is None else [passages] if isinstance(passages, str) else list(passages)
        if passages is not None and not given:
            raise InvalidInputError("passages is empty. Leave it out to search the corpus.")
        request = v1.VerifyClaimRequest(id=id, claim=claim, passages=map(_document, given), verifier=verifier)
        return self._call(self._claims.VerifyClaim, request, v1.VerifyClaimResponse)

    def search(self, query: str, *, top_k: int = limits.DEFAULT_TOP_K, id: str = "") -> v1.SearchEvidenceResponse:
        request = v1.SearchEvidenceRequest(id=id, query=query, top_k=top_k)
        return self._call(self._claims.SearchEvidence, request, v1.SearchEvidenceResponse)

    def generate(
        self, title: str, *, keywords: Iterable[str] = (), **settings: Any
    ) -> Iterator[v1.GenerateTextResponse]:
        """Pieces of text as they are written. Leaving the loop early stops the generation.

        The settings are the other fields of `GenerateTextRequest`, such as `seed` and `max_tokens`.
        """
        request = v1.GenerateTextRequest(
            title=title, keywords=[keywords] if isinstance(keywords, str) else keywords, **settings
        )
        stream = self._claims.GenerateText(request, timeout=self._timeout)
        try:
            yield from stream
        except grpc.RpcError as error:
            raise translate(error, self.address) from None
        finally:
            stream.cancel()

    def add_documents(self, documents: Iterable[v1.Document]) -> v1.AddDocumentsResponse:
        """Stores all of them or none. A document with a known id replaces the earlier one."""
        return self._call(
            self._corpus.AddDocuments, v1.AddDocumentsRequest(documents=documents), v1.AddDocumentsResponse
        )

    def corpus_info(self) -> v1.CorpusInfo:
        return self._call(self._corpus.GetCorpus, v1.GetCorpusRequest(), v1.GetCorpusResponse).corpus

    def info(self) -> v1.GetInfoResponse:
        return self._call(self._claims.GetInfo, v1.GetInfoRequest(), v1.GetInfoResponse)

    def close(self) -> None:
        self._owned.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, method: Any, request: Message, _: type[Response]) -> Response:
        if (size := request.ByteSize()) > limits.MAX_MESSAGE_BYTES:
            raise InvalidInputError(f"the request has {size:,} bytes; the limit is {limits.MAX_MESSAGE_BYTES:,}")
        try:
            response: Response = method(request, timeout=self._timeout)
        except grpc.RpcError as error:
            raise translate(error, self.address) from None
        return response


def connect(address: str = limits.DEFAULT_ADDRESS, *, timeout: float = DEFAULT_TIMEOUT) -> Client:
    """A client of a running server. `timeout` is each call's deadline, in seconds."""
    return Client(address, timeout)


def _document(given: str | v1.Document) -> v1.Document:
    return v1.Document(text=given) if isinstance(given, str) else given
