"""Runs an encoder's graph on one batch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from claimwire_server.runtime.bundle import GRAPH_FILE, Bundle
from claimwire_server.runtime.padding import pad
from claimwire_server.runtime.probe import replay
from claimwire_server.runtime.session import open_session
from claimwire_server.runtime.vocabulary import Tokens

Floats = NDArray[np.float32]
_LENGTH_STEP = 8


def padded_length(tokens: Tokens) -> int:
    """Depends on the input alone. Attention's sums round by length, and int8 magnifies that."""
    return -(-len(tokens.ids) // _LENGTH_STEP) * _LENGTH_STEP


class Encoder:
    def __init__(self, graph: Path) -> None:
        # One thread, and a batch on each core: that does 45% more than sharing the cores within a batch.
        self._session = open_session(graph, threads=1)
        self._inputs = [needed.name for needed in self._session.get_inputs()]

    @classmethod
    def load(cls, bundle: Bundle) -> "Encoder":
        encoder = cls(bundle.folder / GRAPH_FILE)
        replay(bundle, lambda tokens: encoder.run([tokens])[0])
        return encoder

    def run(self, batch: Sequence[Tokens]) -> list[Floats]:
        """One output for each input."""
        tensors = pad(batch, max(map(padded_length, batch)))
        (output,) = self._session.run(None, {name: tensors[name] for name in self._inputs})
        return list(output)
