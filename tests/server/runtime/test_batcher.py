import asyncio
import threading
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimwire_server.runtime.batcher import Batcher
from claimwire_server.runtime.device import Device
from claimwire_server.runtime.queue import FairQueue, Flow
from claimwire_server.runtime.vocabulary import Tokens

POISON = 13


class Gated:
    """Returns each input's first id, once the gate is open."""

    name = "gated"

    def __init__(self):
        self.batches, self.entered, self.gate = [], threading.Event(), threading.Event()

    def run(self, batch):
        self.entered.set()
        assert self.gate.wait(30)
        self.batches.append([tokens.ids[0] for tokens in batch])
        if POISON in self.batches[-1]:
            raise ValueError("poison")
        return [np.array(tokens.ids[0]) for tokens in batch]


def behind_one_call(*calls, cancel=()):
    """Queues the calls while the only worker is busy."""
    model = Gated()

    async def scenario():
        first = asyncio.create_task(batcher.run(model, [Tokens([0])]))
        await asyncio.to_thread(model.entered.wait)
        tasks = [asyncio.create_task(batcher.run(model, call)) for call in calls]
        await asyncio.sleep(0)
        for number in cancel:
            tasks[number].cancel()
            await asyncio.wait([tasks[number]])
        model.gate.set()
        await first
        return await asyncio.gather(*tasks, return_exceptions=True)

    with closing(Batcher(Device(workers=1, batch_tokens=64))) as batcher:
        return asyncio.run(scenario()), model.batches


def test_a_lone_call_runs_by_itself_and_later_callers_are_batched_by_length():
    results, batches = behind_one_call([Tokens([1] * 5)], [Tokens([2] * 30)], [Tokens([3] * 7), Tokens([4] * 28)])
    assert results == [[1], [2], [3, 4]]
    assert batches == [[0], [1, 3], [2, 4]]


def test_a_short_call_waits_for_one_batch_not_for_a_long_call():
    _, batches = behind_one_call([Tokens([1] * 64)] * 50, [Tokens([2] * 64)])
    assert batches.index([2]) <= 2


def test_an_input_that_makes_the_model_raise_fails_alone():
    results, _ = behind_one_call([Tokens([1])], [Tokens([POISON])], [Tokens([3])])
    assert [results[0], results[2]] == [[1], [3]]
    assert isinstance(results[1], ValueError)


def test_the_work_of_a_cancelled_call_is_dropped():
    _, batches = behind_one_call([Tokens([1])] * 20, [Tokens([2])], cancel=[0])
    assert batches == [[0], [2]]


@pytest.mark.parametrize("budget", [1, 20, 100])
@given(calls=st.lists(st.lists(st.integers(1, 30), max_size=8), max_size=8))
def test_every_input_is_taken_once_with_its_like_and_within_the_budget(budget, calls):
    queue = FairQueue(budget, lambda item: False)
    items = [[(call, at, size) for at, size in enumerate(sizes)] for call, sizes in enumerate(calls)]
    batches = []
    for call in items:
        queue.put((item[2], item[2], item) for item in call)
        batches.append(queue.take())
    batches = [batch for batch in [*batches, *iter(queue.take, [])] if batch]
    assert sorted(item for batch in batches for item in batch) == [item for call in items for item in call]
    for batch in batches:
        assert len({size for _, _, size in batch}) == 1
        assert len(batch) == 1 or sum(size for _, _, size in batch) <= budget


def test_single_calls_go_ahead_of_a_stream_and_do_not_starve_it():
    queue, stream = FairQueue(10, lambda item: False), Flow(cost=4)
    for _ in range(20):
        queue.put([("bulk", 10, "bulk")], stream)
    queue.put([("single", 10, "single")] * 40)
    order = [batch[0] for batch in iter(queue.take, [])]
    assert order[:3] == ["single"] * 3
    assert order[:50].count("bulk") == 10


def test_a_batch_that_runs_out_of_memory_is_split_until_it_fits():
    class Small(Gated):
        def run(self, batch):
            if len(batch) > 2:
                raise MemoryError
            return super().run(batch)

    (model := Small()).gate.set()
    with closing(Batcher(Device(workers=1))) as batcher:
        assert asyncio.run(batcher.run(model, [Tokens([n]) for n in range(8)])) == list(range(8))
    assert list(map(len, model.batches)) == [2] * 4


@pytest.mark.parametrize(("takers", "sizes"), [(1, [5]), (2, [3, 2]), (3, [2, 2, 1]), (5, [1] * 5)])
def test_a_small_call_is_shared_evenly_among_the_idle_workers(takers, sizes):
    queue = FairQueue(100, lambda item: False)
    queue.put([("group", 10, number) for number in range(5)])
    assert [len(queue.take(idle)) for idle in range(takers, 0, -1)] == sizes
