"""Decides which inputs run next. Plain Python: it touches no tensor, thread or clock."""

import heapq
import itertools
import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Item = TypeVar("Item")


@dataclass(order=True)
class _Waiting(Generic[Item]):
    turn: int
    number: int
    tokens: int = field(compare=False)
    item: Item = field(compare=False)


@dataclass
class Flow:
    """One caller's place in the queue."""

    cost: int = 1
    """How many turns each of its tokens takes."""
    turn: int = 0


class FairQueue(Generic[Item]):
    """Batches like inputs from all callers, and gives each flow its share of the tokens.

    An input's turn is the number of tokens that its own flow has ahead of it, counted from the
    turn now being served. So a short call waits for about one batch, however long the queue is.
    """

    def __init__(self, token_budget: int, is_dropped: Callable[[Item], bool]) -> None:
        self._budget = token_budget
        self._is_dropped = is_dropped
        self._groups: dict[Hashable, list[_Waiting[Item]]] = {}
        self._numbers = itertools.count()
        self._now = 0

    def put(self, call: Iterable[tuple[Hashable, int, Item]], flow: Flow | None = None) -> None:
        """Takes one call's inputs as (group, tokens, item). Only a group's inputs share a batch."""
        flow = flow or Flow()
        flow.turn = max(flow.turn, self._now)
        for group, tokens, item in call:
            flow.turn += flow.cost * tokens
            waiting = _Waiting(flow.turn, next(self._numbers), tokens, item)
            heapq.heappush(self._groups.setdefault(group, []), waiting)

    def take(self, takers: int = 1) -> list[Item]:
        """The input whose turn it is, with as many of its group as the budget holds and the other takers can spare."""
        batch: list[Item] = []
        while self._groups and not batch:
            group = min(self._groups, key=lambda name: self._groups[name][0])
            heap, room = self._groups[group], self._budget
            share = math.ceil(sum(map(len, self._groups.values())) / takers)
            self._now = max(self._now, heap[0].turn)
            while heap and len(batch) < share and (not batch or heap[0].tokens <= room):
                waiting = heapq.heappop(heap)
                if not self._is_dropped(waiting.item):
                    batch.append(waiting.item)
                    room -= waiting.tokens
            if not heap:
                del self._groups[group]
        return batch
