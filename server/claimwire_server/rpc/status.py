"""The one table from errors to status codes."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import grpc

from claimwire_server.errors import BusyError, InputError, SetupError

_CODES = {
    InputError: grpc.StatusCode.INVALID_ARGUMENT,
    SetupError: grpc.StatusCode.FAILED_PRECONDITION,
    BusyError: grpc.StatusCode.RESOURCE_EXHAUSTED,
}
# The message travels in a trailer, which clients cap at 8 KiB.
_MAX_MESSAGE_CHARS = 600

log = logging.getLogger(__name__)


@asynccontextmanager
async def reported(context: grpc.aio.ServicerContext[Any, Any]) -> AsyncIterator[None]:
    """Ends the call with the status that fits whatever the block raises."""
    try:
        yield
    except tuple(_CODES) as error:
        await context.abort(_CODES[type(error)], str(error)[:_MAX_MESSAGE_CHARS])
    except Exception as error:
        log.exception("a call failed")
        await context.abort(grpc.StatusCode.INTERNAL, f"the server failed with {type(error).__name__}; see its log")
