"""One input with its output, kept in a bundle to show that this processor computes it alike."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from claimwire_server.runtime.bundle import PROBE_FILE, Bundle, unfit
from claimwire_server.runtime.vocabulary import Tokens

Run = Callable[[Tokens], NDArray[np.float32]]
# Another processor's rounding moves an int8 output by a few percent; a broken kernel, by far more.
_TOLERANCE = 0.1


def relative_error(found: NDArray[np.float32], expected: NDArray[np.float32]) -> float:
    return float(np.linalg.norm(found - expected) / np.linalg.norm(expected))


def record(folder: Path, tokens: Tokens, run: Run) -> None:
    np.savez(folder / PROBE_FILE, ids=tokens.ids, second=tokens.second, output=run(tokens))


def replay(bundle: Bundle, run: Run) -> None:
    """Also warms the model up."""
    with np.load(bundle.folder / PROBE_FILE) as probe:
        error = relative_error(run(Tokens(probe["ids"].tolist(), int(probe["second"]))), probe["output"])
    if not error <= _TOLERANCE:
        raise unfit(bundle.folder, f"gives other results on this processor (off by {error:.0%})")
