"""Trains the stance model: an NLI cross-encoder with LoRA, on labelled claim and passage pairs."""

import random
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn.functional import cross_entropy

from claimwire_server.runtime.vocabulary import Tokens, Vocabulary
from claimwire_server.verification import inputs
from claimwire_training import checkpoints, datasets, loop
from claimwire_training.datasets.records import STANCE_OF, LabelledClaim
from claimwire_training.encoders import ROLES, stance_logits, tensors
from claimwire_training.recipes.verdicts import fit_verdict_step, require_every_label
from claimwire_training.torch_model import TorchModel

_RANK = 8
_LEARNING_RATE = 3e-4
# Two pairs in three are neutral. GPT-2 starts with no notion of stance, and would learn only that.
_NEUTRAL_SHARES = {"nli": 1.0, "gpt2": 0.45}
_HEAD_C = 0.003
_BATCH_SIZE = 16
_MAX_TRAINING_TOKENS = 192
# A long list of passages for one claim would teach the model that claim's label.
_MAX_PASSAGES_PER_CLAIM = 5

Pair = tuple[Tokens, int]


def train(role: str, sets: Sequence[list[Any]], base: str, out: Path, epochs: int, seed: int) -> None:
    """`role` is nli or gpt2. With no epochs, every claim goes to the verdict step."""
    datasets.of_kind(sets, LabelledClaim, needed="labelled claims, such as Climate-FEVER's")
    sets = [claims for records in sets if (claims := datasets.of_kind([records], LabelledClaim))]
    claims, held_out = _split(sets) if epochs else ([], list(sets))
    require_every_label(held_out)
    _train_stances(role, claims, base, out, epochs, seed)
    checkpoints.save_settings(out, {"verdict": fit_verdict_step(TorchModel(role, str(out)), sets, held_out)})


def _train_stances(role: str, claims: Sequence[LabelledClaim], base: str, out: Path, epochs: int, seed: int) -> None:
    rng = random.Random(seed)
    torch.manual_seed(seed)
    vocabulary = checkpoints.load_vocabulary(base)
    batches = [
        batch
        for _ in range(epochs)
        for batch in loop.similar_lengths(
            _pairs(vocabulary, claims, _NEUTRAL_SHARES[role], rng), _BATCH_SIZE, lambda pair: len(pair[0].ids), rng
        )
    ]
    load, _ = ROLES[role]
    model = checkpoints.with_lora(load(base), "SEQ_CLS", _RANK)
    if role == "gpt2" and batches and not checkpoints.load_settings(base):
        _fit_new_head(model, batches[: len(batches) // epochs])

    def loss_of(batch: list[Pair]) -> Tensor:
        logits = stance_logits(model, [tokens for tokens, _ in batch])
        return cross_entropy(logits, torch.tensor([stance for _, stance in batch], device=loop.DEVICE))

    loop.fit(model, batches, loss_of, _LEARNING_RATE, out)
    checkpoints.save_adapter(model, base, out)


def _fit_new_head(model: Any, batches: Sequence[list[Pair]]) -> None:
    """By ridge regression, and then frozen.

    GPT-2's final channels differ in size a thousandfold, and gradient steps on them learn only the prior.
    """
    head, states = model.base_model.model.score.modules_to_save["default"], []
    model.to(loop.DEVICE)
    for batch in batches:
        ends = [len(tokens.ids) - 1 for tokens, _ in batch]
        with torch.no_grad(), loop.autocast():
            padded = tensors(model, [tokens for tokens, _ in batch], "input_ids")
            states.append(model.transformer(**padded).last_hidden_state[range(len(batch)), ends].float().cpu())
    features = torch.cat(states).double()
    spread = features.std(0).clamp_min(1e-6)
    stances = [stance for batch in batches for _, stance in batch]
    fitted = LogisticRegression(C=_HEAD_C, fit_intercept=False, max_iter=500).fit(features / spread, stances)
    head.weight.requires_grad_(False).copy_(torch.from_numpy(fitted.coef_) / spread)


def _pairs(
    vocabulary: Vocabulary, claims: Sequence[LabelledClaim], neutral_share: float, rng: random.Random
) -> list[Pair]:
    pairs = []
    for claim in claims:
        for passage in rng.sample(claim.passages, min(len(claim.passages), _MAX_PASSAGES_PER_CLAIM)):
            if neutral_share < 1 and STANCE_OF[passage.label] == inputs.NEUTRAL and rng.random() > neutral_share:
                continue
            tokens, *rest = inputs.read_pair(vocabulary, claim.text, passage.title, passage.text)
            if not rest and len(tokens.ids) <= _MAX_TRAINING_TOKENS:
                pairs.append((tokens, STANCE_OF[passage.label]))
    return pairs


def _split(sets: Sequence[list[LabelledClaim]]) -> tuple[list[LabelledClaim], list[list[LabelledClaim]]]:
    """The claims that train the stances, and each set's quarter that is kept for the verdict step."""
    held_out = [[claim for claim in claims if zlib.crc32(claim.text.encode()) % 4 == 0] for claims in sets]
    kept = {claim.text for claims in held_out for claim in claims}
    return [claim for claims in sets for claim in claims if claim.text not in kept], held_out
