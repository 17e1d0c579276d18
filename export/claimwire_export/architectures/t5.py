"""T5's encoder."""

from typing import Any

import torch
from torch import Tensor, nn

from claimwire_export.layers import Projections, Table, activation
from claimwire_export.operators import RmsNorm, attention, padding_bias


class FeedForward(nn.Module):
    def __init__(self, source: Any, config: Any) -> None:
        super().__init__()
        dense = source.DenseReluDense
        self.norm = RmsNorm(source.layer_norm.weight, config.layer_norm_epsilon)
        self.up = Projections.of(*((dense.wi_0, dense.wi_1) if config.is_gated_act else (dense.wi,)))
        self.activation = activation(config.dense_act_fn)
        self.down = Projections.of(dense.wo)

    def forward(self, hidden: Tensor) -> Tensor:
        inner, *gate = self.up(self.norm(hidden))
        inner = self.activation(inner) * gate[0] if gate else self.activation(inner)
        added: Tensor = hidden + self.down(inner)[0]
        return added


class _EncoderLayer(nn.Module):
    def __init__(self, source: Any, config: Any) -> None:
        super().__init__()
        attend = source.layer[0].SelfAttention
        self.heads, self.inner = config.num_heads, attend.inner_dim
        self.norm = RmsNorm(source.layer[0].layer_norm.weight, config.layer_norm_epsilon)
        self.qkv = Projections.of(attend.q, attend.k, attend.v)
        self.out = Projections.of(attend.o)
        self.feed_forward = FeedForward(source.layer[-1], config)

    def forward(self, hidden: Tensor, bias: Tensor, length: int) -> Tensor:
        query, key, value = (part.reshape(-1, length, self.inner) for part in self.qkv(self.norm(hidden)))
        mixed = attention(query, key, value, bias, self.heads).reshape(-1, self.inner)
        result: Tensor = self.feed_forward(hidden + self.out(mixed)[0])
        return result


def bias_by_distance(attend: Any, max_tokens: int) -> Tensor:
    """[heads, 2 * max_tokens - 1]: the bias for a key that stands n after its query, from 1 - max_tokens up."""
    buckets = attend._relative_position_bucket(
        torch.arange(1 - max_tokens, max_tokens),
        bidirectional=not attend.is_decoder,
        num_buckets=attend.relative_attention_num_buckets,
        max_distance=attend.relative_attention_max_distance,
    )
    table: Tensor = attend.relative_attention_bias(buckets).detach().T.contiguous()
    return table


class T5Encoder(nn.Module):
    """[batch, tokens] -> [batch * tokens, width]"""

    position_bias: Tensor

    def __init__(self, source: Any, max_tokens: int) -> None:
        super().__init__()
        config = source.config
        self.width = config.d_model
        self.words = Table(source.embed_tokens.weight)
        positions = torch.arange(max_tokens)
        table = bias_by_distance(source.block[0].layer[0].SelfAttention, max_tokens)
        self.register_buffer("position_bias", table[None, :, positions - positions[:, None] + max_tokens - 1])
        self.layers = nn.ModuleList(_EncoderLayer(block, config) for block in source.block)
        self.norm = RmsNorm(source.final_layer_norm.weight, config.layer_norm_epsilon)

    def forward(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor) -> Tensor:
        length = input_ids.shape[1]
        bias = self.position_bias[:, :, :length, :length] + padding_bias(attention_mask)
        hidden = self.words(input_ids.flatten())
        for layer in self.layers:
            hidden = layer(hidden, bias, length)
        normed: Tensor = self.norm(hidden)
        return normed
