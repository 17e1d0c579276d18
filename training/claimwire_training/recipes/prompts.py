"""Trains the claim-detection paper's model: FLAN-T5 with LoRA, on its three instructions."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from claimwire_server.errors import InputError
from claimwire_server.extraction import questions
from claimwire_server.extraction.questions import Window
from claimwire_server.extraction.reading import Reading, read
from claimwire_server.runtime.vocabulary import Vocabulary
from claimwire_server.text.sentences import Range
from claimwire_training import checkpoints, datasets, loop
from claimwire_training.datasets.records import Story, find_phrases
from claimwire_training.decoders import load_seq2seq_model, token_losses

_RANK = 4
_LEARNING_RATE = 1e-3
_EXAMPLES_PER_STEP = 3
_EMPTY_WINDOW_SHARE = 0.5

Example = tuple[list[int], list[int]]


def train(sets: Sequence[list[Any]], base: str, out: Path, epochs: int, seed: int) -> None:
    stories = datasets.of_kind(sets, Story, needed="articles in the format of HCN or NewsClaims")
    rng = random.Random(seed)
    torch.manual_seed(seed)
    vocabulary = checkpoints.load_vocabulary(base)
    examples = []
    for _ in range(epochs):
        drawn = [example for story in stories for example in _examples(vocabulary, story, rng)]
        examples += rng.sample(drawn, len(drawn))
    if epochs and not examples:
        raise InputError("no article in --data contains its own labelled claim")
    batches = [examples[at : at + _EXAMPLES_PER_STEP] for at in range(0, len(examples), _EXAMPLES_PER_STEP)]
    model = checkpoints.with_lora(load_seq2seq_model(base), "SEQ_2_SEQ_LM", _RANK)

    def loss_of(batch: list[Example]) -> Tensor:
        # Summed, not averaged: a long answer is decided by its first tokens, which a mean would drown.
        return torch.cat([token_losses(model, *example) for example in batch]).sum() / len(batch)

    loop.fit(model, batches, loss_of, _LEARNING_RATE, out)
    checkpoints.save_adapter(model, base, out)


def _examples(vocabulary: Vocabulary, story: Story, rng: random.Random) -> Iterator[Example]:
    """For each question, a window with one of its answers, and at times a window with none."""
    reading = read(vocabulary, story.text)
    windows = questions.windows(reading)
    located = [(claim, found[0]) for claim in story.claims if (found := find_phrases(story.text, [claim.text]))]
    # Sentences are what is ranked, so the answer is the labelled claim's whole sentence.
    numbered = [(claim, where, numbers[0]) for claim, where in located if (numbers := reading.sentences_of(where))]
    sentences = [reading.sentence_tokens[number] for _, _, number in numbered]

    def draw(instruction: str, answers: list[Range], nothing: str | None, claim: Range | None) -> Iterator[Example]:
        def example(window: Window, answer: list[int]) -> Example:
            return questions.ask(vocabulary, reading, instruction, window, claim), [*answer, vocabulary.end]

        if answers:
            answer = rng.choice(answers) if claim else answers[0]
            yield example(
                next(w for w in windows if answer.start in w.positions),
                reading.ids[answer.start : answer.end][: questions.MAX_CLAIM_TOKENS],
            )
        empty = [w for w in windows if not any(answer.start in w.positions for answer in answers)]
        if nothing and empty and (not answers or rng.random() < _EMPTY_WINDOW_SHARE):
            yield example(rng.choice(empty), vocabulary.ids(nothing))

    for at, (claim, where, _) in enumerate(numbered):
        yield from draw(questions.CLAIM, sentences[at:] + sentences[:at], questions.NO_CLAIM, None)
        if claim.claimers is not None:
            yield from draw(
                questions.CLAIMER,
                _tokens(reading, find_phrases(story.text, claim.claimers)),
                questions.NO_CLAIMER,
                sentences[at],
            )
        yield from draw(
            questions.OBJECT, _tokens(reading, find_phrases(story.text, claim.objects, *where)), None, sentences[at]
        )


def _tokens(reading: Reading, spans: list[Range]) -> list[Range]:
    return [tokens for span in spans if (tokens := reading.tokens(span)).start < tokens.end]
