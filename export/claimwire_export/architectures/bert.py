"""BERT's encoder, and the layer that DeBERTa shares with it."""

from typing import Any

import torch
from torch import Tensor, nn

from claimwire_export.layers import Projections, Table, activation
from claimwire_export.operators import attention, padding_bias


class Embeddings(nn.Module):
    """[batch, tokens] -> [batch * tokens, width]"""

    def __init__(self, source: Any) -> None:
        super().__init__()
        self.width = source.word_embeddings.embedding_dim
        self.words = Table(source.word_embeddings.weight)
        self.positions = source.position_embeddings
        self.types = source.token_type_embeddings
        self.norm = source.LayerNorm

    def forward(self, input_ids: Tensor, token_type_ids: Tensor) -> Tensor:
        hidden = self.words(input_ids)
        if self.positions is not None:
            hidden = hidden + self.positions.weight[: input_ids.shape[1]]
        if self.types is not None:
            hidden = hidden + self.types(token_type_ids)
        normed: Tensor = self.norm(hidden.reshape(-1, self.width))
        return normed


class Layer(nn.Module):
    """Attention and a feed-forward network, each followed by its norm."""

    def __init__(self, source: Any, config: Any, qkv: tuple[Any, Any, Any], scale: float) -> None:
        super().__init__()
        query, key, value = qkv
        self.heads, self.width = config.num_attention_heads, config.hidden_size
        self.qkv = Projections(
            (query.weight * scale, query.bias * scale), (key.weight, key.bias), (value.weight, value.bias)
        )
        self.out = Projections.of(source.attention.output.dense)
        self.attention_norm = source.attention.output.LayerNorm
        self.up = Projections.of(source.intermediate.dense)
        self.activation = activation(config.hidden_act)
        self.down = Projections.of(source.output.dense)
        self.norm = source.output.LayerNorm

    def bias(self, query: Tensor, key: Tensor, padding: Tensor) -> Tensor:
        return padding

    def forward(self, hidden: Tensor, padding: Tensor, length: int, first_only: bool) -> Tensor:
        query, key, value = (part.reshape(-1, length, self.width) for part in self.qkv(hidden))
        mixed = attention(query, key, value, self.bias(query, key, padding), self.heads)
        if first_only:
            mixed, hidden = mixed[:, 0], hidden.reshape(-1, length, self.width)[:, 0]
        hidden = self.attention_norm(self.out(mixed.reshape(-1, self.width))[0] + hidden)
        result: Tensor = self.norm(self.down(self.activation(self.up(hidden)[0]))[0] + hidden)
        return result


class Stack(nn.Module):
    """[batch, tokens] -> [batch * tokens, width], or [batch, width] if only the first token is read."""

    def __init__(self, embeddings: Any, layers: list[Layer], first_only: bool) -> None:
        super().__init__()
        self.embeddings = Embeddings(embeddings)
        self.width = self.embeddings.width
        self.layers = nn.ModuleList(layers)
        self.first_only = first_only

    def forward(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor) -> Tensor:
        hidden: Tensor = self.embeddings(input_ids, token_type_ids)
        padding = padding_bias(attention_mask)
        for layer in self.layers:
            hidden = layer(hidden, padding, input_ids.shape[1], self.first_only and layer is self.layers[-1])
        return hidden


@torch.no_grad()
def bert_encoder(source: Any, first_only: bool) -> Stack:
    layers = []
    for layer in source.encoder.layer:
        attend = layer.attention.self
        qkv = attend.query, attend.key, attend.value
        layers.append(Layer(layer, source.config, qkv, attend.attention_head_size**-0.5))
    return Stack(source.embeddings, layers, first_only)
