"""Runs a decoder's graph for one step, on a key-value cache that stays in place."""

import math
import mmap
from collections.abc import Sequence
from contextlib import nullcontext
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from claimwire_server import metrics
from claimwire_server.runtime.bundle import GRAPH_FILE
from claimwire_server.runtime.decoding.drafts import MAX_DRAFT
from claimwire_server.runtime.decoding.feeds import Feed
from claimwire_server.runtime.decoding.scheduler import MAX_CHUNK
from claimwire_server.runtime.device import Device
from claimwire_server.runtime.encoder import Floats
from claimwire_server.runtime.session import GPU_TURN, HOST_INPUTS, open_session


class Shape(NamedTuple):
    layers: int
    heads: int
    head_width: int
    max_tokens: int
    max_source_tokens: int = 0
    """0 for a model without an encoder."""
    is_half: bool = False


def step_inputs(feeds: Sequence[Feed], rows: int, source_lengths: np.ndarray, least: int = 2) -> dict[str, np.ndarray]:
    """Tokens are packed without padding for the matrices, and spread into rows for attention."""
    # Attention rounds a lone token differently from one among a draft's, so it is padded to `least` with
    # a dummy. The next step overwrites that in the cache.
    width = max(least, *(len(feed.tokens) for feed in feeds))
    spread, past, counts = np.zeros((rows, width), np.int64), np.ones(rows, np.int32), np.zeros(rows, np.int32)
    tokens, positions, pack, wanted = (list[int]() for _ in range(4))
    for feed in feeds:
        count = len(feed.tokens)
        spread[feed.row, :count] = range(len(tokens), len(tokens) + count)
        past[feed.row], counts[feed.row] = feed.start, max(count, least)
        tokens += feed.tokens
        positions += range(feed.start, feed.start + count)
        pack += range(feed.row * width, feed.row * width + count)
        wanted += range(len(tokens) - feed.wanted, len(tokens))
    packed = {"tokens": tokens, "positions": positions, "pack": pack, "wanted": wanted or [0]}
    inputs: dict[str, np.ndarray] = {name: np.array(values, np.int64) for name, values in packed.items()}
    totals = {
        name: np.array([each.max() + width], np.int32)
        for name, each in zip(HOST_INPUTS, (past, source_lengths), strict=True)
    }
    return {**inputs, "spread": spread, "past": past, "counts": counts, "source_lengths": source_lengths, **totals}


class DecoderGraph:
    def __init__(self, name: str, folder: Path, shape: Shape, slots: int, device: Device) -> None:
        self.slots = slots
        self._sizes, self._tokens = metrics.BATCH_SIZE.labels(name), metrics.TOKENS.labels(name)
        self._session = open_session(folder / GRAPH_FILE, device, device.workers)
        self._device, self._shape = device, shape
        self._own = _cache(shape, slots, shape.max_tokens, device)
        self._cross = _cache(shape, slots, shape.max_source_tokens, device) if shape.max_source_tokens else []
        # Without drafts, a step holds lone tokens only, which attention has a faster kernel for.
        self.widest = MAX_DRAFT + 1 if self._cross else 1
        self._source_lengths = np.ones(slots, np.int32)
        self._turn = GPU_TURN if device.is_gpu else nullcontext()

    def seat(self, slot: int, memory: Floats) -> None:
        """`memory` is [2 * layers, heads, source tokens, head width]."""
        self._source_lengths[slot] = length = memory.shape[2]
        with self._turn:
            for cache, part in zip(self._cross, memory, strict=True):
                cache[slot, :, :length] = part

    def step(self, feeds: Sequence[Feed]) -> list[Floats]:
        self._sizes.observe(len(feeds))
        self._tokens.inc(sum(len(feed.tokens) for feed in feeds))
        low, high = min(feed.row for feed in feeds), max(feed.row for feed in feeds) + 1
        inputs = step_inputs(
            [feed._replace(row=feed.row - low) for feed in feeds],
            high - low,
            self._source_lengths[low:high],
            min(self.widest, 2),
        )
        if self._device.is_gpu:  # A CUDA graph holds for one length, so the length moves in long steps.
            for name, most in zip(HOST_INPUTS, (self._shape.max_tokens, self._shape.max_source_tokens), strict=True):
                inputs[name] = np.minimum((inputs[name] // MAX_CHUNK + 1) * MAX_CHUNK, most + MAX_CHUNK)
        with self._turn:
            for feed in (feed for feed in feeds if feed.copy_of is not None):
                for cache in self._own:
                    cache[feed.row, :, : feed.start] = cache[feed.copy_of, :, : feed.start]
            logits = self._device.to_host(self._session.run(inputs, [*self._own, *self._cross], range(low, high)))
        ends = accumulate(feed.wanted for feed in feeds)
        return [logits[end - feed.wanted : end] for feed, end in zip(feeds, ends, strict=True)]


def _cache(shape: Shape, slots: int, tokens: int, device: Device) -> list[Any]:
    """Keys and values of each layer. Anonymous maps take memory only where they have been written."""
    size = slots, shape.heads, tokens + MAX_CHUNK, shape.head_width  # A step's padding needs room too.
    kind = np.dtype(np.float16 if shape.is_half else np.float32)
    if device.is_gpu:
        return [device.arrays.zeros(size, kind) for _ in range(2 * shape.layers)]
    maps = (mmap.mmap(-1, kind.itemsize * math.prod(size), mmap.MAP_PRIVATE) for _ in range(2 * shape.layers))
    return [np.frombuffer(memory, kind).reshape(size) for memory in maps]
