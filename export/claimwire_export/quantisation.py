"""int8 for every model: rotated activations with a scale per token, weights with one per column.

A few channels of a transformer's activations are far larger than the rest, and would use up all
256 levels. Rotating each block of channels by a Hadamard matrix spreads them out. The weights are
rotated back at export, so the product is the same, and no calibration data is needed.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from claimwire_export.layers import Projections, Table

ROTATION_BLOCK = 32
_ZERO_POINT = 128
_LEVELS = 127


def _round(weights: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    scales = weights.abs().amax(axis, keepdim=True).clamp_min(1e-12) / _LEVELS
    return (weights / scales).round_().to(torch.int8), scales


@cache
def _rotation(size: int) -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    # Random signs, so that an offset common to the block does not gather in one channel.
    signs = torch.randint(2, (size, 1), generator=torch.Generator().manual_seed(0)) * 2 - 1
    return signs * matrix / math.sqrt(size)


class Int8Projections(Projections):
    rotation: Tensor

    def __init__(self, source: Projections) -> None:
        super().__init__()
        self.biases, self.scales = source.biases, nn.ParameterList()
        self.width = len(source.weights[0])
        self.block = math.gcd(self.width, ROTATION_BLOCK)
        self.register_buffer("rotation", _rotation(self.block))
        for weight in source.weights:  # [in, out]
            rotated = (self.rotation.T @ weight.detach().unflatten(0, (-1, self.block))).flatten(0, 1)
            levels, scales = _round(rotated, 0)
            self.weights.append(nn.Parameter(levels, requires_grad=False))
            self.scales.append(scales.flatten() / _LEVELS)

    def products(self, hidden: Tensor) -> Sequence[Tensor]:
        rotated = (hidden.reshape(-1, self.block) @ self.rotation).reshape(-1, self.width)
        # One scale per token: a scale shared by the batch would make a result depend on its neighbours.
        peak = rotated.abs().amax(1, keepdim=True)  # [tokens, 1]
        # A token of zeros gives arbitrary levels, which its peak of 0 cancels.
        levels = _Quantise.apply(rotated / peak)  # type: ignore[no-untyped-call]
        return [
            _IntegerProduct.apply(levels, weight, peak, scales)  # type: ignore[no-untyped-call]
            for weight, scales in zip(self.weights, self.scales, strict=True)
        ]


class Int8Table(nn.Module):
    levels: Tensor
    scales: Tensor

    def __init__(self, source: Table) -> None:
        super().__init__()
        levels, scales = _round(source.rows.detach(), 1)
        self.register_buffer("levels", levels)
        self.register_buffer("scales", scales)

    def forward(self, ids: Tensor) -> Tensor:
        return torch.embedding(self.levels, ids).float() * torch.embedding(self.scales, ids)


class _Quantise(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, unit: Tensor) -> Tensor:
        return ((unit * _LEVELS).round() + _ZERO_POINT).to(torch.uint8)

    @staticmethod
    def symbolic(graph: Any, unit: Any) -> Any:
        return graph.op(
            "QuantizeLinear", unit, graph.op("Constant", value_t=torch.tensor(1 / _LEVELS)), _zero_point(graph)
        )


def _zero_point(graph: Any) -> Any:
    return graph.op("Constant", value_t=torch.tensor(_ZERO_POINT, dtype=torch.uint8))


class _IntegerProduct(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, levels: Tensor, weight: Tensor, scale: Tensor, scales: Tensor) -> Tensor:
        return (levels.float() - _ZERO_POINT) @ weight.float() * scale * scales

    @staticmethod
    def symbolic(graph: Any, levels: Any, weight: Any, scale: Any, scales: Any) -> Any:
        product = graph.op("com.microsoft::MatMulIntegerToFloat", levels, weight, scale, scales, _zero_point(graph))
        return product.setType(scale.type().with_sizes([None, weight.type().sizes()[1]]))
