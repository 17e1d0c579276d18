"""A decoder as a task sees it. Its loop has a thread of its own, so it stalls no other model."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from claimwire_server.errors import InputError
from claimwire_server.runtime.batcher import Batcher
from claimwire_server.runtime.bundle import ENCODER_FILE, Source
from claimwire_server.runtime.decoding import strategies
from claimwire_server.runtime.decoding.choice import Decoding
from claimwire_server.runtime.decoding.drafts import Drafter
from claimwire_server.runtime.decoding.feeds import Result, Steps
from claimwire_server.runtime.decoding.graph import DecoderGraph, Shape
from claimwire_server.runtime.decoding.scheduler import Job, Scheduler
from claimwire_server.runtime.encoder import Encoder, Floats
from claimwire_server.runtime.vocabulary import Tokens, Vocabulary

# A draft is nearly free while a step waits for the weights, and costs in full once it is busy.
_MOST_JOBS_WITH_DRAFTS = 4
# Windows spread over the cores by themselves. An encoder that reads a long text whole has to share it out.
_LONGEST_WINDOW = 1024


class Context(NamedTuple):
    """What a model is given to go on from."""

    prompt: list[int]
    """What the decoder reads first."""
    source: list[int]
    """Where drafts are looked up."""
    memory: Floats | None = None


class ServedDecoder:
    def __init__(self, name: str, folder: Path, source: Source, vocabulary: Vocabulary, batcher: Batcher) -> None:
        self.source, self.vocabulary = source, vocabulary
        self.shape = Shape(**self.source.settings["decoder"])
        self._batcher = batcher
        longest = self.shape.max_source_tokens
        threads = batcher.device.workers if longest > _LONGEST_WINDOW else 1
        self._encoder = Encoder(folder / ENCODER_FILE, batcher.device, name, threads) if longest else None
        self._graph = DecoderGraph(name, folder, self.shape, batcher.device.slots, batcher.device)
        self._scheduler = Scheduler(self._graph)
        self._thread = ThreadPoolExecutor(1, name)
        self._next = self._thread.submit(self._loop)

    async def read(self, ids: list[int], attended: tuple[int, ...] = ()) -> Context:
        """Runs the encoder, if there is one. The result serves any number of calls."""
        if self._encoder is None:
            return Context(ids, ids)
        if len(ids) > self.shape.max_source_tokens:
            raise InputError(f"the input has {len(ids):,} tokens; the limit is {self.shape.max_source_tokens:,}")
        (memory,) = await self._batcher.run(self._encoder, [Tokens(ids, attended=attended)])
        return Context([self.source.settings["start"]], ids, memory[:, :, : len(ids)])

    async def generate(
        self,
        context: Context,
        settings: Decoding,
        on_token: Callable[[int], None] = lambda _: None,
        drafts: bool = True,
    ) -> list[int]:
        """The output without its end token. `on_token` is called from the loop's thread, but not for beams."""
        self._require_room(context, settings.max_tokens)
        if settings.beams > 1:
            return await self._run(strategies.beam_search(context.prompt, settings), context, settings.beams)
        # A model with an encoder mostly copies its input. For any other, drafts cost as much as they save.
        drafter = Drafter(context.source) if drafts and self._encoder else None

        def draft(output: Sequence[int], most: int) -> list[int]:
            return (
                drafter.draft(output, most)
                if drafter and len(self._scheduler.running) <= _MOST_JOBS_WITH_DRAFTS
                else []
            )

        return await self._run(strategies.sample(context.prompt, settings, draft, on_token), context)

    async def likelihoods(self, context: Context, continuations: Sequence[Sequence[int]]) -> list[Floats]:
        self._require_room(context, max(map(len, continuations), default=0))
        return await self._run(strategies.likelihoods(context.prompt, continuations), context)

    def probe(self, tokens: Tokens) -> Floats:
        """The likelihoods of an input's tokens as its own continuation, in reverse."""

        async def run() -> Floats:
            return (await self.likelihoods(await self.read(tokens.ids), [tokens.ids[::-1]]))[0]

        return asyncio.run(run())

    def _require_room(self, context: Context, tokens: int) -> None:
        if len(context.prompt) + tokens > self.shape.max_tokens:
            raise InputError(
                f"the prompt has {len(context.prompt):,} tokens and {tokens:,} more are asked for; "
                f"the model's limit is {self.shape.max_tokens:,} in all"
            )

    async def _run(self, steps: Steps[Result], context: Context, rows: int = 1) -> Result:
        if rows > self._graph.slots:
            raise InputError(f"{rows} beams are asked for; the limit is {self._graph.slots}")
        job = Job(steps, rows, context.memory)
        self._scheduler.waiting.append(job)
        if self._next.running() or self._next.done():  # A running loop may already have seen an empty queue.
            self._next = self._thread.submit(self._loop)
        result: Result = await asyncio.wrap_future(job.result)  # Cancelling this cancels the job.
        return result

    def _loop(self) -> None:
        while self._scheduler.waiting or self._scheduler.running:
            self._scheduler.turn()
