"""The ways of decoding. Each is a generator that the scheduler steps; none touches the model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from claimwire_server.runtime.decoding.choice import Decoding, best, choose, restrict
from claimwire_server.runtime.decoding.feeds import Feed, Steps
from claimwire_server.runtime.encoder import Floats
from claimwire_server.runtime.scores import log_softmax

Draft = Callable[[Sequence[int], int], list[int]]
"""From the output so far and a limit to a guess of the tokens that follow."""


def sample(prompt: list[int], settings: Decoding, draft: Draft, on_token: Callable[[int], None]) -> Steps[list[int]]:
    """Greedy or sampled. A drafted token is kept only if it is the one chosen, so drafts change nothing."""
    rng = np.random.default_rng(settings.seed)
    output = list(settings.prefix)
    for token in output:
        on_token(token)
    cached = 0
    while len(output) < settings.max_tokens:
        guesses = draft(output, settings.max_tokens - len(output) - 1) if output else []
        (logits,) = yield [Feed(0, cached, (prompt + output)[cached:] + guesses, len(guesses) + 1)]
        for scores, guess in zip(logits, [*guesses, None], strict=True):
            cached = len(prompt) + len(output)
            token = choose(restrict(scores, prompt + output, output, settings), settings, rng)
            if token == settings.end:
                return output
            output.append(token)
            on_token(token)
            if token != guess:
                break
    return output


class _Beam(NamedTuple):
    score: float
    output: list[int]
    row: int


def beam_search(prompt: list[int], settings: Decoding) -> Steps[list[int]]:
    """Ranks finished outputs by their mean log-probability, and stops when no beam is ahead of them."""
    width, forced = settings.beams, len(settings.prefix)
    beams = [_Beam(0.0, list(settings.prefix), 0)]
    feeds = [Feed(0, 0, prompt + beams[0].output)]
    finished: list[_Beam] = []
    for length in range(1, settings.max_tokens - forced + 1):
        candidates = _extend(beams, (yield feeds), prompt, settings)
        running = []
        for rank, beam in enumerate(candidates):
            ended = beam.output[-1] == settings.end
            if not ended and forced + length < settings.max_tokens:
                running.append(beam)
            elif rank < width:
                finished.append(_Beam(beam.score / length, beam.output[:-1] if ended else beam.output, 0))
        finished = sorted(finished, key=lambda beam: -beam.score)[:width]
        if not running or (len(finished) == width and running[0].score / length <= finished[-1].score):
            break
        beams, feeds = _seat(running[:width], len(prompt), width)
    return (finished or beams)[0].output


def _extend(beams: list[_Beam], logits: list[Floats], prompt: list[int], settings: Decoding) -> list[_Beam]:
    """Twice as many as there are beams, so that enough go on even if half of them end."""
    candidates = []
    for beam, (scores,) in zip(beams, logits, strict=True):
        scores = restrict(log_softmax(scores), prompt + beam.output, beam.output, settings)
        candidates += [
            _Beam(beam.score + float(scores[token]), [*beam.output, int(token)], beam.row)
            for token in best(scores, 2 * settings.beams)
            if scores[token] > -np.inf
        ]
    return sorted(candidates, key=lambda beam: -beam.score)[: 2 * settings.beams]


def _seat(beams: list[_Beam], prompt_length: int, width: int) -> tuple[list[_Beam], list[Feed]]:
    """A beam's first child stays in its row. Only the others copy the cache, into rows that died."""
    free = sorted(set(range(width)) - {beam.row for beam in beams})
    seated, feeds = list[_Beam](), []
    for beam in beams:
        forks = any(other.row == beam.row for other in seated)
        seated.append(beam._replace(row=free.pop(0)) if forks else beam)
        start = prompt_length + len(beam.output) - 1
        feeds.append(Feed(seated[-1].row, start, beam.output[-1:], copy_of=beam.row if forks else None))
    return seated, feeds


def likelihoods(prompt: list[int], continuations: Sequence[Sequence[int]]) -> Steps[list[Floats]]:
    """The log-probability of each token of each continuation. The prompt is run only once."""
    results, cached = [], 0
    for continuation in continuations:
        (logits,) = yield [Feed(0, cached, [*prompt[cached:], *continuation[:-1]], len(continuation))]
        results.append(log_softmax(logits)[np.arange(len(continuation)), continuation])
        cached = len(prompt) - 1
    return results
