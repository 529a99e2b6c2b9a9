"""HardSigmoid, and HardSwish, which gates its input with one."""

from __future__ import annotations

from tosa_lite.ir.fields import Float
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, need_float
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.operators.base import Pointwise
from tosa_lite.rewriting import Rewrite

SWISH_SLOPE, SWISH_OFFSET = 1 / 6, 0.5


class HardSigmoid(Pointwise):
    """clamp(alpha * x + beta, 0, 1)"""

    name = "tosa_lite.hard_sigmoid"
    alpha = Float(0.2)
    beta = Float(0.5)

    def function(self, x: Array) -> Array:
        return np.clip(x * self.alpha + self.beta, 0, 1)


class HardSwish(Pointwise):
    """x * clamp(x / 6 + 1 / 2, 0, 1)"""

    name = "tosa_lite.hard_swish"

    def function(self, x: Array) -> Array:
        return x * np.clip(x * SWISH_SLOPE + SWISH_OFFSET, 0, 1)


@converts("HardSigmoid", opset=22)
def hard_sigmoid(b: NodeBuilder, x: Value, *, alpha: float = 0.2, beta: float = 0.5) -> Value:
    need_float(x)
    return b.op(HardSigmoid, x, alpha=alpha, beta=beta)


@converts("HardSwish", opset=22)
def hard_swish(b: NodeBuilder, x: Value) -> Value:
    need_float(x)
    return b.op(HardSwish, x)


@lowering(in_float32=True)
def lower_hard_sigmoid(op: HardSigmoid, b: TensorBuilder, x: Value) -> Rewrite:
    """hard_sigmoid(x) = clamp(alpha * x + beta, 0, 1)"""
    return _gate(b, x, op.alpha, op.beta)


@lowering(in_float32=True)
def lower_hard_swish(op: HardSwish, b: TensorBuilder, x: Value) -> Rewrite:
    """hard_swish(x) = x * clamp(x / 6 + 1 / 2, 0, 1)"""
    return b.mul(x, _gate(b, x, SWISH_SLOPE, SWISH_OFFSET))


def _gate(b: TensorBuilder, x: Value, slope: float, offset: float) -> Value:
    return b.clamp(b.add(b.scaled(x, slope), offset), 0, 1)
