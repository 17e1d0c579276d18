"""Runs a decoder's graph for one step, on a key-value cache that stays in place."""

import math
import mmap
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime

from claimwire_server.runtime.bundle import GRAPH_FILE
from claimwire_server.runtime.decoding.feeds import Feed
from claimwire_server.runtime.decoding.scheduler import MAX_CHUNK
from claimwire_server.runtime.encoder import Floats
from claimwire_server.runtime.session import open_session


class Shape(NamedTuple):
    layers: int
    heads: int
    head_width: int
    max_tokens: int
    max_source_tokens: int = 0
    """0 for a model without an encoder."""


def step_inputs(feeds: Sequence[Feed], rows: int, source_lengths: np.ndarray) -> dict[str, np.ndarray]:
    """Tokens are packed without padding for the matrices, and spread into rows for attention."""
    # Attention rounds a lone token differently from one among others, so it gets a dummy after it.
    # The next step overwrites that in the cache.
    width = max(2, *(len(feed.tokens) for feed in feeds))
    spread, past, counts = np.zeros((rows, width), np.int64), np.ones(rows, np.int32), np.zeros(rows, np.int32)
    tokens, positions, pack, wanted = (list[int]() for _ in range(4))
    for feed in feeds:
        count = len(feed.tokens)
        spread[feed.row, :count] = range(len(tokens), len(tokens) + count)
        past[feed.row], counts[feed.row] = feed.start, max(count, 2)
        tokens += feed.tokens
        positions += range(feed.start, feed.start + count)
        pack += range(feed.row * width, feed.row * width + count)
        wanted += range(len(tokens) - feed.wanted, len(tokens))
    packed = {"tokens": tokens, "positions": positions, "pack": pack, "wanted": wanted or [0]}
    inputs = {name: np.array(values, np.int64) for name, values in packed.items()}
    return inputs | {"spread": spread, "past": past, "counts": counts, "source_lengths": source_lengths}


class DecoderGraph:
    def __init__(self, folder: Path, shape: Shape, slots: int, threads: int) -> None:
        self.slots = slots
        self._session = open_session(folder / GRAPH_FILE, threads)
        self._inputs = {needed.name for needed in self._session.get_inputs()}
        self._own = _cache(shape, slots, shape.max_tokens)
        self._cross = _cache(shape, slots, shape.max_source_tokens) if shape.max_source_tokens else []
        self._source_lengths = np.ones(slots, np.int32)
        self._binding = lru_cache(4 * slots)(self._bind)

    def seat(self, slot: int, memory: Floats) -> None:
        """`memory` is [2 * layers, heads, source tokens, head width]."""
        self._source_lengths[slot] = length = memory.shape[2]
        for cache, part in zip(self._cross, memory, strict=True):
            cache[slot, :, :length] = part

    def step(self, feeds: Sequence[Feed]) -> list[Floats]:
        for feed in feeds:
            if feed.copy_of is not None:
                for cache in self._own:
                    cache[feed.row, :, : feed.start] = cache[feed.copy_of, :, : feed.start]
        low, high = min(feed.row for feed in feeds), max(feed.row for feed in feeds) + 1
        binding = self._binding(low, high)
        inputs = step_inputs(
            [feed._replace(row=feed.row - low) for feed in feeds], high - low, self._source_lengths[low:high]
        )
        for name in self._inputs.intersection(inputs):
            binding.bind_cpu_input(name, inputs[name])
        binding.bind_output("logits")
        self._session.run_with_iobinding(binding)
        logits = binding.get_outputs()[0].numpy()
        binding.bind_output("logits")  # Lets go of the output, which an idle binding would keep.
        ends = np.cumsum([feed.wanted for feed in feeds]).tolist()
        return [logits[end - feed.wanted : end] for feed, end in zip(feeds, ends, strict=True)]

    def _bind(self, low: int, high: int) -> onnxruntime.IOBinding:
        """Past and present are the same memory, so a step writes only its new tokens."""
        binding = self._session.io_binding()
        binding.bind_output("logits")
        for number, cache in enumerate([*self._own, *self._cross]):
            rows = onnxruntime.OrtValue.ortvalue_from_numpy(cache[low:high])
            binding.bind_ortvalue_input(f"cache.{number}", rows)
            binding.bind_ortvalue_output(f"present.{number}", rows)
        return binding


def _cache(shape: Shape, slots: int, tokens: int) -> list[Floats]:
    """Keys and values of each layer. Anonymous maps take memory only where they have been written."""
    size = slots, shape.heads, tokens + MAX_CHUNK, shape.head_width  # A step's padding needs room too.
    maps = (mmap.mmap(-1, 4 * math.prod(size), mmap.MAP_PRIVATE) for _ in range(2 * shape.layers))
    return [np.frombuffer(memory, np.float32).reshape(size) for memory in maps]
