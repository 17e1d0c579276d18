"""The synchronous client."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Self, TypeVar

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

    def check(self, article: str | v1.Document, *, max_claims: int = limits.DEFAULT_CLAIMS) -> v1.CheckedArticle:
        """The article's claims, each with its claimers, objects and verification."""
        request = v1.CheckArticleRequest(article=_document(article), max_claims=max_claims)
        response: v1.CheckArticleResponse = self._call(self._claims.CheckArticle, request)
        return response.article

    def extract(self, article: str | v1.Document, *, max_claims: int = limits.DEFAULT_CLAIMS) -> v1.CheckedArticle:
        """As `check`, without verification and so without a corpus."""
        request = v1.ExtractClaimsRequest(article=_document(article), max_claims=max_claims)
        response: v1.ExtractClaimsResponse = self._call(self._claims.ExtractClaims, request)
        return response.article

    def verify(self, claim: str, *, passages: Iterable[str | v1.Document] | None = None, id: str = "") -> v1.VerifyClaimResponse:
        """Judges a claim by the corpus, or by `passages` if they are given."""
        given = [] if passages is None else [passages] if isinstance(passages, str) else list(passages)
        if passages is not None and not given:
            raise InvalidInputError("passages is empty. Leave it out to search the corpus.")
        return self._call(self._claims.VerifyClaim, v1.VerifyClaimRequest(id=id, claim=claim, passages=map(_document, given)))

    def search(self, query: str, *, top_k: int = limits.DEFAULT_TOP_K, id: str = "") -> v1.SearchEvidenceResponse:
        return self._call(self._claims.SearchEvidence, v1.SearchEvidenceRequest(id=id, query=query, top_k=top_k))

    def add_documents(self, documents: Iterable[v1.Document]) -> v1.AddDocumentsResponse:
        """Stores all of them or none. A document with a known id replaces the earlier one."""
        return self._call(self._corpus.AddDocuments, v1.AddDocumentsRequest(documents=documents))

    def corpus_info(self) -> v1.CorpusInfo:
        response: v1.GetCorpusResponse = self._call(self._corpus.GetCorpus, v1.GetCorpusRequest())
        return response.corpus

    def info(self) -> v1.GetInfoResponse:
        return self._call(self._claims.GetInfo, v1.GetInfoRequest())

    def close(self) -> None:
        self._owned.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, method: Callable[..., Response], request: Message) -> Response:
        if (size := request.ByteSize()) > limits.MAX_MESSAGE_BYTES:
            raise InvalidInputError(f"the request has {size:,} bytes; the limit is {limits.MAX_MESSAGE_BYTES:,}")
        try:
            return method(request, timeout=self._timeout)
        except grpc.RpcError as error:
            raise translate(error, self.address) from None


def connect(address: str = limits.DEFAULT_ADDRESS, *, timeout: float = DEFAULT_TIMEOUT) -> Client:
    """A client of a running server. `timeout` is each call's deadline, in seconds."""
    return Client(address, timeout)


def _document(given: str | v1.Document) -> v1.Document:
    return v1.Document(text=given) if isinstance(given, str) else given
