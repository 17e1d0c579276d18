"""The text that every export is tried on, and what comes of trying it."""

from typing import Any, NamedTuple

from claimwire_server.errors import SetupError
from claimwire_server.runtime.bundle import Source

CLAIM = "The glacier has been growing since 1990."
SENTENCES = (
    "Ice melts.",
    "The Korvan Glacier has lost a third of its mass since 1990, according to Dr. Lena Ames of the Polar Institute.",
    "In a trial of 4,200 adults, those who walked for half an hour a day had 18% fewer strokes than those who did not.",
    '"We did not expect the lake to warm this fast," she said, adding that trout have moved to deeper water.',
    "Carbon dioxide absorbs infrared radiation, and has risen from 280 to more than 420 parts per million.",
    "The team will return next summer to drill a longer core.",
)


class Exported(NamedTuple):
    source: Source
    max_tokens: int
    error: float
    """The largest relative error of an output, beside PyTorch's."""


def sample_texts() -> list[str]:
    """From a few tokens to more than any encoder reads at once."""
    return [*SENTENCES[:3], " ".join(SENTENCES[1:4]), " ".join(SENTENCES * 6)]


def require_architecture(module: Any, *architectures: str) -> str:
    found: str = module.config.model_type
    if found not in architectures:
        raise SetupError(f"the checkpoint is a {found} model, but this role needs {' or '.join(architectures)}")
    return found
