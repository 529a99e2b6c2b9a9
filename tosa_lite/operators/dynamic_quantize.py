"""DynamicQuantizeLinear, which finds its scale and zero point from the values that it is given."""

from __future__ import annotations

from math import inf

from tosa_lite.dialects import onnx, tosa
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Finite
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.lowering import exact, maths
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, rank
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import F32, I32, U8
from tosa_lite.operators.base import StaticOp
from tosa_lite.operators.round import Round
from tosa_lite.rewriting import Rewrite

_STEPS = 255


class DynamicQuantize(StaticOp):
    """x as ui8, with the scale and zero point by which 255 steps span its values and 0.

    All is computed in f32, and ties go to even. The scale of nothing but zeros is 1.
    """

    name = "tosa_lite.dynamic_quantize"
    DOMAINS = (Finite(),)
    EFFECT = Effect.ROUNDS
    input = Operand()
    output = Result()
    scale = Result()
    zero_point = Result()

    def infer(self, x: Tensor) -> list[Tensor]:
        if x.element is not F32:
            raise Invalid(f"takes f32, not {x.element}")
        return [Tensor(x.shape, U8), Tensor((), F32), Tensor((), U8)]

    def evaluate(self, x: Array) -> list[Array]:
        low, high = x.min(initial=0), x.max(initial=0)
        scale = np.float32(1) if low == high else (high - low) / np.float32(_STEPS)
        zero_point = np.rint(np.fmin(np.fmax(-low / scale, 0), _STEPS))
        stored = np.fmin(np.fmax(np.rint(x / scale) + zero_point, 0), _STEPS)
        return [np.asarray(each) for each in (stored, scale, zero_point)]


@converts("DynamicQuantizeLinear", opset=11)
def dynamic_quantize(b: NodeBuilder, x: Value) -> list[Value]:
    return list(b.build(DynamicQuantize, x).results)


def _extremes(b: TensorBuilder, x: Value) -> tuple[Value, Value]:
    """Of its values and 0."""
    low = b.clamp(b.reduce(tosa.ReduceMin, x, *range(rank(x))), -inf, 0)
    return low, b.clamp(b.reduce(tosa.ReduceMax, x, *range(rank(x))), 0, inf)


@spelling
def spell_by_division(op: DynamicQuantize, b: SpellingBuilder, x: Value) -> Rewrite:
    """ONNX's Div is exact, so no quotient needs refining."""

    def node(op_type: str, first: Value, *others: Value) -> Value:
        return b.node(op_type, first, *others, result=type_of(first))

    b.need_opset(11)
    low, high = _extremes(b, b.reshape(x, (-1,)))
    span = b.sub(high, low)
    scale = b.select(b.equal(span, 0), 1, node("Div", span, b.like(_STEPS, span)))
    offset = b.clamp(b.op(Round, node("Div", b.negate(low), scale)), 0, _STEPS)
    scale, offset = b.reshape(scale, ()), b.reshape(offset, ())
    steps = node("Add", b.op(Round, node("Div", x, scale)), offset)
    stored, zero_point = (
        b.node("Cast", y, result=type_of(y)._replace(element=U8), to=onnx.element_code(U8))
        for y in (b.clamp(steps, 0, _STEPS), offset)
    )
    return [stored, scale, zero_point]


@lowering()
def lower_dynamic_quantize(op: DynamicQuantize, b: TensorBuilder, x: Value) -> Rewrite:
    """dynamic_quantize(x) = x quantized with the scale (max(x, 0) - min(x, 0)) / 255"""
    low, high = _extremes(b, x)
    span, steps = b.sub(high, low), b.like(_STEPS, x)
    scale = exact.quotient(b, span, steps, maths.divide(b, span, steps))
    scale = b.select(b.equal(span, 0), 1, scale)
    factor = exact.moderating_factor(b, scale)
    moderate_scale = b.mul(scale, factor)

    def in_steps(x: Value) -> Value:
        x = b.mul(x, factor)
        return maths.refined_quotient(b, x, moderate_scale, maths.divide(b, x, moderate_scale))

    offset = b.cast(b.clamp(in_steps(b.negate(low)), 0, _STEPS, "IGNORE"), I32)
    lowest = b.negate(b.cast(offset, F32))
    kept = b.binary(tosa.Maximum, in_steps(x), lowest, nan_mode="IGNORE")
    kept = b.minimum(kept, b.add(lowest, _STEPS))
    stored, zero_point = b.cast(b.add(b.cast(kept, I32), offset), U8), b.cast(offset, U8)
    return [stored, b.reshape(scale, ()), b.reshape(zero_point, ())]
