"""Opens ONNX Runtime sessions, all in the same way."""

import os
from pathlib import Path

import onnxruntime


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def open_session(graph: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # Failures arrive as exceptions.
    # Plans cached by shape would pile up: nearly every batch has a shape of its own.
    options.enable_mem_pattern = False
    # A session's threads would otherwise spin on after a run, against the next model's.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
