"""LeakyRelu, and PRelu, whose slopes are a tensor."""

from __future__ import annotations

from tosa_lite.ir.fields import Float
from tosa_lite.ir.op import splat_of
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, need_float
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.operators.base import Pairwise, Pointwise, check_broadcasts_to
from tosa_lite.rewriting import Rewrite


class LeakyRelu(Pointwise):
    """x < 0 ? alpha * x : x"""

    name = "tosa_lite.leaky_relu"
    alpha = Float(0.01)

    def function(self, x: Array) -> Array:
        return np.where(x < 0, x * np.float32(self.alpha), x)


class Prelu(Pairwise):
    """x < 0 ? slope * x : x, where the second operand is the slope."""

    name = "tosa_lite.prelu"

    def infer(self, x: Tensor, slope: Tensor) -> Tensor:
        check_broadcasts_to("slope", slope, x.dims)
        return super().infer(x, slope)

    def evaluate(self, x: Array, slope: Array) -> Array:
        return np.where(x < 0, x * slope, x)


@converts("LeakyRelu", opset=16)
def leaky_relu(b: NodeBuilder, x: Value, *, alpha: float = 0.01) -> Value:
    need_float(x)
    return b.op(LeakyRelu, x, alpha=alpha)


@converts("PRelu", opset=16)
def prelu(b: NodeBuilder, x: Value, slope: Value) -> Value:
    return b.op(Prelu, x, slope)


@lowering()
def lower_leaky_relu(op: LeakyRelu, b: TensorBuilder, x: Value) -> Rewrite:
    """leaky_relu(x) = max(x, alpha * x) for a slope in (0, 1], and else a select"""
    slope = b.like(op.alpha, x)
    return b.maximum(x, b.mul(x, slope)) if 0 < splat_of(slope) <= 1 else _sloped(b, x, slope)


@lowering()
def lower_prelu(op: Prelu, b: TensorBuilder, x: Value, slope: Value) -> Rewrite:
    """prelu(x, slope) = select(x < 0, slope * x, x)"""
    return _sloped(b, x, slope)


def _sloped(b: TensorBuilder, x: Value, slope: Value) -> Value:
    return b.select(b.less(x, 0), b.mul(x, slope), x)


@spelling
def spell_leaky_relu(op: LeakyRelu, b: SpellingBuilder, x: Value) -> Rewrite:
    return b.float_node("LeakyRelu", x, alpha=op.alpha)


@spelling
def spell_prelu(op: Prelu, b: SpellingBuilder, x: Value, slope: Value) -> Rewrite:
    return b.float_node("PRelu", x, slope)
