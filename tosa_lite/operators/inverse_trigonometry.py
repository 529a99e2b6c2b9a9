"""Atan, Asin and Acos. Halving the angle brings each within one polynomial, with no select."""

from __future__ import annotations

from functools import partial

from tosa_lite.lowering import maths
from tosa_lite.lowering.converters import converts
from tosa_lite.lowering.operands import Value
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.series import Series
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.operators.base import Pointwise, pointwise
from tosa_lite.rewriting import Rewrite

_TWICE_ATAN = Series(lambda x: 2 * np.arctan(x), reach=1, terms=9)
_STEEPEST = 2.0**26  # its angle rounds to pi / 2, and its square does not overflow


class Atan(Pointwise):
    """The angle in [-pi / 2, pi / 2] whose tangent is x."""

    name = "tosa_lite.atan"

    def function(self, x: Array) -> Array:
        return np.arctan(x)


class Asin(Pointwise):
    """The angle in [-pi / 2, pi / 2] whose sine is x."""

    name = "tosa_lite.asin"

    def function(self, x: Array) -> Array:
        return np.arcsin(x)


class Acos(Pointwise):
    """The angle in [0, pi] whose cosine is x."""

    name = "tosa_lite.acos"

    def function(self, x: Array) -> Array:
        return np.arccos(x)


converts("Atan", opset=22)(partial(pointwise, Atan))
converts("Asin", opset=22)(partial(pointwise, Asin))
converts("Acos", opset=22)(partial(pointwise, Acos))


@lowering(in_float32=True)
def lower_atan(op: Atan, b: TensorBuilder, x: Value) -> Rewrite:
    """atan(x) = 2 * atan(x / (1 + sqrt(1 + x * x))), by a polynomial"""
    x = b.clamp(x, -_STEEPEST, _STEEPEST)
    return _angle(b, x, b.add(b.mul(x, x), 1))


@lowering(in_float32=True)
def lower_asin(op: Asin, b: TensorBuilder, x: Value) -> Rewrite:
    """asin(x) = 2 * atan(x / (1 + sqrt(1 - x * x))), by a polynomial"""
    return _angle(b, x, b.mul(b.sub(1, x), b.add(x, 1)))


@lowering(in_float32=True)
def lower_acos(op: Acos, b: TensorBuilder, x: Value) -> Rewrite:
    """acos(x) = 4 * atan(sqrt((1 - x) / 2) / (1 + sqrt((1 + x) / 2))), by a polynomial"""
    half = b.mul(x, 0.5)
    return b.mul(_angle(b, maths.estimated_root(b, b.sub(0.5, half)), b.add(half, 0.5)), 2)


def _angle(b: TensorBuilder, opposite: Value, square: Value) -> Value:
    """Of a right triangle whose other two sides are 1 and the root of `square`, in either order."""
    half_tangent = maths.divide(b, opposite, b.add(maths.estimated_root(b, square), 1))
    return _TWICE_ATAN.at(b, half_tangent)
