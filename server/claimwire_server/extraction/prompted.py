"""The claim-detection paper's extractor: three questions to FLAN-T5, answered only with spans."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from claimwire_protos import v1
from claimwire_server.extraction import questions
from claimwire_server.extraction.candidates import is_candidate
from claimwire_server.extraction.questions import Window
from claimwire_server.extraction.reading import Reading, read
from claimwire_server.runtime.decoding.choice import Decoding
from claimwire_server.runtime.decoding.served import Context, ServedDecoder
from claimwire_server.text.sentences import Range

# A sum over a whole sentence punishes length, and a mean rewards it: once a sentence is begun, the
# rest is copied at almost no cost. So every sentence is scored on the same number of tokens.
_SCORED_TOKENS = 8
# An encoded window takes 40 MB, so only this many of an article's are under way at once.
_WINDOWS_AT_ONCE = 4


class _Answer(NamedTuple):
    """A window's encoding for the claimer question, and how likely it is to hold no claimer."""

    none: float
    window: Window
    context: Context


async def extract_claims(
    model: ServedDecoder, text: str, max_claims: int, given: Sequence[Range] | None
) -> list[v1.Claim]:
    article = _Article(model, await asyncio.to_thread(read, model.vocabulary, text))
    if given is None:
        ranked = await article.rank(max_claims)
    else:
        ranked = [(article.reading.sentences_of(where)[0], 1.0) for where in given]
    return await asyncio.gather(*(article.describe(number, score) for number, score in ranked))


class _Article:
    def __init__(self, model: ServedDecoder, reading: Reading) -> None:
        self._model, self._vocabulary, self.reading = model, model.vocabulary, reading
        self._windows = questions.windows(reading)
        self._window_of = {at: number for number, window in enumerate(self._windows) for at in window.positions}
        self._room = asyncio.Semaphore(_WINDOWS_AT_ONCE)

    async def rank(self, count: int) -> list[tuple[int, float]]:
        """Sentence numbers with probabilities. Each winner leaves the text before the next is chosen."""
        reading, windows = self.reading, list(self._windows)
        members: list[list[int]] = [[] for _ in windows]
        for number, tokens in enumerate(reading.sentence_tokens):
            members[self._window_of[tokens.start]].append(number)
        scores: dict[int, float] = {}
        winners: list[tuple[int, float]] = []
        stale: Sequence[int] = range(len(windows))
        while len(winners) < count:
            for found in await asyncio.gather(*(self._score(windows[at], members[at]) for at in stale)):
                scores |= found
            chosen = [reading.sentence(number) for number, _ in winners]
            ordered = sorted(scores, key=lambda number: -scores[number])
            best = next((number for number in ordered if is_candidate(reading.sentence(number), chosen)), None)
            if best is None:
                break
            winners.append((best, float(np.exp(scores.pop(best)))))
            tokens = reading.sentence_tokens[best]
            home = self._window_of[tokens.start]
            members[home].remove(best)
            windows[home], stale = windows[home].without(tokens), [home]
        return winners

    async def describe(self, number: int, score: float) -> v1.Claim:
        claim = self.reading.sentence_tokens[number]
        claimers, objects = await asyncio.gather(self._claimer(claim), self._object(claim))
        return v1.Claim(
            claim=self.reading.span(self.reading.sentences[number]), claimers=claimers, objects=objects, score=score
        )

    async def _score(self, window: Window, sentences: list[int]) -> dict[int, float]:
        if not sentences:
            return {}
        whole = (self.reading.ids[slice(*self.reading.sentence_tokens[number])] for number in sentences)
        openings = [[*ids, self._vocabulary.end][:_SCORED_TOKENS] for ids in whole]
        async with self._room:
            likelihoods = await self._model.likelihoods(await self._read(questions.CLAIM, window), openings)
        return {number: float(logs.sum()) for number, logs in zip(sentences, likelihoods, strict=True)}

    async def _claimer(self, claim: Range) -> list[v1.Span]:
        """From the window that is least inclined to answer "No claimer found"."""
        best: _Answer | None = None

        async def consider(window: Window) -> None:
            nonlocal best
            async with self._room:
                context = await self._read(questions.CLAIMER, window, claim)
                (logs,) = await self._model.likelihoods(context, [self._vocabulary.ids(questions.NO_CLAIMER)])
            answer = _Answer(float(np.exp(logs.sum())), window, context)
            best = answer if best is None or answer[:2] < best[:2] else best

        await asyncio.gather(*map(consider, self._windows))
        return [] if best is None or best.none > 0.5 else await self._copy(best.context, best.window.positions)

    async def _object(self, claim: Range) -> list[v1.Span]:
        async with self._room:
            context = await self._read(questions.OBJECT, self._windows[self._window_of[claim.start]], claim)
            return await self._copy(context, range(*claim))

    async def _read(self, instruction: str, window: Window, claim: Range | None = None) -> Context:
        return await self._model.read(questions.ask(self._vocabulary, self.reading, instruction, window, claim))

    async def _copy(self, context: Context, positions: Sequence[int]) -> list[v1.Span]:
        """Decodes greedily among the runs of tokens that stand at `positions`, which are consecutive."""
        ids, end = [self.reading.ids[at] for at in positions], self._vocabulary.end

        def starts(output: Sequence[int]) -> list[int]:
            return [at for at in range(len(ids)) if ids[at : at + len(output)] == output]

        def allowed(output: Sequence[int]) -> list[int]:
            following = [ids[at + len(output)] for at in starts(output) if at + len(output) < len(ids)]
            return [*following, end] if output else following

        output = await self._model.generate(
            context._replace(source=ids), Decoding(questions.MAX_ANSWER_TOKENS, end, allowed=allowed)
        )
        first = positions[starts(output)[0]]
        phrase = self.reading.phrase(Range(first, first + len(output)))
        return [self.reading.span(phrase)] if phrase else []
