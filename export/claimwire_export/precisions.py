"""Puts a model into a precision, by replacing its matrices and tables."""

from torch import nn

from claimwire_export.halving import HalfProjections, HalfTable
from claimwire_export.layers import Projections, Table
from claimwire_export.quantisation import Int8Projections, Int8Table


def in_precision(model: nn.Module, precision: str) -> nn.Module:
    """In place."""
    for name, child in model.named_children() if precision != "fp32" else ():
        if isinstance(child, Table):
            setattr(model, name, Int8Table(child) if precision == "int8" else HalfTable(child))
        elif not isinstance(child, Projections):
            in_precision(child, precision)
        elif precision == "int8":
            setattr(model, name, Int8Projections(child))
        elif not child.overflows_in_half:
            setattr(model, name, HalfProjections(child))
    return model
