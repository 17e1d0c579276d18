"""From logits to probabilities."""

import numpy as np
from numpy.typing import NDArray


def log_softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    shifted = logits - logits.max(-1, keepdims=True)
    logs: NDArray[np.float32] = shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
    return logs


def softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.exp(log_softmax(logits))
