"""The square root, of which TOSA has only the reciprocal."""

from __future__ import annotations

from tosa_lite.ir.domains import Positive
from tosa_lite.lowering import maths
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, need_float
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.operators.base import Pointwise
from tosa_lite.rewriting import Rewrite


class SquareRoot(Pointwise):
    """sqrt(x)"""

    name = "tosa_lite.sqrt"
    DOMAINS = (Positive(),)

    def function(self, x: Array) -> Array:
        return np.sqrt(x)


@converts("Sqrt", opset=13)
def square_root(b: NodeBuilder, x: Value) -> Value:
    need_float(x)
    return b.op(SquareRoot, x)


@lowering(in_float32=True)
def lower_square_root(op: SquareRoot, b: TensorBuilder, x: Value) -> Rewrite:
    """sqrt(x) = reciprocal(rsqrt(x)), made exact if it is about to be rounded or compared"""
    return maths.sqrt(b, x)


@spelling
def spell_square_root(op: SquareRoot, b: SpellingBuilder, x: Value) -> Rewrite:
    return b.float_node("Sqrt", x)
