"""The generating models in plain PyTorch: what training fits, and what every export is held to."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import AutoModelForCausalLM

from claimwire_training.checkpoints import load_model


def load_causal_model(checkpoint: str) -> Any:
    return load_model(checkpoint, AutoModelForCausalLM)


def continuation_logits(model: Any, prompt: list[int], continuation: list[int]) -> Tensor:
    """[continuation, vocabulary]: the logits from which each of its tokens is predicted."""
    ids = torch.tensor([prompt + continuation[:-1]], device=model.device)
    logits: Tensor = model(input_ids=ids, logits_to_keep=len(continuation), use_cache=False).logits
    return logits[0].float()


def token_losses(model: Any, prompt: list[int], continuation: list[int]) -> Tensor:
    """The negative log-likelihood of each token of the continuation."""
    targets = torch.tensor(continuation, device=model.device)
    return cross_entropy(continuation_logits(model, prompt, continuation), targets, reduction="none")
