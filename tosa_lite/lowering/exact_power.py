"""x ** y in f32 without TOSA's `pow`, which may be hundreds of ulp off.

It is exp(y * log(x)), with the logarithm held in two floats. Tables give both functions at 1024
points per unit, and short series bridge the gaps. The result is right to about 32 bits before it
is rounded, so a power that f32 can hold comes out exactly.
"""

from __future__ import annotations

from math import log

from tosa_lite.dialects import tosa
from tosa_lite.lowering.exact import Pair, halves, less_product
from tosa_lite.lowering.maths import rounded
from tosa_lite.lowering.operands import Value, dims
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import F32, I32

_POINTS = 1024
_INVERSES = range(720, 1456)  # in points: 1 / x, for x between sqrt(1/2) and sqrt(2)
_EXPONENTS = range(-360, 361)  # in points: up to log(2) / 2 in size
_HALF_SHIFTS = range(-80, 81)
_LOG_GRID = 2.0**-16  # logarithms on it add up exactly
_LOG_2_HIGH = round(log(2) / _LOG_GRID) * _LOG_GRID
_LOG_2_LOW = log(2) - _LOG_2_HIGH
_LARGEST_Y = 2.0**40  # with it, the neighbours of 1 overflow and underflow
_LARGEST_LOG = 110  # past those of f32's largest and smallest numbers
_LARGEST_LOG_ERROR = 2.0**-12
_SNAP = 1.5 * 2.0**-8  # adding it rounds a small number to a multiple of 2**-31


def positive_power(b: TensorBuilder, x: Value, y: Value) -> Value:
    """For a finite, positive x and a finite y."""
    logarithm, y = _log(b, x), b.clamp(y, -_LARGEST_Y, _LARGEST_Y)
    product = b.mul(y, logarithm.high)
    coarse, fine = less_product(b, product, halves(b, y), halves(b, logarithm.high))
    error = b.add(b.sub(fine, coarse), b.mul(y, logarithm.low))
    high = b.clamp(product, -_LARGEST_LOG, _LARGEST_LOG)
    return _exp(b, Pair(high, b.clamp(error, -_LARGEST_LOG_ERROR, _LARGEST_LOG_ERROR)))


def _log(b: TensorBuilder, x: Value) -> Pair:
    """x = 2 ** shift * (1 + u) / inverse, where `inverse` is short, and so u is exact."""
    shift = rounded(b, b.mul(b.op(tosa.Log, x), 1 / log(2)))
    mantissa = _shifted(b, x, b.negate(shift))
    point = rounded(b, b.mul(b.op(tosa.Reciprocal, mantissa), _POINTS))
    inverse, parts = b.mul(point, 1 / _POINTS), halves(b, mantissa)
    u = b.add(b.sub(b.mul(parts.high, inverse), 1), b.mul(parts.low, inverse))

    logs = np.log(_POINTS / np.array(_INVERSES))
    table = _looked_up(b, point, _INVERSES, logs, np.rint(logs / _LOG_GRID) * _LOG_GRID)
    series = b.mul(b.mul(u, u), b.sub(b.mul(u, 1 / 3), 1 / 2))  # log(1 + u) - u
    leading = _sum(b, b.add(b.mul(shift, _LOG_2_HIGH), table.high), u)
    rest = b.add(b.add(b.mul(shift, _LOG_2_LOW), table.low), series)
    return _sum(b, leading.high, b.add(leading.low, rest))


def _exp(b: TensorBuilder, x: Pair) -> Value:
    """exp(x) = 2 ** shift * exp(point / 1024) * exp(gap)"""
    shift = rounded(b, b.mul(x.high, 1 / log(2)))
    reduced = b.sub(x.high, b.mul(shift, _LOG_2_HIGH))
    point = rounded(b, b.mul(reduced, _POINTS))
    gap = b.sub(reduced, b.mul(point, 1 / _POINTS))
    gap = b.add(gap, b.sub(x.low, b.mul(shift, _LOG_2_LOW)))

    powers = np.exp(np.array(_EXPONENTS) / _POINTS)
    table = _looked_up(b, point, _EXPONENTS, powers, powers.astype(np.float32))
    series = b.add(gap, b.mul(b.mul(gap, gap), b.add(b.mul(gap, 1 / 6), 1 / 2)))  # exp(gap) - 1
    tail = b.add(table.low, b.mul(table.high, series))
    tail = b.sub(b.add(tail, _SNAP), _SNAP)  # drops the noise, so that an exact tie stays one
    return _shifted(b, b.add(table.high, tail), shift)


def _sum(b: TensorBuilder, larger: Value, smaller: Value) -> Pair:
    total = b.add(larger, smaller)
    return Pair(total, b.sub(smaller, b.sub(total, larger)))


def _shifted(b: TensorBuilder, x: Value, shift: Value) -> Value:
    """x * 2 ** shift, in two steps, since the factor may not fit f32 where the product does."""
    first, powers = b.op(tosa.Floor, b.mul(shift, 0.5)), np.exp2(np.array(_HALF_SHIFTS))
    for part in first, b.sub(shift, first):
        x = b.mul(x, _entries(b, powers, _rows(b, part, _HALF_SHIFTS)))
    return x


def _looked_up(b: TensorBuilder, key: Value, keys: range, values: Array, high: Array) -> Pair:
    rows = _rows(b, key, keys)
    return Pair(_entries(b, high, rows), _entries(b, values - high, rows))


def _rows(b: TensorBuilder, key: Value, keys: range) -> Value:
    """They stay in range whatever the key is."""
    return b.cast(b.clamp(b.sub(key, keys.start), 0, len(keys) - 1, "IGNORE"), I32)


def _entries(b: TensorBuilder, values: Array, rows: Value) -> Value:
    found = b.gather(b.tensor(values.reshape(1, -1, 1), F32), b.reshape(rows, (1, -1)))
    return b.reshape(found, dims(rows))
