"""Division of floats, which TOSA lacks."""

from __future__ import annotations

from tosa_lite.dialects import tosa
from tosa_lite.ir.domains import NonZero
from tosa_lite.ir.op import splat_of
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering import maths
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, element, need_float
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import widened
from tosa_lite.operators.base import Pairwise, check_floats
from tosa_lite.operators.integer_binary import wrapping
from tosa_lite.rewriting import Rewrite


class Divide(Pairwise):
    """x / y"""

    name = "tosa_lite.divide"
    DOMAINS = (None, NonZero())

    def infer(self, x: Tensor, y: Tensor) -> Tensor:
        check_floats(x, y)
        return super().infer(x, y)

    def evaluate(self, x: Array, y: Array) -> Array:
        return widened(x) / widened(y)


@converts("Div", opset=14)
def divide(b: NodeBuilder, x: Value, y: Value) -> Value:
    return b.op(Divide, x, y) if element(x).is_float else wrapping(b, tosa.IntDiv, x, y)


@converts("Reciprocal", opset=13, takes_empty=True)
def reciprocal(b: NodeBuilder, x: Value) -> Value:
    need_float(x)
    return b.op(Divide, b.like(1, x), x)


@lowering()
def lower_reciprocal(op: Divide, b: TensorBuilder, x: Value, y: Value) -> Rewrite:
    """1 / y = reciprocal(y), unless it is about to be rounded or compared"""
    if splat_of(x) != 1 or maths.must_be_exact(b):
        return None
    return maths.divide(b, x, y)


@lowering(in_float32=True)
def lower_divide(op: Divide, b: TensorBuilder, x: Value, y: Value) -> Rewrite:
    """x / y = x * reciprocal(y), made exact if it is about to be rounded or compared"""
    return maths.quotient(b, x, y)


@spelling
def spell_divide(op: Divide, b: SpellingBuilder, x: Value, y: Value) -> Rewrite:
    return b.float_node("Div", x, y)
