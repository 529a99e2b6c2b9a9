"""Functions that TOSA has and many NPUs lack, from simpler ones. Each states its error."""

from __future__ import annotations

from functools import cache
from math import pi, tau
from typing import NamedTuple

from tosa_lite.dialects import tosa
from tosa_lite.ir.approximations import ErrorBound, state_error
from tosa_lite.lowering.maths import rounded
from tosa_lite.lowering.operands import Value
from tosa_lite.lowering.series import polynomial
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import np


class ErfFit(NamedTuple):
    """A minimax fit of atanh(erf(x)), and the error of an Erf or a GELU that is built on it."""

    odd_powers: tuple[float, ...]
    error: float


ERF_FOR_F16 = ErfFit((1.1281434, 0.1040812, -0.0017865), 6e-5)
ERF_FOR_F32 = ErfFit(
    (
        1.12837971,
        0.102765481,
        -1.84383734e-4,
        -6.25719532e-4,
        8.97125694e-5,
        -5.9856874e-6,
        1.58960019e-7,
    ),
    1e-6,
)
ERF_LIMIT = 4.5  # from there on, both fits give 1 in f32

WAVE_ERROR = 2e-6  # for |x| up to 10,000. Beyond 400,000 it is that of an ulp of x
_WAVE_TERMS = 7
_REACH = 1.01 * pi  # the count of turns may round the wrong way
# A turn in three parts. The first two are so short that their multiples are exact in f32.
_TURN_PARTS = (6.28125, 0.001934051513671875, tau - 6.28125 - 0.001934051513671875)


def erf(b: TensorBuilder, x: Value, fit: ErfFit) -> Value:
    """tanh(x * p(x * x))"""
    state_error(b.source, ErrorBound(absolute=fit.error, steps=1))
    x = b.clamp(x, -ERF_LIMIT, ERF_LIMIT)
    return b.op(tosa.Tanh, b.mul(x, polynomial(b, b.mul(x, x), fit.odd_powers)))


def _within_half_a_turn(b: TensorBuilder, x: Value) -> Value:
    """x less the nearest multiple of 2 pi. An infinity becomes NaN."""
    state_error(b.source, ErrorBound(absolute=WAVE_ERROR, steps=1))
    turns = rounded(b, b.mul(x, 1 / tau))
    for part in _TURN_PARTS:
        x = b.sub(x, b.mul(turns, part))
    return b.clamp(x, -_REACH, _REACH)


@cache
def _in_the_square(is_sine: bool) -> list[float]:
    """cos(x), or sin(x) / x, as a polynomial in x * x: Chebyshev's, which is nearly the best."""
    function = (lambda u: np.sinc(np.sqrt(u) / pi)) if is_sine else (lambda u: np.cos(np.sqrt(u)))
    fit = np.polynomial.Chebyshev.interpolate(function, _WAVE_TERMS - 1, (0, _REACH**2))
    return list(map(float, fit.convert(kind=np.polynomial.Polynomial).coef))


def sin(b: TensorBuilder, x: Value) -> Value:
    x = _within_half_a_turn(b, x)
    return b.mul(x, polynomial(b, b.mul(x, x), _in_the_square(is_sine=True)))


def cos(b: TensorBuilder, x: Value) -> Value:
    x = _within_half_a_turn(b, x)
    return polynomial(b, b.mul(x, x), _in_the_square(is_sine=False))
