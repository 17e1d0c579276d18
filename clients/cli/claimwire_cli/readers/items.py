"""What a reader yields."""

from typing import NamedTuple

from claimwire_protos import v1


class Unreadable(NamedTuple):
    """An item that failed by itself. The ones around it go on."""

    id: str
    reason: str
    """Names the file and the place in it."""


class FormatError(ValueError):
    """The content is not what its format needs. The caller adds the place."""


Item = v1.Document | Unreadable
