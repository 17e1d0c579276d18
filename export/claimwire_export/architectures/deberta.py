"""DeBERTa-v3's encoder: BERT's layer, with disentangled positions as an attention bias."""

from typing import Any

import torch
from torch import Tensor
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from claimwire_export.architectures.bert import Layer, Stack
from claimwire_server.errors import SetupError


class _Layer(Layer):
    position_keys: Tensor
    position_queries: Tensor
    rows: Tensor

    def __init__(self, source: Any, config: Any, positions: Tensor, rows: Tensor) -> None:
        attend = source.attention.self
        scale = (3 * attend.attention_head_size) ** -0.5
        super().__init__(source, config, (attend.query_proj, attend.key_proj, attend.value_proj), scale)
        self.head_width, self.max_tokens = attend.attention_head_size, len(rows) // 2
        # The positions' projections do not depend on the input. [heads, buckets, head width]
        for name, projected in (
            ("keys", attend.key_proj(positions)),
            ("queries", attend.query_proj(positions) * scale),
        ):
            self.register_buffer(
                f"position_{name}", projected.unflatten(1, (self.heads, -1)).transpose(0, 1).contiguous()
            )
        self.register_buffer("rows", rows)

    def bias(self, query: Tensor, key: Tensor, padding: Tensor) -> Tensor:
        length = query.shape[1]
        # Only the distances that occur are scored: from -length to length, query minus key.
        rows = self.rows[self.max_tokens - length : self.max_tokens + length + 1]
        to_position = self._by_offset(query, self.position_keys, rows.flip(0))
        from_position = self._by_offset(key, self.position_queries, rows)
        return to_position + from_position.transpose(2, 3) + padding

    def _by_offset(self, content: Tensor, table: Tensor, rows: Tensor) -> Tensor:
        """[batch, heads, i, j]: token i's product with the table's row `rows[length + j - i]`."""
        length = content.shape[1]
        by_head = content.reshape(-1, length, self.heads, self.head_width).transpose(1, 2)
        scores = by_head @ table.index_select(1, rows).transpose(1, 2)  # [batch, heads, length, 2 * length + 1]
        # Reading the rows back one element shorter shifts each by its own number: no gather is needed.
        flat = scores.reshape(-1, self.heads, length * (2 * length + 1))[:, :, length:]
        return flat.reshape(-1, self.heads, length, 2 * length)[..., :length]


@torch.no_grad()
def deberta_encoder(source: Any, max_tokens: int, first_only: bool) -> Stack:
    config, encoder = source.config, source.encoder
    usual = config.relative_attention and config.share_att_key and set(config.pos_att_type) == {"c2p", "p2c"}
    if not usual or encoder.conv is not None or source.embeddings.embed_proj is not None:
        raise SetupError("of the DeBERTa models, only those with the attention of DeBERTa-v3 can be exported")
    span = encoder.layer[0].attention.self.pos_ebd_size
    distances = torch.arange(-max_tokens, max_tokens + 1)
    if encoder.position_buckets > 0:
        distances = make_log_bucket_position(distances, encoder.position_buckets, encoder.max_relative_positions).long()
    rows = (distances + span).clamp(0, 2 * span - 1)
    positions = encoder.get_rel_embedding()[: 2 * span]
    return Stack(source.embeddings, [_Layer(layer, config, positions, rows) for layer in encoder.layer], first_only)
