"""An encoder as a task sees it: a vocabulary, and a way to have inputs run."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import Protocol

from claimwire_server.runtime.batcher import Batcher
from claimwire_server.runtime.bundle import Bundle, Source
from claimwire_server.runtime.encoder import Encoder, Floats
from claimwire_server.runtime.vocabulary import Tokens, Vocabulary


class TextModel(Protocol):
    """Training and the benchmarks put PyTorch behind this, and so run the server's own tasks."""

    @property
    def source(self) -> Source: ...

    @property
    def vocabulary(self) -> Vocabulary: ...

    async def run(self, inputs: Sequence[Tokens]) -> list[Floats]: ...


class ServedEncoder:
    def __init__(self, bundle: Bundle, batcher: Batcher) -> None:
        self.source = bundle.manifest.source
        self.vocabulary = bundle.vocabulary()
        self._encoder = Encoder.load(bundle)
        self._batcher = batcher

    async def run(self, inputs: Sequence[Tokens]) -> list[Floats]:
        return await self._batcher.run(self._encoder, inputs)


async def run_groups(model: TextModel, groups: Sequence[Sequence[Tokens]]) -> list[list[Floats]]:
    """For texts that may each need several inputs."""
    outputs = iter(await model.run(list(chain.from_iterable(groups))))
    return [list(islice(outputs, len(group))) for group in groups]
