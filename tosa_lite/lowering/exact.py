"""Quotients and roots in f32 that are rounded as IEEE 754 rounds them.

TOSA lets `reciprocal` be 1 ulp off and `rsqrt` 2, but sums and products are rounded correctly. So
an estimate is cut into halves whose products are exact, and what it leaves over corrects it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from tosa_lite.dialects import tosa
from tosa_lite.lowering.operands import Value
from tosa_lite.lowering.tensor_builder import TensorBuilder

FLOAT32_BITS = 24
HALF_BITS = FLOAT32_BITS // 2

_DIVISOR_RANGE = 2.0**43  # a third of f32's exponents lie between this and its reciprocal
_LEAST_REFINED = 2.0**-76  # below it, the lowest bits of a remainder underflow
_CORRECTION_ERROR = 2.0**-19  # relative, with room to spare


class Pair(NamedTuple):
    """A number as the exact sum of two floats."""

    high: Value
    low: Value


def leading_bits(b: TensorBuilder, x: Value, bits: int) -> Value:
    """x rounded to so many bits, by Veltkamp's splitting. It is NaN if x is close to overflow."""
    spread = b.mul(x, 2.0 ** (FLOAT32_BITS - bits) + 1)
    return b.sub(spread, b.sub(spread, x))


def halves(b: TensorBuilder, x: Value) -> Pair:
    high = leading_bits(b, x, HALF_BITS)
    return Pair(high, b.sub(x, high))


def less_product(b: TensorBuilder, x: Value, first: Pair, second: Pair) -> tuple[Value, Value]:
    """x - first * second, exactly, as a difference of two floats. The product must be near x."""
    for left, right in (
        (first.high, second.high),
        (first.high, second.low),
        (first.low, second.high),
    ):
        x = b.sub(x, b.mul(left, right))
    return x, b.mul(first.low, second.low)


def moderating_factor(b: TensorBuilder, size: Value) -> Value:
    """The power of two that brings a positive number well away from overflow and underflow."""
    is_large, is_small = b.greater(size, _DIVISOR_RANGE), b.less(size, 1 / _DIVISOR_RANGE)
    one = b.like(1, size)
    return b.select(is_large, _DIVISOR_RANGE**-2, b.select(is_small, _DIVISOR_RANGE**2, one))


def quotient(b: TensorBuilder, x: Value, y: Value, fallback: Value) -> Value:
    """x / y, if it lies between 1e-9 and 1e25 in size, and else `fallback`."""
    factor = moderating_factor(b, b.abs(y))
    factor = b.select(b.less(y, 0), b.negate(factor), factor)
    x, y = b.mul(x, factor), b.mul(y, factor)
    inverse = b.op(tosa.Reciprocal, y)
    estimate, divisor = b.mul(x, inverse), halves(b, y)
    coarse, fine = less_product(b, x, halves(b, estimate), divisor)

    def remainder_at(offset: Value) -> Value:
        rest = b.sub(b.sub(coarse, b.mul(offset, divisor.high)), fine)
        return b.sub(rest, b.mul(offset, divisor.low))

    correction = b.mul(b.sub(coarse, fine), inverse)
    return _nearest(b, b.abs(x), estimate, correction, remainder_at, fallback)


def square_root(b: TensorBuilder, x: Value, estimate: Value) -> Value:
    """sqrt(x), if it lies between 1e-11 and 1e19, and else `estimate`."""
    root = halves(b, estimate)
    coarse, fine = less_product(b, x, root, root)

    def remainder_at(offset: Value) -> Value:
        twice = b.add(offset, offset)
        rest = b.sub(b.sub(coarse, b.mul(twice, root.high)), fine)
        return b.sub(b.sub(rest, b.mul(twice, root.low)), b.mul(offset, offset))

    correction = b.mul(b.mul(b.sub(coarse, fine), b.op(tosa.Rsqrt, x)), 0.5)
    return _nearest(b, x, estimate, correction, remainder_at, estimate)


def _nearest(
    b: TensorBuilder,
    size: Value,
    estimate: Value,
    correction: Value,
    remainder_at: Callable[[Value], Value],
    fallback: Value,
) -> Value:
    """The correction's own error leaves two neighbouring floats at most.

    The sign of the remainder halfway between them decides. `remainder_at` takes an offset from
    the estimate, and `size` is that of the number which the remainder is left of.
    """
    doubt = b.mul(b.abs(correction), _CORRECTION_ERROR)
    below, above = (b.add(estimate, step(correction, doubt)) for step in (b.sub, b.add))
    halfway = b.mul(b.add(b.sub(below, estimate), b.sub(above, estimate)), 0.5)
    nearest = b.select(b.greater(remainder_at(halfway), 0), above, below)
    is_finite = b.greater_equal(above, below)  # an overflow on the way leaves a NaN in one of them
    return b.select(b.logical_and(is_finite, b.greater(size, _LEAST_REFINED)), nearest, fallback)
