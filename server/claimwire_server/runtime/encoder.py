"""Runs an encoder's graph on one batch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from claimwire_server.runtime.bundle import GRAPH_FILE, Bundle
from claimwire_server.runtime.device import Device
from claimwire_server.runtime.padding import pad
from claimwire_server.runtime.probe import replay
from claimwire_server.runtime.session import open_session
from claimwire_server.runtime.vocabulary import Tokens

Floats = NDArray[np.float32]
_MEMORY_AXES = 5


class Encoder:
    def __init__(self, graph: Path, device: Device | None = None, name: str = "", threads: int = 1) -> None:
        self.name, self._device = name, device or Device()
        self._session = open_session(graph, self._device, threads)

    @classmethod
    def load(cls, bundle: Bundle, device: Device) -> "Encoder":
        encoder = cls(bundle.folder / GRAPH_FILE, device, bundle.manifest.model)
        replay(bundle, lambda tokens: encoder.run([tokens])[0])
        return encoder

    def run(self, batch: Sequence[Tokens]) -> list[Floats]:
        """One output for each input."""
        tensors = pad(batch, self._device.padded(max(len(tokens.ids) for tokens in batch)))
        output = self._session.run(tensors)
        # A decoder's keys and values stay where the decoder will read them.
        return list(output if output.ndim == _MEMORY_AXES else self._device.to_host(output))
