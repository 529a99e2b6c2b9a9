"""HardSigmoid, and HardSwish, which gates its input with one."""

from __future__ import annotations

from itertools import permutations

from tosa_lite.dialects import tosa
from tosa_lite.ir.fields import Float
from tosa_lite.ir.op import producer
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, element, need_float
from tosa_lite.lowering.rules import lowering, recognizer
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.operators.base import Pointwise
from tosa_lite.operators.divide import Divide
from tosa_lite.operators.formulas import added_to, is_about, private_producer, product_of
from tosa_lite.rewriting import Builder, Rewrite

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


@recognizer
def recognize_hard_swish(op: tosa.Mul | Divide, b: Builder) -> Rewrite:
    """clamp(x + 3, 0, 6) / 6 = hard_sigmoid(x), and x times that = hard_swish(x)"""
    coefficient, factors = product_of(op.output)
    if len(factors) not in (1, 2):
        return None
    for gate, *others in permutations(factors):
        x = _gated_by(gate, coefficient)
        if x is None or type_of(x) != op.result_type or not type_of(x).is_static:
            continue
        if others == [x]:
            return b.op(HardSwish, x)
        if not others and producer(gate, HardSigmoid) is None:
            return b.op(HardSigmoid, x, alpha=SWISH_SLOPE, beta=SWISH_OFFSET)
    return None


def _gated_by(gate: Value, coefficient: float) -> Value | None:
    """x, if `coefficient * gate` is clamp(x / 6 + 1 / 2, 0, 1)."""
    if (whole := private_producer(gate, HardSigmoid)) is not None:
        has_slope = is_about(whole.alpha, SWISH_SLOPE, gate) and whole.beta == SWISH_OFFSET
        return whole.input if has_slope and coefficient == 1 else None
    clamp = private_producer(gate, tosa.Clamp) if element(gate).is_float else None
    if clamp is None or (clamp.min_val, clamp.max_val, clamp.nan_mode) != (0, 6, "PROPAGATE"):
        return None
    x, shift = added_to(clamp.input) or (None, None)
    return x if shift == 3 and is_about(coefficient, SWISH_SLOPE, gate) else None


@spelling
def spell_hard_sigmoid(op: HardSigmoid, b: SpellingBuilder, x: Value) -> Rewrite:
    return b.float_node("HardSigmoid", x, alpha=op.alpha, beta=op.beta)


@spelling
def spell_hard_swish(op: HardSwish, b: SpellingBuilder, x: Value) -> Rewrite:
    return b.float_node("HardSwish", x, since=14)


@spelling
def spell_hard_swish_gate(op: HardSwish, b: SpellingBuilder, x: Value) -> Rewrite:
    return b.mul(x, b.float_node("HardSigmoid", x, alpha=SWISH_SLOPE, beta=SWISH_OFFSET))
