"""Transcendental functions. f16 is widened, so that a formula's errors do not add up."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import e

from tosa_lite.dialects import tosa
from tosa_lite.ir.approximations import ErrorBound, state_error
from tosa_lite.ir.types import type_of
from tosa_lite.lowering import elementary
from tosa_lite.lowering.operands import Value, element
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import F16
from tosa_lite.operators.square_root import SquareRoot
from tosa_lite.rewriting import Rewrite

_CANCELLATION = ErrorBound(absolute=3e-7)  # of a difference of numbers near 1
_LARGEST_EXPONENT = 88  # beyond it, exp overflows in f32
# An ulp of the exponent, or of e, is so much of the result.
_THROUGH_AN_EXPONENT = ErrorBound(relative=_LARGEST_EXPONENT * 2.0**-23)


def _in_float32(b: SpellingBuilder, x: Value, function: Callable[[Value], Value]) -> Value:
    return b.cast(function(b.at_least_float32(x)), element(x))


@spelling
def erf_by_tanh(op: tosa.Erf, b: SpellingBuilder, x: Value) -> Rewrite:
    """erf(x) = tanh(x * p(x * x))"""
    fit = elementary.ERF_FOR_F16 if element(x) is F16 else elementary.ERF_FOR_F32
    return _in_float32(b, x, partial(elementary.erf, b, fit=fit))


@spelling
def erf_by_tanh_without_casts(op: tosa.Erf, b: SpellingBuilder, x: Value) -> Rewrite:
    """The same in f16, where it is an ulp or two off"""
    if element(x) is not F16:
        return None
    state_error(op, ErrorBound(relative=4 * float(np.finfo(np.float16).eps)))
    return elementary.erf(b, x, elementary.ERF_FOR_F16)


@spelling
def wave_by_polynomial(op: tosa.Sin | tosa.Cos, b: SpellingBuilder, x: Value) -> Rewrite:
    """sin(x) = a polynomial of x less the nearest multiple of 2 pi, to 2e-6"""
    wave = elementary.sin if isinstance(op, tosa.Sin) else elementary.cos
    return _in_float32(b, x, partial(wave, b))


@spelling
def sigmoid_by_exp(op: tosa.Sigmoid, b: SpellingBuilder, x: Value) -> Rewrite:
    """sigmoid(x) = 1 / (1 + exp(-x))"""
    return _in_float32(b, x, lambda x: b.op(tosa.Reciprocal, b.add(b.op(tosa.Exp, b.negate(x)), 1)))


@spelling
def sigmoid_by_tanh(op: tosa.Sigmoid, b: SpellingBuilder, x: Value) -> Rewrite:
    """sigmoid(x) = (tanh(x / 2) + 1) / 2"""
    state_error(op, _CANCELLATION)
    return _in_float32(b, x, lambda x: b.add(b.mul(b.op(tosa.Tanh, b.mul(x, 0.5)), 0.5), 0.5))


@spelling
def tanh_by_sigmoid(op: tosa.Tanh, b: SpellingBuilder, x: Value) -> Rewrite:
    """tanh(x) = 2 * sigmoid(2 * x) - 1"""
    state_error(op, _CANCELLATION)
    return _in_float32(b, x, lambda x: b.add(b.mul(b.op(tosa.Sigmoid, b.mul(x, 2)), 2), -1))


@spelling
def root_by_pow(op: SquareRoot | tosa.Rsqrt, b: SpellingBuilder, x: Value) -> Rewrite:
    """sqrt(x) = Pow(x, 0.5), and so for its reciprocal. Unlike a root, Pow takes -inf as inf"""
    exponent = b.like(0.5 if isinstance(op, SquareRoot) else -0.5, x)
    return b.float_node("Pow", x, exponent)


@spelling
def reciprocal_by_pow(op: tosa.Reciprocal, b: SpellingBuilder, x: Value) -> Rewrite:
    """reciprocal(x) = Pow(x, -1)"""
    return b.float_node("Pow", x, b.like(-1, x))


@spelling
def rsqrt_by_sqrt(op: tosa.Rsqrt, b: SpellingBuilder, x: Value) -> Rewrite:
    """rsqrt(x) = reciprocal(Sqrt(x))"""
    return b.op(tosa.Reciprocal, b.float_node("Sqrt", x))


@spelling
def rsqrt_by_exp(op: tosa.Rsqrt, b: SpellingBuilder, x: Value) -> Rewrite:
    """rsqrt(x) = exp(log(x) / -2)"""
    state_error(op, _THROUGH_AN_EXPONENT)
    return _in_float32(b, x, lambda x: b.op(tosa.Exp, b.mul(b.op(tosa.Log, x), -0.5)))


@spelling
def pow_by_exp(op: tosa.Pow, b: SpellingBuilder, x: Value, y: Value) -> Rewrite:
    """pow(x, y) = exp(y * log(x)), as TOSA's base is positive"""
    state_error(op, _THROUGH_AN_EXPONENT)
    y = b.at_least_float32(y)
    return _in_float32(b, x, lambda x: b.op(tosa.Exp, b.mul(y, b.op(tosa.Log, x))))


@spelling
def exp_by_pow(op: tosa.Exp, b: SpellingBuilder, x: Value) -> Rewrite:
    """exp(x) = Pow(e, x)"""
    state_error(op, _THROUGH_AN_EXPONENT)
    return _in_float32(b, x, lambda x: b.float_node("Pow", b.like(e, x), x, result=type_of(x)))
