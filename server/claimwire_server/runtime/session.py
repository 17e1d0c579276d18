"""Runs a graph. Its first output is the result; any others are caches that are written in place."""

import logging
import os
import threading
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import onnxruntime

from claimwire_server.errors import SetupError
from claimwire_server.runtime.device import Device
from claimwire_server.runtime.gpu import CUDA
from claimwire_server.runtime.saturation import sums_saturate

Inputs = Mapping[str, np.ndarray]
# The attention operator reads these on the host. A CUDA graph has their values built in.
HOST_INPUTS = "total", "source_total"
# One run waits for memory, which more threads than this do not hurry.
_MOST_THREADS = 8
_SIGHTINGS_BEFORE_CAPTURE = 3
_MOST_CAPTURES, _MOST_SIGHTINGS = 128, 10_000
_LARGEST_CAPTURED_OUTPUT = 2**22
# A capture fails if another thread uses the card meanwhile, and the card runs one batch at a time anyway.
GPU_TURN = threading.RLock()

# The CPU's tiled attention kernel is made for long prompts. On a cache, the plain one steps a batch 8% faster.
os.environ.setdefault("ORT_GQA_DISABLE_FLASH_ATTENTION", "1")

log = logging.getLogger(__name__)


class Session(Protocol):
    def run(self, inputs: Inputs, caches: Sequence[Any] = (), rows: range = range(0)) -> Any:
        """On those rows of the caches. The result is an array on the session's device."""


def open_session(graph: Path, device: Device, threads: int) -> Session:
    return DeviceSession(graph, device) if device.is_gpu else HostSession(graph, threads)


def _options(threads: int) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(threads, _MOST_THREADS)
    options.log_severity_level = 4  # Failures arrive as exceptions.
    # Plans cached by shape would pile up: nearly every batch has a shape of its own.
    options.enable_mem_pattern = False
    # Long enough to stay awake between a decoder's steps. Spinning on would take a core from the next model.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "1000")
    # The exact kernel is a fifth slower, and is not needed where the fast one is right.
    options.add_session_config_entry("session.x64quantprecision", str(int(sums_saturate())))
    return options


class HostSession:
    def __init__(self, graph: Path, threads: int) -> None:
        self._session = onnxruntime.InferenceSession(graph, _options(threads), providers=["CPUExecutionProvider"])
        self._inputs, self._output = (
            {each.name for each in self._session.get_inputs()},
            self._session.get_outputs()[0].name,
        )
        self._bindings: dict[range, onnxruntime.IOBinding] = {}

    def run(self, inputs: Inputs, caches: Sequence[Any] = (), rows: range = range(0)) -> Any:
        given = {name: inputs[name] for name in self._inputs.intersection(inputs)}
        if not caches:
            return self._session.run(None, given)[0]
        binding = self._bindings.get(rows) or self._bindings.setdefault(rows, self._bind(caches, rows))
        for name, value in given.items():
            binding.bind_cpu_input(name, value)
        self._session.run_with_iobinding(binding)
        result = binding.get_outputs()[0].numpy()
        binding.bind_output(self._output)  # Lets go of the output, which an idle binding would keep.
        return result

    def _bind(self, caches: Sequence[Any], rows: range) -> onnxruntime.IOBinding:
        """Past and present are the same memory, so a step writes only its new tokens."""
        binding = self._session.io_binding()
        binding.bind_output(self._output)
        for number, cache in enumerate(caches):
            own = onnxruntime.OrtValue.ortvalue_from_numpy(cache[rows.start : rows.stop])
            binding.bind_ortvalue_input(f"cache.{number}", own)
            binding.bind_ortvalue_output(f"present.{number}", own)
        return binding


class _Bound(NamedTuple):
    binding: onnxruntime.IOBinding
    buffers: dict[str, Any]
    output: Any
    graph_id: int


