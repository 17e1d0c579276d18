"""Listens, serves, and drains when it is told to stop."""

import asyncio
import ipaddress
import signal
from collections.abc import Callable

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from claimwire_protos import limits
from claimwire_protos.v1 import claim_service_pb2_grpc, corpus_service_pb2_grpc
from claimwire_server.engine import Engine
from claimwire_server.errors import SetupError
from claimwire_server.rpc.servicers import ClaimService, CorpusService

_SERVICES = "claimwire.v1.ClaimService", "claimwire.v1.CorpusService"
_DRAIN_SECONDS = 30


def require_private(address: str) -> None:
    """The server has no authentication, and anyone who reaches it can change the corpus."""
    if address.startswith("unix:"):
        return
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 2**16):
        raise SetupError(f"{address} is not an address. Give HOST:PORT or unix:PATH.")
    try:
        private = host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        private = False
    if not private:
        raise SetupError(
            f"{address} is not a loopback address, and the server has no authentication. "
            "Listen on 127.0.0.1, behind a proxy that authenticates."
        )


async def serve(engine: Engine, address: str, on_ready: Callable[[str], None]) -> None:
    """Runs until SIGTERM or SIGINT. `on_ready` gets the address, with port 0 filled in."""
    require_private(address)
    # With SO_REUSEPORT, a second server on the port would start and take half of the calls.
    server = grpc.aio.server(
        options=[*limits.MESSAGE_SIZE_OPTIONS, ("grpc.so_reuseport", 0)], maximum_concurrent_rpcs=limits.MAX_CALLS
    )
    claim_service_pb2_grpc.add_ClaimServiceServicer_to_server(ClaimService(engine), server)
    corpus_service_pb2_grpc.add_CorpusServiceServicer_to_server(CorpusService(engine), server)
    healthy = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(healthy, server)
    reflection.enable_server_reflection((*_SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME), server)
    try:
        port = server.add_insecure_port(address)
    except RuntimeError as error:
        raise SetupError(f"cannot listen on {address}. Is another server using it?") from error

    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    for service in _SERVICES:
        await healthy.set(service, health_pb2.HealthCheckResponse.SERVING)
    await server.start()
    on_ready(address if address.startswith("unix:") else f"{address.rpartition(':')[0]}:{port}")
    await stop.wait()
    await healthy.enter_graceful_shutdown()
    await server.stop(_DRAIN_SECONDS)
