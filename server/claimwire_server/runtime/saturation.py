"""Whether this processor's fast int8 kernel gives wrong sums, as it does on x86 without VNNI."""

from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

# A single node: y = MatMulInteger(x, w), for uint8 x and int8 w.
_PRODUCT = Path(__file__).with_name("saturation.onnx")


@cache
def sums_saturate() -> bool:
    """Measured, because ONNX Runtime's own test says yes on processors with VNNI too."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(_PRODUCT, options, providers=["CPUExecutionProvider"])
    x, w = np.full((4, 64), 255, np.uint8), np.full((64, 16), 127, np.int8)
    return not np.array_equal(session.run(None, {"x": x, "w": w})[0], x.astype(np.int32) @ w)
