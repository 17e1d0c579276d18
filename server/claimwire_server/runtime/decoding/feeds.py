"""How a way of decoding talks to the loop: it yields feeds, and is sent their logits."""

from collections.abc import Generator
from typing import NamedTuple, TypeVar

from claimwire_server.runtime.encoder import Floats

Result = TypeVar("Result")


class Feed(NamedTuple):
    """Tokens to run through the model, on top of what one row of the cache holds."""

    row: int
    """Counted within the job. The scheduler turns it into a slot of the cache."""
    start: int
    """How many cached tokens to keep. Any after them, such as a rejected draft, are overwritten."""
    tokens: list[int]
    wanted: int = 1
    """How many of the last positions' logits are needed."""
    copy_of: int | None = None
    """Another row, whose first `start` tokens this one takes over before the step."""


Steps = Generator[list[Feed], list[Floats], Result]
"""For each feed, it is sent logits of shape [wanted, vocabulary]."""
