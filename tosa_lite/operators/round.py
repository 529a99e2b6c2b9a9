"""Rounding to the nearest whole number."""

from __future__ import annotations

from tosa_lite.dialects import tosa
from tosa_lite.ir.effects import Effect
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, need_float
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import F32, I32
from tosa_lite.operators.base import Pointwise
from tosa_lite.rewriting import Rewrite

ALL_WHOLE_FROM = 2.0**23  # in f32


class Round(Pointwise):
    """The nearest whole number. A half goes to the even one."""

    name = "tosa_lite.round"
    EFFECT = Effect.EXACT
    IS_STEPWISE = True

    def function(self, x: Array) -> Array:
        return np.rint(x)


@converts("Round", opset=22)
def round_to_even(b: NodeBuilder, x: Value) -> Value:
    need_float(x)
    return b.op(Round, x)


@lowering(in_float32=True)
def lower_round(op: Round, b: TensorBuilder, x: Value) -> Rewrite:
    """round(x) = ceil(x) where a cast to i32 rounds up, else floor(x)"""
    nearest = b.cast(b.cast(b.clamp(x, -ALL_WHOLE_FROM, ALL_WHOLE_FROM, "IGNORE"), I32), F32)
    return b.select(b.greater(nearest, x), b.op(tosa.Ceil, x), b.op(tosa.Floor, x))


@spelling
def spell_round(op: Round, b: SpellingBuilder, x: Value) -> Rewrite:
    return b.float_node("Round", x, since=11)
