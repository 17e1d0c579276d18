"""Scores, and how sure they are."""

import re
import string
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

_RESAMPLES = 1_000
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    """The 95% interval, by resampling the items."""


def token_f1(answer: str, gold: str) -> float:
    """SQuAD's measure: letter case, punctuation and articles do not count."""
    found, wanted = (Counter(re.sub(r"\b(a|an|the)\b", " ", text.lower().translate(_NO_PUNCTUATION)).split()) for text in (answer, gold))
    total = found.total() + wanted.total()
    return 2 * (found & wanted).total() / total if total else 1.0


def estimate(items: Sequence[object], measure: Callable[[np.ndarray], float] = np.mean) -> Estimate:
    values = np.asarray(items)
    draws = np.random.default_rng(0).integers(len(values), size=(_RESAMPLES, len(values)))
    low, high = np.percentile([measure(values[draw]) for draw in draws], [2.5, 97.5])
    return Estimate(float(measure(values)), float(low), float(high))