class DeviceSession:
    """Inputs, caches and the result lie on the device. A shape that keeps coming is replayed as a CUDA graph."""

    def __init__(self, graph: Path, device: Device) -> None:
        self._device = device
        with GPU_TURN:
            self._session, self._captures = _open(graph, device)
        self._axes = {each.name: each.shape for each in self._session.get_inputs()}
        self._output = self._session.get_outputs()[0]
        self._sample: tuple[list[int], Any] | None = None
        self._sightings, self._captured = Counter[Hashable](), dict[Hashable, _Bound]()

    def run(self, inputs: Inputs, caches: Sequence[Any] = (), rows: range = range(0)) -> Any:
        given = {name: value for name, value in inputs.items() if name in self._axes}
        key = rows, *(value.item() if name in HOST_INPUTS else value.shape for name, value in given.items())
        with GPU_TURN:
            bound = self._captured.get(key) or self._bind(
                key, given, [cache[rows.start : rows.stop] for cache in caches]
            )
            for name, buffer in bound.buffers.items():
                buffer[...] = given[name] if name in HOST_INPUTS else self._device.arrays.asarray(given[name])
            self._run(bound.binding, bound.graph_id)
            return bound.output.copy() if key in self._captured else bound.output

    def _bind(self, key: Hashable, given: Inputs, caches: list[Any]) -> _Bound:
        binding, arrays = self._session.io_binding(), self._device.arrays
        buffers = {name: (np if name in HOST_INPUTS else arrays).array(value) for name, value in given.items()}
        for name, buffer in (buffers | {f"cache.{n}": cache for n, cache in enumerate(caches)}).items():
            binding.bind_input(name, *_place(buffer))
        binding.bind_output(self._output.name, "cpu")
        for number, cache in enumerate(caches):
            binding.bind_output(f"present.{number}", *_place(cache))
        if self._sample is None:  # The graph does not state the output's fixed axes, so one run shows them.
            self._run(binding, -1)
            first = binding.get_outputs()[0].numpy()
            self._sample = list(first.shape), first.dtype
        sizes = {
            axis: size
            for name, value in given.items()
            for axis, size in zip(self._axes[name], value.shape, strict=True)
            if isinstance(axis, str)
        }
        shape = [sizes.get(axis, size) for axis, size in zip(self._output.shape, self._sample[0], strict=True)]
        binding.bind_output(self._output.name, *_place(output := arrays.empty(shape, self._sample[1])))
        if not self._is_worth_capturing(key, output.size):
            return _Bound(binding, buffers, output, -1)
        return self._captured.setdefault(key, _Bound(binding, buffers, output, len(self._captured) + 1))

    def _is_worth_capturing(self, key: Hashable, size: int) -> bool:
        if len(self._sightings) > _MOST_SIGHTINGS:
            self._sightings.clear()
        self._sightings[key] += 1
        has_room = len(self._captured) < _MOST_CAPTURES and size <= _LARGEST_CAPTURED_OUTPUT
        return self._captures and has_room and self._sightings[key] >= _SIGHTINGS_BEFORE_CAPTURE

    def _run(self, binding: onnxruntime.IOBinding, graph_id: int) -> None:
        options = onnxruntime.RunOptions()
        options.add_run_config_entry("gpu_graph_id", str(graph_id))
        binding.synchronize_inputs()  # CuPy has written them on a stream of its own.
        self._session.run_with_iobinding(binding, options)


def _place(array: Any) -> tuple[str, int, Any, list[int], int]:
    on_host = isinstance(array, np.ndarray)
    return (
        "cpu" if on_host else "cuda",
        0,
        array.dtype.type,
        list(array.shape),
        array.ctypes.data if on_host else array.data.ptr,
    )


def _open(graph: Path, device: Device) -> tuple[onnxruntime.InferenceSession, bool]:
    """With whether it can be captured. A graph that copies to the host half way cannot."""
    for captures in (True, False):
        try:
            providers = [(device.provider, {"enable_cuda_graph": int(captures)} if device.provider == CUDA else {})]
            session = onnxruntime.InferenceSession(graph, _options(1), providers=providers, enable_fallback=0)
        except Exception as error:
            if not captures:
                raise SetupError(f"{graph} does not load on the GPU: {error}") from error
            log.info("%s runs without CUDA graphs: %s", graph, error)
        else:
            break
    if session.get_providers()[0] != device.provider:
        raise SetupError("--device cuda cannot be used: ONNX Runtime could not load its CUDA or cuDNN libraries")
    session.disable_fallback()
    return session, captures
