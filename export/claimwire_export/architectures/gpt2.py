"""GPT-2: as a decoder that steps on a cache, and as a reader of whole inputs."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from claimwire_export.architectures.stepping import CentredHead, Rows
from claimwire_export.layers import Projections, Table, activation
from claimwire_export.operators import MASKED, attention


def _projection(layer: Any, scale: Tensor | float = 1.0) -> Projections:
    return Projections(((layer.weight * scale).T, layer.bias * scale))  # GPT-2 stores [in, out].


class _Layer(nn.Module):
    def __init__(self, source: Any, config: Any) -> None:
        super().__init__()
        scale = torch.ones(3 * config.n_embd)
        scale[: config.n_embd] = source.attn.head_dim**-0.5
        self.attention_norm, self.norm = source.ln_1, source.ln_2
        self.qkv, self.out = _projection(source.attn.c_attn, scale), _projection(source.attn.c_proj)
        self.up, self.down = _projection(source.mlp.c_fc), _projection(source.mlp.c_proj)
        self.activation = activation(config.activation_function)

    def forward(self, hidden: Tensor, attend: Callable[[Tensor], Tensor]) -> Tensor:
        hidden = self.out(attend(self.qkv(self.attention_norm(hidden))[0]))[0] + hidden
        result: Tensor = self.down(self.activation(self.up(self.norm(hidden))[0]))[0] + hidden
        return result


class _Stack(nn.Module):
    def __init__(self, source: Any) -> None:
        super().__init__()
        self.heads, self.width = source.config.n_head, source.config.n_embd
        self.words, self.positions, self.norm = Table(source.wte.weight), source.wpe, source.ln_f
        self.layers = nn.ModuleList(_Layer(layer, source.config) for layer in source.h)

    def run(self, tokens: Tensor, positions: Tensor, attend: Callable[[Tensor], Tensor], wanted: Tensor) -> Tensor:
        """[tokens] -> [wanted, width]"""
        hidden = self.words(tokens) + self.positions(positions)
        for layer in self.layers:
            hidden = layer(hidden, attend)
        normed: Tensor = self.norm(torch.embedding(hidden, wanted))
        return normed


class Gpt2Decoder(_Stack):
    def __init__(self, source: Any, samples: Tensor) -> None:
        super().__init__(source.transformer)
        self.head = CentredHead(source.lm_head.weight, samples)

    def forward(self, tokens: Tensor, positions: Tensor, wanted: Tensor, rows: Rows) -> Tensor:
        logits: Tensor = self.head(
            self.run(tokens, positions, lambda qkv: rows.attend(qkv, self.heads, self.width), wanted)
        )
        return logits


class Gpt2Reader(_Stack):
    """[batch, tokens] -> [batch, width]: the state of each input's last token."""

    def forward(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor) -> Tensor:
        batch, length = input_ids.shape
        positions = torch.arange(length)
        # Padding comes last, so the causal mask already hides it.
        bias = ((positions > positions[:, None]) * MASKED)[None, None]

        def attend(qkv: Tensor) -> Tensor:
            query, key, value = qkv.reshape(-1, length, 3 * self.width).split(self.width, 2)
            return attention(query, key, value, bias, self.heads).reshape(-1, self.width)

        last = torch.arange(batch) * length + attention_mask.sum(1) - 1
        return self.run(input_ids.flatten(), positions.repeat(batch), attend, last)
