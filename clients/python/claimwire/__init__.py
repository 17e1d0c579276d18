"""The claimwire client. Results are the protobuf messages of `claimwire.v1`."""

from claimwire.child import local
from claimwire.client import Client, connect
from claimwire.errors import ClaimwireError, InvalidInputError, NotReadyError, OverloadedError, UnavailableError
from claimwire_protos import v1
from claimwire_protos.v1 import Document

__all__ = [
    "ClaimwireError",
    "Client",
    "Document",
    "InvalidInputError",
    "NotReadyError",
    "OverloadedError",
    "UnavailableError",
    "connect",
    "local",
    "v1",
]
