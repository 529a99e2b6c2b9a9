"""TOSA's integer scaling, rounding and overflow rules, and the functions that NumPy lacks."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache

from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.elements import I32, Element, is_float_array, widened


def within(values: Array, low: float, high: float) -> bool:
    return values.size == 0 or bool(low <= values.min().item() and values.max().item() <= high)


def fitting(values: Array, element: Element) -> Array:
    """The exact result of integer arithmetic, which the specification forbids to overflow."""
    if element.is_integer and element.bits < 64:
        require(within(values, element.lowest, element.highest), f"overflows {element.storage}")
    return values


def ordered(values: Array) -> Array:
    """The values in a type that NumPy compares rightly and fast."""
    return widened(values) if is_float_array(values) else values


def exactly(operation: Callable[..., Array], element: Element, *operands: Array) -> Array:
    """A sum or a difference as `element`, which the specification forbids to overflow."""
    result = operation(*map(widened, operands))
    if not (element.is_integer and element.bits == 64):
        return fitting(result, element)
    # No wider integer exists, but a result that wrapped is 2**64 from its estimate in floats.
    estimate = operation(*(operand.astype(np.float64) for operand in operands))
    error = np.abs(estimate - np.asarray(result).astype(element.dtype))
    require((error < 2.0**62).all(), f"overflows {element.storage}")
    return result


def wrapped(values: Array, element: Element) -> Array:
    """The low bits of integers, as `element`."""
    values = values.astype(element.dtype)
    spare = values.dtype.itemsize * 8 - element.bits
    return (values << spare) >> spare if spare else values


def as_unsigned(values: Array) -> Array:
    return values.view(f"u{values.dtype.itemsize}")


def as_signed(values: Array) -> Array:
    return values.view(f"i{values.dtype.itemsize}")


def round_half_away(values: Array) -> Array:
    """2.5 → 3 and -0.5 → -1. Adding 0.5 first would also send 0.49999997 to 1."""
    whole = np.trunc(values)
    return whole + np.where(np.abs(values - whole) >= 0.5, np.sign(values), 0)


def divide_towards_zero(a: Array, b: Array) -> Array:
    """Of integers, as C divides them."""
    return (a - np.fmod(a, b)) // b


def convert(values: Array, element: Element) -> Array:
    """TOSA's `cast`: floats round to even and saturate, integers keep their low bits."""
    if element.kind == "bool":
        return values != 0
    if element.is_float:
        exact = values.astype(np.float64) if values.dtype.kind != "f" else values
        return exact.astype(element.dtype)
    if not is_float_array(values):
        return wrapped(values, element)
    rounded = np.rint(values.astype(np.float64))
    require(not np.isnan(rounded).any(), "casts NaN to an integer")
    too_high = rounded >= float(element.highest)  # 2**63 - 1 is no float64, so clip cannot do it
    kept = np.where(too_high, 0, np.maximum(rounded, element.lowest)).astype(element.dtype)
    return np.where(too_high, element.dtype.type(element.highest), kept)


def apply_scale(
    values: Array, multiplier: Array, shift: Array, *, scale32: bool, double_round: bool = False
) -> Array:
    """values * multiplier / 2**shift, rounded with halves up."""
    values, multiplier, shift = (part.astype(np.int64) for part in (values, multiplier, shift))
    require((multiplier >= 0).all(), "has a negative multiplier")
    require(within(shift, 2, 62), "has a shift outside [2, 62]")
    half = np.int64(1) << (shift - 1)
    if scale32:
        require(((-half <= values) & (values < half)).all(), "has a value too large for its shift")
    if double_round:
        half = half + np.where(shift > 31, np.where(values >= 0, 1 << 30, -(1 << 30)), 0)
    return fitting((values * multiplier + half) >> shift, I32)


def divide_by_count(sums: Array, counts: Array) -> Array:
    """An integer average as `avg_pool2d` takes it: by a 32-bit reciprocal of each count."""
    counts = counts.astype(np.int64)
    log2_ceil = bit_length(counts - 1)
    multiplier = (np.int64((1 << 30) + 1) << log2_ceil) // counts
    return apply_scale(sums, multiplier, 30 + log2_ceil, scale32=True)


def bit_length(values: Array) -> Array:
    """`int.bit_length` of integers that are not negative."""
    values = values.astype(np.uint64)
    high, low = values >> np.uint64(32), values & np.uint64(0xFFFFFFFF)
    length = np.where(high > 0, np.frexp(high)[1] + 32, np.frexp(low)[1])
    return length.astype(np.int64)


def exact_matmul(left: Array, right: Array) -> Array:
    """A product of `widened` operands. Integers go through BLAS where float64 holds every sum."""
    if left.dtype.kind == "f" or not (left.size and right.size):
        return left @ right
    bound = int(np.abs(left).max()) * int(np.abs(right).max()) * left.shape[-1]
    if bound >= 1 << 53:
        return left @ right
    return (left.astype(np.float64) @ right.astype(np.float64)).astype(np.int64)


_ERF_KNOTS_PER_UNIT = 128
_ERF_IS_ONE_FROM = 6


@cache
def _erf_at_knots() -> Array:
    count = _ERF_IS_ONE_FROM * _ERF_KNOTS_PER_UNIT + 1
    return np.array([math.erf(knot / _ERF_KNOTS_PER_UNIT) for knot in range(count)])


def erf(values: Array) -> Array:
    """The error function to about 1e-14, by a Taylor series from the nearest of a few knots."""
    size = np.minimum(np.abs(values.astype(np.float64)), _ERF_IS_ONE_FROM)
    knot = np.rint(np.nan_to_num(size) * _ERF_KNOTS_PER_UNIT).astype(np.intp)
    x = knot / _ERF_KNOTS_PER_UNIT
    step, square = size - x, x * x
    series = (4 * square * square - 12 * square + 3) / 30
    for coefficient in (x * (3 - 2 * square) / 6, (2 * square - 1) / 3, -x, 1.0):
        series = coefficient + step * series
    slope = 2 / math.sqrt(math.pi) * np.exp(-square)
    return np.copysign(_erf_at_knots()[knot] + slope * step * series, values)
