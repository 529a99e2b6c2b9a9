"""Powers, with the signs and limits of C's `pow`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import inf, nan

from tosa_lite.dialects import tosa
from tosa_lite.ir.domains import Domain, base_domain
from tosa_lite.ir.op import splat_of
from tosa_lite.ir.shape_rules import broadcast_shapes
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.lowering import maths
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.exact_power import positive_power
from tosa_lite.lowering.operands import Value, dims, element, need
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import F32
from tosa_lite.operators.base import Pairwise
from tosa_lite.rewriting import Rewrite

_MAX_MULTIPLIED_POWER = 64
_EXACT_EXPONENTS = -1, 0, 0.5, 1, 2, 3  # ONNX Runtime, too, takes a cube as two products


class Power(Pairwise):
    """x ** y, in the type of x. The exponent may have another type."""

    name = "tosa_lite.power"

    def infer(self, x: Tensor, y: Tensor) -> Tensor:
        return Tensor(broadcast_shapes(x.dims, y.dims), x.element)

    def domain(self, index: int, shapes: Sequence[Shape]) -> Domain | None:
        return None if index else base_domain(splat_of(self.input2))

    def evaluate(self, x: Array, y: Array) -> Array:
        is_exact = x.dtype.kind in "iu" and y.dtype.kind in "iu" and (y >= 0).all()
        return x ** y.astype(x.dtype) if is_exact else x.astype(float) ** y.astype(float)


@converts("Pow", opset=15)
def power(b: NodeBuilder, x: Value, y: Value) -> Value:
    return b.op(Power, x, y)


@lowering(in_float32=True)
def lower_power(op: Power, b: TensorBuilder, x: Value, y: Value) -> Rewrite:
    """x ** y = products for a small whole exponent, and else pow(|x|, y) with its sign"""
    exponent, shape = splat_of(y), broadcast_shapes(dims(x), dims(y))
    is_whole = exponent is not None and abs(exponent) <= _MAX_MULTIPLIED_POWER and exponent % 1 == 0
    if not element(x).is_float:
        need(is_whole and exponent >= 0, "an integer's exponent must be constant, from 0 to 64")
    elif element(x) is F32 and exponent not in _EXACT_EXPONENTS and maths.must_be_exact(b):
        return _any_power(b, x, b.cast(y, F32), positive_power)
    if is_whole:
        base = x if exponent >= 0 else maths.quotient(b, b.like(1, x), x)
        return b.expand(b.whole_power(base, abs(int(exponent))), shape)
    if exponent in (0.5, -0.5):  # pow, unlike sqrt, takes -inf as +inf
        base = b.select(b.equal(x, -inf), inf, x)
        return b.expand(maths.sqrt(b, base) if exponent > 0 else b.op(tosa.Rsqrt, base), shape)
    return _any_power(b, x, b.cast(y, element(x)), _estimated_power)


def _estimated_power(b: TensorBuilder, x: Value, y: Value) -> Value:
    return b.binary(tosa.Pow, x, y)


def _any_power(
    b: TensorBuilder,
    x: Value,
    y: Value,
    usual_power: Callable[[TensorBuilder, Value, Value], Value],
) -> Value:
    """`usual_power` takes only finite operands and a positive base; exp and log take the rest."""
    size = b.abs(x)
    has_finite_x, has_finite_y = b.less(size, inf), maths.is_finite(b, y)
    has_usual_x = b.logical_and(has_finite_x, b.greater(size, 0))
    usual = usual_power(b, b.select(has_usual_x, size, 1), b.select(has_finite_y, y, 1))
    limit = b.op(tosa.Exp, b.mul(y, b.op(tosa.Log, size)))
    result = b.select(has_usual_x, b.select(has_finite_y, usual, limit), limit)

    half, is_whole = b.mul(y, 0.5), b.equal(b.op(tosa.Floor, y), y)
    is_odd = b.logical_and(is_whole, b.less(b.op(tosa.Floor, half), half))
    is_negative = b.less(b.add(x, b.op(tosa.Reciprocal, x)), 0)  # -0 too
    result = b.select(is_odd, b.select(is_negative, b.negate(result), result), result)
    has_no_root = b.logical_and(b.less(x, 0), has_finite_x)
    result = b.select(is_whole, result, b.select(has_no_root, nan, result))

    is_one = b.select(is_whole, b.equal(size, 1), b.equal(x, 1))
    result = b.select(has_finite_y, result, b.select(is_one, 1, result))
    return b.select(b.equal(y, 0), 1, result)


@spelling
def spell_power(op: Power, b: SpellingBuilder, x: Value, y: Value) -> Rewrite:
    return b.float_node("Pow", x, y)
