"""Trains the stance model: an NLI cross-encoder with LoRA, on labelled claim and passage pairs."""

import random
import zlib
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from claimwire_server.runtime.vocabulary import Tokens, Vocabulary
from claimwire_server.verification import inputs
from claimwire_training import checkpoints, loop
from claimwire_training.datasets.records import Label, LabelledClaim
from claimwire_training.encoders import load_stance_model, stance_logits

EPOCHS = 1
_RANK = 8
_LEARNING_RATE = 3e-4
_BATCH_SIZE = 16
_MAX_TRAINING_TOKENS = 192
# A long list of passages for one claim would teach the model that claim's label.
_MAX_PASSAGES_PER_CLAIM = 5
_STANCES = {
    Label.SUPPORTS: inputs.SUPPORTS,
    Label.NOT_ENOUGH_INFO: inputs.NEUTRAL,
    Label.REFUTES: inputs.REFUTES,
}

Pair = tuple[Tokens, int]


def train_stances(claims: Sequence[LabelledClaim], base: str, out: Path, epochs: int, seed: int) -> None:
    rng = random.Random(seed)
    torch.manual_seed(seed)
    vocabulary = checkpoints.load_vocabulary(base)
    batches = [
        batch
        for _ in range(epochs)
        for batch in loop.similar_lengths(_pairs(vocabulary, claims, rng), _BATCH_SIZE, lambda pair: len(pair[0].ids), rng)
    ]
    model = checkpoints.with_lora(load_stance_model(base), "SEQ_CLS", _RANK)

    def loss_of(batch: list[Pair]) -> Tensor:
        logits = stance_logits(model, [tokens for tokens, _ in batch])
        return cross_entropy(logits, torch.tensor([stance for _, stance in batch], device=loop.DEVICE))

    loop.fit(model, batches, loss_of, _LEARNING_RATE, out)
    checkpoints.save_adapter(model, base, out)


def _pairs(vocabulary: Vocabulary, claims: Sequence[LabelledClaim], rng: random.Random) -> list[Pair]:
    pairs = []
    for claim in claims:
        for passage in rng.sample(claim.passages, min(len(claim.passages), _MAX_PASSAGES_PER_CLAIM)):
            tokens, *rest = inputs.read_pair(vocabulary, claim.text, passage.title, passage.text)
            if not rest and len(tokens.ids) <= _MAX_TRAINING_TOKENS:
                pairs.append((tokens, _STANCES[passage.label]))
    return pairs


def split(sets: Sequence[list[LabelledClaim]]) -> tuple[list[LabelledClaim], list[list[LabelledClaim]]]:
    """The claims that train the stances, and each set's quarter that is kept for the verdict step."""
    held_out = [[claim for claim in claims if zlib.crc32(claim.text.encode()) % 4 == 0] for claims in sets]
    kept = {claim.text for claims in held_out for claim in claims}
    return [claim for claims in sets for claim in claims if claim.text not in kept], held_out
