"""Softplus."""

from __future__ import annotations

from math import inf

from tosa_lite.dialects import tosa
from tosa_lite.lowering import maths
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, need_float
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.operators.base import Pointwise
from tosa_lite.rewriting import Rewrite


class Softplus(Pointwise):
    """log(1 + exp(x))"""

    name = "tosa_lite.softplus"

    def function(self, x: Array) -> Array:
        return np.logaddexp(x, 0)


@converts("Softplus", opset=22)
def softplus(b: NodeBuilder, x: Value) -> Value:
    need_float(x)
    return b.op(Softplus, x)


@lowering(in_float32=True)
def lower_softplus(op: Softplus, b: TensorBuilder, x: Value) -> Rewrite:
    """softplus(x) = max(x, 0) + log(1 + exp(-|x|)), which cannot overflow"""
    return b.add(b.clamp(x, 0, inf), maths.log1p(b, b.op(tosa.Exp, b.negate(b.abs(x)))))


@spelling
def spell_softplus(op: Softplus, b: SpellingBuilder, x: Value) -> Rewrite:
    return b.float_node("Softplus", x)
