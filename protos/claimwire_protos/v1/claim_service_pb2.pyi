from claimwire_protos.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CheckArticleRequest(_message.Message):
    __slots__ = ("article", "max_claims")
    ARTICLE_FIELD_NUMBER: _ClassVar[int]
    MAX_CLAIMS_FIELD_NUMBER: _ClassVar[int]
    article: _types_pb2.Document
    max_claims: int
    def __init__(self, article: _Optional[_Union[_types_pb2.Document, _Mapping]] = ..., max_claims: _Optional[int] = ...) -> None: ...

class CheckArticleResponse(_message.Message):
    __slots__ = ("article",)
    ARTICLE_FIELD_NUMBER: _ClassVar[int]
    article: _types_pb2.CheckedArticle
    def __init__(self, article: _Optional[_Union[_types_pb2.CheckedArticle, _Mapping]] = ...) -> None: ...

class ExtractClaimsRequest(_message.Message):
    __slots__ = ("article", "max_claims")
    ARTICLE_FIELD_NUMBER: _ClassVar[int]
    MAX_CLAIMS_FIELD_NUMBER: _ClassVar[int]
    article: _types_pb2.Document
    max_claims: int
    def __init__(self, article: _Optional[_Union[_types_pb2.Document, _Mapping]] = ..., max_claims: _Optional[int] = ...) -> None: ...

class ExtractClaimsResponse(_message.Message):
    __slots__ = ("article",)
    ARTICLE_FIELD_NUMBER: _ClassVar[int]
    article: _types_pb2.CheckedArticle
    def __init__(self, article: _Optional[_Union[_types_pb2.CheckedArticle, _Mapping]] = ...) -> None: ...

class VerifyClaimRequest(_message.Message):
    __slots__ = ("claim", "id", "passages")
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    PASSAGES_FIELD_NUMBER: _ClassVar[int]
    claim: str
    id: str
    passages: _containers.RepeatedCompositeFieldContainer[_types_pb2.Document]
    def __init__(self, claim: _Optional[str] = ..., id: _Optional[str] = ..., passages: _Optional[_Iterable[_Union[_types_pb2.Document, _Mapping]]] = ...) -> None: ...

class VerifyClaimResponse(_message.Message):
    __slots__ = ("id", "status", "reason", "claim", "verification", "provenance")
    ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    VERIFICATION_FIELD_NUMBER: _ClassVar[int]
    PROVENANCE_FIELD_NUMBER: _ClassVar[int]
    id: str
    status: _types_pb2.Status
    reason: str
    claim: str
    verification: _types_pb2.Verification
    provenance: _types_pb2.Provenance
    def __init__(self, id: _Optional[str] = ..., status: _Optional[_Union[_types_pb2.Status, str]] = ..., reason: _Optional[str] = ..., claim: _Optional[str] = ..., verification: _Optional[_Union[_types_pb2.Verification, _Mapping]] = ..., provenance: _Optional[_Union[_types_pb2.Provenance, _Mapping]] = ...) -> None: ...

class SearchEvidenceRequest(_message.Message):
    __slots__ = ("query", "id", "top_k")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    TOP_K_FIELD_NUMBER: _ClassVar[int]
    query: str
    id: str
    top_k: int
    def __init__(self, query: _Optional[str] = ..., id: _Optional[str] = ..., top_k: _Optional[int] = ...) -> None: ...

class SearchEvidenceResponse(_message.Message):
    __slots__ = ("id", "status", "reason", "query", "evidence", "provenance")
    ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    QUERY_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    PROVENANCE_FIELD_NUMBER: _ClassVar[int]
    id: str
    status: _types_pb2.Status
    reason: str
    query: str
    evidence: _containers.RepeatedCompositeFieldContainer[_types_pb2.Evidence]
    provenance: _types_pb2.Provenance
    def __init__(self, id: _Optional[str] = ..., status: _Optional[_Union[_types_pb2.Status, str]] = ..., reason: _Optional[str] = ..., query: _Optional[str] = ..., evidence: _Optional[_Iterable[_Union[_types_pb2.Evidence, _Mapping]]] = ..., provenance: _Optional[_Union[_types_pb2.Provenance, _Mapping]] = ...) -> None: ...

class GetInfoRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetInfoResponse(_message.Message):
    __slots__ = ("version", "models", "device", "corpus", "limits")
    class LimitsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    VERSION_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    CORPUS_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    version: str
    models: _containers.RepeatedCompositeFieldContainer[_types_pb2.Model]
    device: str
    corpus: _types_pb2.CorpusInfo
    limits: _containers.ScalarMap[str, int]
    def __init__(self, version: _Optional[str] = ..., models: _Optional[_Iterable[_Union[_types_pb2.Model, _Mapping]]] = ..., device: _Optional[str] = ..., corpus: _Optional[_Union[_types_pb2.CorpusInfo, _Mapping]] = ..., limits: _Optional[_Mapping[str, int]] = ...) -> None: ...
