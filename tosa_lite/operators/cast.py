"""TOSA's `cast` rounds a float to the nearest integer, and ONNX's does not."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_lite.dialects import onnx
from tosa_lite.ir.domains import Finite
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.shape_rules import check_integer
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.lowering import maths
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, element, need
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.arithmetic import convert
from tosa_lite.numerics.elements import BF16, F16, F32, F64, I32, Element
from tosa_lite.operators.base import StaticOp, check_floats
from tosa_lite.rewriting import Rewrite


def element_named(code: int) -> Element:
    need(code in onnx.ELEMENTS, f"{code} is not the number of an element type")
    return onnx.ELEMENTS[code]


class TruncatingCast(StaticOp):
    """Floats as integers, rounded towards zero.

    What ONNX leaves open is as on x86: they go by way of i32, and NaN is its lowest value.
    """

    name = "tosa_lite.truncating_cast"
    EFFECT = Effect.EXACT
    IS_ELEMENTWISE = True
    IS_STEPWISE = True
    input = Operand()
    output = Result()

    def infer(self, x: Tensor) -> Tensor:
        check_floats(x)
        result = Tensor(x.shape, self.result_element())
        check_integer("its results", result)
        return result

    def domain(self, index: int, shapes: Sequence[Shape]) -> Finite:
        target = self.result_type.element
        return Finite(max(target.lowest, I32.lowest) - 1, min(target.highest, I32.highest) + 1)

    def evaluate(self, x: Array) -> Array:
        target = self.result_type.element
        whole = np.trunc(np.nan_to_num(x.astype(float), nan=I32.lowest))
        return convert(convert(whole, target if target.bits >= 32 else I32), target)


def cast_to(b: TensorBuilder, x: Value, target: Element) -> Value:
    """ONNX's cast."""
    source = element(x)
    if source == target:
        return x
    # Casts to the 8-bit floats saturate in ways of their own.
    is_usual = target in (F16, BF16, F32, F64) or not target.is_float
    need(is_usual and "opaque" not in (source.kind, target.kind), f"TOSA has no cast to {target}")
    if source.is_float and target.is_integer:
        return b.op(TruncatingCast, x, element=target)
    return b.cast(x, target)


@converts("Cast", opset=28, takes_empty=True)
def cast(b: NodeBuilder, x: Value, *, to: int, saturate: int = 1, round_mode: str = "up") -> Value:
    return cast_to(b, x, element_named(to))


@converts("CastLike", opset=25, takes_empty=True)
def cast_like(
    b: NodeBuilder, x: Value, model: Value, *, saturate: int = 1, round_mode: str = "up"
) -> Value:
    return cast_to(b, x, element(model))


@lowering()
def lower_truncating_cast(op: TruncatingCast, b: TensorBuilder, x: Value) -> Rewrite:
    """truncating_cast(x) = cast(x < 0 ? ceil(x) : floor(x))"""
    x = b.clamp(b.at_least_float32(x), I32.lowest, I32.highest, "IGNORE")
    return b.cast(b.cast(maths.truncate(b, x), I32), element(op.output))


@spelling
def spell_truncating_cast(op: TruncatingCast, b: SpellingBuilder, x: Value) -> Rewrite:
    return b.float_node("Cast", x, to=onnx.element_code(element(op.output)))
