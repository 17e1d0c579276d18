"""Runs the inputs of all callers and all encoders, in batches, on a few worker threads."""

import asyncio
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from typing import NamedTuple, Protocol

from claimwire_server.runtime.encoder import Floats, padded_length
from claimwire_server.runtime.queue import FairQueue
from claimwire_server.runtime.vocabulary import Tokens

# On a CPU, larger batches only fall out of the cache and keep short calls waiting.
TOKEN_BUDGET = 256


class Model(Protocol):
    def run(self, batch: Sequence[Tokens]) -> list[Floats]: ...


class _Work(NamedTuple):
    model: Model
    tokens: Tokens
    result: Future[Floats]


class Batcher:
    """There is no timer: a free worker takes what is waiting, so batches form only under load."""

    def __init__(self, workers: int, token_budget: int = TOKEN_BUDGET) -> None:
        self._queue = FairQueue[_Work](token_budget, lambda work: not work.result.set_running_or_notify_cancel())
        self._changed = threading.Condition()
        self._closed = False
        self._workers = [threading.Thread(target=self._work, daemon=True) for _ in range(workers)]
        for worker in self._workers:
            worker.start()

    async def run(self, model: Model, inputs: Sequence[Tokens]) -> list[Floats]:
        """One output for each input. Cancelling drops the inputs that have not begun."""
        call = [_Work(model, tokens, Future()) for tokens in inputs]
        lengths = map(padded_length, inputs)
        with self._changed:
            self._queue.put(((id(model), length), length, work) for length, work in zip(lengths, call, strict=True))
            self._changed.notify_all()
        try:
            return await asyncio.gather(*(asyncio.wrap_future(work.result) for work in call))
        finally:
            for work in call:
                work.result.cancel()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for worker in self._workers:
            worker.join()

    def _work(self) -> None:
        while True:
            with self._changed:
                while not (batch := self._queue.take()):
                    if self._closed:
                        return
                    self._changed.wait()
            _run(batch)


def _run(batch: list[_Work]) -> None:
    try:
        outputs = batch[0].model.run([work.tokens for work in batch])
    except Exception as error:
        if len(batch) == 1:
            batch[0].result.set_exception(error)
        else:  # Only the input that is at fault should fail.
            for work in batch:
                _run([work])
    else:
        for work, output in zip(batch, outputs, strict=True):
            work.result.set_result(output)
