"""Runs the inputs of all callers and all encoders, in batches, on a few worker threads."""

import asyncio
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import NamedTuple, Protocol

from claimwire_server import metrics
from claimwire_server.runtime.device import Device
from claimwire_server.runtime.encoder import Floats
from claimwire_server.runtime.queue import FairQueue, Flow
from claimwire_server.runtime.vocabulary import Tokens

FLOW: ContextVar[Flow | None] = ContextVar("flow", default=None)
"""Whose share the current task's inputs count against. Without one, each `run` has a share of its own."""


class Model(Protocol):
    name: str

    def run(self, batch: Sequence[Tokens]) -> list[Floats]: ...


class _Call:
    """Collects one caller's outputs, and wakes its event loop only once."""

    def __init__(self, model: Model, count: int) -> None:
        self.model, self.count, self.since = model, count, time.monotonic()
        self.outputs: dict[int, Floats] = {}
        self.done: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def settle(self, error: Exception | None = None) -> None:
        def wake() -> None:
            if not self.done.done():
                self.done.set_exception(error) if error else self.done.set_result(None)

        with suppress(RuntimeError):  # The caller left, and its loop has closed.
            self.done.get_loop().call_soon_threadsafe(wake)


class _Work(NamedTuple):
    call: _Call
    number: int
    tokens: Tokens


class Batcher:
    """There is no timer: a free worker takes what is waiting, so batches form only under load."""

    def __init__(self, device: Device) -> None:
        self.device, self._queue = device, FairQueue[_Work](device.batch_tokens, lambda work: work.call.done.done())
        self._changed = threading.Condition()
        self._closed, self._sleepers = False, 0
        self._workers = [threading.Thread(target=self._work, daemon=True) for _ in range(device.workers)]
        for worker in self._workers:
            worker.start()

    async def run(self, model: Model, inputs: Sequence[Tokens]) -> list[Floats]:
        """One output for each input. Cancelling drops the inputs that have not begun."""
        if not inputs:
            return []
        call, lengths = _Call(model, len(inputs)), [self.device.padded(len(tokens.ids)) for tokens in inputs]
        waiting = [
            ((id(model), length, len(tokens.attended)), length, _Work(call, number, tokens))
            for number, (tokens, length) in enumerate(zip(inputs, lengths, strict=True))
        ]
        with self._changed:
            self._queue.put(waiting, FLOW.get())
            self._changed.notify(len(inputs))
        await call.done
        return [call.outputs[number] for number in range(len(inputs))]

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for worker in self._workers:
            worker.join()

    def _work(self) -> None:
        while self._run_next():
            pass

    def _run_next(self) -> bool:
        with self._changed:
            while not (batch := self._queue.take(1 + self._sleepers)):
                if self._closed:
                    return False
                self._sleepers += 1
                self._changed.wait()
                self._sleepers -= 1
        name = batch[0].call.model.name
        metrics.QUEUE_SECONDS.labels(name).observe(time.monotonic() - min(work.call.since for work in batch))
        metrics.BATCH_SIZE.labels(name).observe(len(batch))
        metrics.TOKENS.labels(name).inc(sum(len(work.tokens.ids) for work in batch))
        _run(batch)
        return True


def _run(batch: list[_Work]) -> None:
    try:
        outputs = batch[0].call.model.run([work.tokens for work in batch])
    except Exception as error:
        if len(batch) == 1:
            batch[0].call.settle(error)
        else:  # Only an input that is at fault should fail, and a batch that ran out of memory may fit in halves.
            _run(batch[: len(batch) // 2])
            _run(batch[len(batch) // 2 :])
    else:
        for (call, number, _), output in zip(batch, outputs, strict=True):
            call.outputs[number] = output
            if len(call.outputs) == call.count:
                call.settle()
