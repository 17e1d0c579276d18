"""Scores, and how sure they are."""

import re
import string
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from claimwire_bench.tables import Estimate

_RESAMPLES = 1_000
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def token_f1(answer: str, gold: str) -> float:
    """SQuAD's measure: letter case, punctuation and articles do not count."""
    found, wanted = (
        Counter(re.sub(r"\b(a|an|the)\b", " ", text.lower().translate(_NO_PUNCTUATION)).split())
        for text in (answer, gold)
    )
    total = found.total() + wanted.total()
    return 2 * (found & wanted).total() / total if total else 1.0


def estimate(items: Sequence[object] | np.ndarray, measure: Callable[[np.ndarray], float] = np.mean) -> Estimate | None:
    if not len(items):
        return None
    values = np.asarray(items)
    draws = np.random.default_rng(0).integers(len(values), size=(_RESAMPLES, len(values)))
    low, high = np.percentile([measure(values[draw]) for draw in draws], [2.5, 97.5])
    return Estimate(float(measure(values)), float(low), float(high))


def best_f1(answer: str, golds: Sequence[str]) -> float:
    """Against the best-matching gold answer. With none, only an empty answer is right."""
    return max(token_f1(answer, gold) for gold in golds or [""])


def set_f1(answers: Sequence[str], golds: Sequence[str]) -> float:
    """Each answer against its best gold answer, and each gold answer against its best answer."""
    if not answers or not golds:
        return float(not answers and not golds)
    precision = float(np.mean([best_f1(answer, golds) for answer in answers]))
    recall = float(np.mean([best_f1(gold, answers) for gold in golds]))
    return 2 * precision * recall / (precision + recall) if precision else 0.0
