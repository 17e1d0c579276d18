"""From logits to the next token. The settings mean what they mean in `transformers`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from claimwire_server.runtime.encoder import Floats
from claimwire_server.runtime.scores import softmax


@dataclass(frozen=True)
class Decoding:
    max_tokens: int
    end: int
    temperature: float = 0.0
    """0 always takes the likeliest token."""
    top_k: int = 0
    top_p: float = 1.0
    repetition_penalty: float = 1.0
    no_repeat_ngram: int = 0
    seed: int = 0
    beams: int = 1
    prefix: tuple[int, ...] = ()
    """Tokens that the output must start with. They count towards `max_tokens`."""
    allowed: Callable[[Sequence[int]], Sequence[int]] | None = None
    """From the output so far to the only tokens that may follow."""


def restrict(scores: Floats, history: Sequence[int], output: Sequence[int], settings: Decoding) -> Floats:
    """Penalises and bans tokens, in place. `history` is the prompt and the output."""
    if settings.repetition_penalty != 1.0:
        seen = np.unique(history)
        scores[seen] *= np.where(scores[seen] < 0, settings.repetition_penalty, 1 / settings.repetition_penalty)
    if size := settings.no_repeat_ngram:
        tail = history[len(history) - size + 1 :]
        scores[
            [history[at + size - 1] for at in range(len(history) - size + 1) if history[at : at + size - 1] == tail]
        ] = -np.inf
    if settings.allowed:
        allowed = list(settings.allowed(output))
        kept = scores[allowed]
        scores.fill(-np.inf)
        scores[allowed] = kept
    return scores


def best(scores: Floats, count: int) -> np.ndarray:
    """The indices of the highest scores, highest first."""
    candidates = np.arange(len(scores))
    if count * 16 <= len(scores):
        # The count-th highest of the groups' maxima is a floor for the top, and far cheaper than a partition.
        peaks = scores[: len(scores) // 16 * 16].reshape(16, -1).max(0)
        candidates = np.flatnonzero(scores >= np.partition(peaks, -count)[-count])
    return candidates[np.argsort(-scores[candidates], kind="stable")[:count]]


def choose(scores: Floats, settings: Decoding, rng: np.random.Generator) -> int:
    """Draws one random number for each token, so a seed decides the text however it is stepped."""
    if not settings.temperature:
        return int(scores.argmax())
    tokens = best(scores, settings.top_k or len(scores))
    cumulative = softmax((scores[tokens] - scores[tokens[0]]).astype(np.float64) / settings.temperature).cumsum()
    last = min(int(np.searchsorted(cumulative, settings.top_p)), len(tokens) - 1)
    return int(tokens[np.searchsorted(cumulative, rng.random() * cumulative[last])])
