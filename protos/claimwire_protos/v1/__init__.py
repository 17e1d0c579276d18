"""Every message and enum value of claimwire.v1, under one name."""

from claimwire_protos.v1.claim_service_pb2 import *  # noqa: F403
from claimwire_protos.v1.corpus_service_pb2 import *  # noqa: F403
from claimwire_protos.v1.types_pb2 import *  # noqa: F403
