"""The two compact forms of a passage's vector: one bit, and one byte, for each dimension."""

import numpy as np
from numpy.typing import NDArray


def to_codes(vectors: NDArray[np.float32]) -> NDArray[np.uint8]:
    return np.packbits(vectors > 0, axis=-1)


def to_int8(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """Only the direction counts, so each vector takes the full range and its scale is dropped."""
    levels: NDArray[np.int8] = np.rint(vectors * 127 / np.abs(vectors).max(-1, keepdims=True)).astype(np.int8)
    return levels


def cosines(query: NDArray[np.float32], levels: NDArray[np.int8]) -> NDArray[np.float32]:
    """The query has unit length. einsum keeps BLAS's thread pool off the cores."""
    vectors = levels.astype(np.float32)
    scores: NDArray[np.float32] = np.einsum("pd,d->p", vectors, query) / np.sqrt(
        np.einsum("pd,pd->p", vectors, vectors)
    )
    return scores
