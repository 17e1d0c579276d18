"""Exports the encoder roles: an architecture under the head that the role reads."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn


from claimwire_export.architectures.bert import bert_encoder
from claimwire_export.architectures.deberta import deberta_encoder
from claimwire_export.architectures.t5 import T5Encoder
from claimwire_export.layers import activation
from claimwire_server.corpus.inputs import MAX_PASSAGE_TOKENS
from claimwire_server.errors import SetupError
from claimwire_server.extraction.inputs import WINDOW_TOKENS
from claimwire_server.verification.inputs import MAX_PAIR_TOKENS

from claimwire_training.encoders import mean_pool, stance_order
from claimwire_training.torch_model import TorchModel
from claimwire_export.checking import CLAIM, Exported, sample_texts
from claimwire_export.quantisation import quantise
from claimwire_export.tracing import trace
from claimwire_server.runtime import probe
from claimwire_server.runtime.bundle import GRAPH_FILE
from claimwire_server.runtime.encoder import Encoder
from claimwire_server.runtime.padding import pad
from claimwire_server.runtime.session import usable_cores
from claimwire_server.runtime.vocabulary import Tokens


class _Fused(nn.Module):
    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor) -> Tensor:
        return self.read(self.encoder(input_ids, attention_mask, token_type_ids), attention_mask)

    def read(self, hidden: Tensor, mask: Tensor) -> Tensor:
        raise NotImplementedError


class _Spans(_Fused):
    def __init__(self, source: Any) -> None:
        _require(source, "t5")
        super().__init__(T5Encoder(source.transformer.encoder, WINDOW_TOKENS))
        self.heads = source.classifier

    def read(self, hidden: Tensor, mask: Tensor) -> Tensor:
        scores: Tensor = self.heads(hidden).reshape(-1, mask.shape[1], self.heads.out_features)
        return scores


class _Retriever(_Fused):
    def __init__(self, source: Any) -> None:
        _require(source, "bert")
        super().__init__(bert_encoder(source, first_only=False))
        self.width = source.config.hidden_size

    def read(self, hidden: Tensor, mask: Tensor) -> Tensor:
        return mean_pool(hidden.reshape(-1, mask.shape[1], self.width), mask)


class _Stances(_Fused):
    def __init__(self, source: Any) -> None:
        if _require(source, "deberta-v2", "bert") == "bert":
            super().__init__(bert_encoder(source.bert, first_only=True))
            pool = source.bert.pooler.dense, nn.Tanh()
        else:
            super().__init__(deberta_encoder(source.deberta, MAX_PAIR_TOKENS, first_only=True))
            pool = source.pooler.dense, activation(source.config.pooler_hidden_act)
        self.head = nn.Sequential(*pool, source.classifier)
        self.order = stance_order(source)

    def read(self, hidden: Tensor, mask: Tensor) -> Tensor:
        logits: Tensor = self.head(hidden).index_select(1, torch.tensor(self.order))
        return logits


def _require(source: Any, *architectures: str) -> str:
    found: str = source.config.model_type
    if found not in architectures:
        raise SetupError(f"the checkpoint is a {found} model, but this role needs {' or '.join(architectures)}")
    return found


_ROLES: dict[str, tuple[type[_Fused], int]] = {
    "spans": (_Spans, WINDOW_TOKENS),
    "retriever": (_Retriever, MAX_PASSAGE_TOKENS),
    "nli": (_Stances, MAX_PAIR_TOKENS),
}


def export_encoder(model: str, checkpoint: str, weight_bits: int | None, folder: Path) -> Exported:
    reference = TorchModel(model, checkpoint)
    fuse, max_tokens = _ROLES[model]
    fused = fuse(reference.module)
    if weight_bits:
        quantise(fused, weight_bits)
    example = {name: torch.from_numpy(tensor) for name, tensor in pad([Tokens([5] * 13), Tokens([6] * 4)]).items()}
    outputs = {"output": {0: "batch", 1: "tokens"} if fuse is _Spans else {0: "batch"}}
    trace(fused, example, dict.fromkeys(example, {0: "batch", 1: "tokens"}), outputs, folder / GRAPH_FILE)

    claim = CLAIM if fuse is _Stances else None
    inputs = [reference.vocabulary.frame(text, max_tokens, claim)[0] for text in sample_texts()]
    encoder = Encoder(folder, usable_cores())
    found = [*encoder.run(inputs[:3]), *(encoder.run([tokens])[0] for tokens in inputs[3:])]
    expected = [reference.outputs([tokens])[0] for tokens in inputs]
    probe.record(folder, inputs[1], lambda tokens: encoder.run([tokens])[0])
    errors = [probe.relative_error(ours[: len(theirs)], theirs) for ours, theirs in zip(found, expected, strict=True)]
    return Exported(reference.source, max_tokens, float(np.max(errors)))
