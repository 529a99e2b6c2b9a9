"""Sinh, Cosh, and the inverse hyperbolic functions."""

from __future__ import annotations

from functools import partial
from math import log

from tosa_lite.dialects import tosa
from tosa_lite.lowering import maths
from tosa_lite.lowering.converters import converts
from tosa_lite.lowering.operands import Value
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.series import Series
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.operators.base import Pointwise, pointwise
from tosa_lite.operators.exponentials import Log1p
from tosa_lite.rewriting import Rewrite

_SINH = Series(np.sinh, reach=1, terms=4)
_ASINH = Series(np.arcsinh, reach=0.5, terms=6)
_ATANH = Series(np.arctanh, reach=0.5, terms=6)
_DWARFS_ONE = 2.0**12  # from here on, x * x + 1 is x * x in f32


class Sinh(Pointwise):
    """(exp(x) - exp(-x)) / 2"""

    name = "tosa_lite.sinh"

    def function(self, x: Array) -> Array:
        return np.sinh(x)


class Cosh(Pointwise):
    """(exp(x) + exp(-x)) / 2"""

    name = "tosa_lite.cosh"

    def function(self, x: Array) -> Array:
        return np.cosh(x)


class Asinh(Pointwise):
    """The inverse of sinh."""

    name = "tosa_lite.asinh"

    def function(self, x: Array) -> Array:
        return np.arcsinh(x)


class Acosh(Pointwise):
    """The inverse of cosh that is not negative."""

    name = "tosa_lite.acosh"

    def function(self, x: Array) -> Array:
        return np.arccosh(x)


class Atanh(Pointwise):
    """The inverse of tanh."""

    name = "tosa_lite.atanh"

    def function(self, x: Array) -> Array:
        return np.arctanh(x)


converts("Sinh", opset=22)(partial(pointwise, Sinh))
converts("Cosh", opset=22)(partial(pointwise, Cosh))
converts("Asinh", opset=22)(partial(pointwise, Asinh))
converts("Acosh", opset=22)(partial(pointwise, Acosh))
converts("Atanh", opset=22)(partial(pointwise, Atanh))


@lowering(in_float32=True)
def lower_sinh(op: Sinh, b: TensorBuilder, x: Value) -> Rewrite:
    """sinh(x) = a polynomial up to 1, and exp(x) / 2 - exp(-x) / 2 beyond"""
    return _SINH.or_else(b, x, b.sub(*_half_exponentials(b, x)))


@lowering(in_float32=True)
def lower_cosh(op: Cosh, b: TensorBuilder, x: Value) -> Rewrite:
    """cosh(x) = exp(x) / 2 + exp(-x) / 2"""
    return b.add(*_half_exponentials(b, x))


def _half_exponentials(b: TensorBuilder, x: Value) -> list[Value]:
    """exp(x) / 2 and exp(-x) / 2, from their roots, since exp(x) overflows before its half does."""
    roots = (b.op(tosa.Exp, b.mul(x, half)) for half in (0.5, -0.5))
    return [b.mul(b.mul(root, 0.5), root) for root in roots]


@lowering(in_float32=True)
def lower_asinh(op: Asinh, b: TensorBuilder, x: Value) -> Rewrite:
    """asinh(x) = a polynomial up to 1 / 2, and log(x + sqrt(x * x + 1)) beyond"""
    size = b.abs(x)
    moderate = b.op(tosa.Log, b.add(size, maths.estimated_root(b, b.add(b.mul(x, x), 1))))
    return _ASINH.or_else(b, x, maths.with_sign_of(b, x, _unless_large(b, size, moderate)))


@lowering(in_float32=True)
def lower_acosh(op: Acosh, b: TensorBuilder, x: Value) -> Rewrite:
    """acosh(x) = log1p(x - 1 + sqrt(x - 1) * sqrt(x + 1))"""
    excess = b.sub(x, 1)
    root = b.mul(maths.estimated_root(b, excess), maths.estimated_root(b, b.add(x, 1)))
    return _unless_large(b, x, b.op(Log1p, b.add(excess, root)))


def _unless_large(b: TensorBuilder, x: Value, moderate: Value) -> Value:
    """For a large x, asinh and acosh are log(2 * x), and their formulas could overflow."""
    return b.select(b.greater(x, _DWARFS_ONE), b.add(b.op(tosa.Log, x), log(2)), moderate)


@lowering(in_float32=True)
def lower_atanh(op: Atanh, b: TensorBuilder, x: Value) -> Rewrite:
    """atanh(x) = a polynomial up to 1 / 2, and (log(1 + x) - log(1 - x)) / 2 beyond"""
    far = b.sub(b.op(tosa.Log, b.add(x, 1)), b.op(tosa.Log, b.sub(1, x)))
    return _ATANH.or_else(b, x, b.mul(far, 0.5))
