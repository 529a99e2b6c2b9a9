"""Sums and products of fixed-point numbers, and their one rounding to a grid."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, floor, log2

from tosa_lite.dialects import tosa
from tosa_lite.lowering.operands import Value, element, need, rank
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I8, I16, I32, I48, Element
from tosa_lite.quantization.integer.forms import Fixed, FormBuilder, Grid

SAFE_BITS = 29  # a `rescale` by any factor is defined for results up to this size
_MIN_SHIFT, _MAX_SHIFT = 2, 62
_SUM_LIMIT = 0.999 * 2**31  # i32's, less room for the roundings of the terms
# Vela makes one op of an addition only if the operand with the larger scale grows by just this.
_ADD_HEADROOM_BITS = 19
_TIES_ARE_COMMON = 2.0**16  # under a factor that is a whole multiple of one over this
_SAME_NUMBER = 1e-6


def rescaled(
    b: TensorBuilder, x: Value, factor: float | Array, to: Element, zeros: tuple[int, int] = (0, 0)
) -> Value:
    """(x - zeros[0]) * factor + zeros[1]. Only i8 has zero points, and no factor is negative."""
    scale32 = element(x) is not I48
    multipliers, shifts = _multipliers(np.ravel(factor), I32 if scale32 else I16)
    if np.ptp(factor) == 0:
        multipliers, shifts = multipliers[:1], shifts[:1]
    return b.op(
        tosa.Rescale,
        x,
        b.tensor(multipliers, I32 if scale32 else I16),
        b.tensor(shifts, I8),
        b.splat(zeros[0], element(x)),
        b.splat(zeros[1], to),
        scale32=scale32,
        rounding_mode="SINGLE_ROUND",
        per_channel=len(shifts) > 1,
        input_unsigned=False,
        output_unsigned=False,
    )


def _multipliers(factors: Array, kind: Element) -> tuple[Array, Array]:
    """factor = multiplier / 2**shift"""
    shifts = np.minimum(kind.bits - 1 - np.frexp(factors)[1], _MAX_SHIFT)
    shifts -= np.rint(np.ldexp(factors, shifts)) > kind.highest
    need(shifts.min() >= _MIN_SHIFT, "its scales are too far apart")
    return np.rint(np.ldexp(factors, shifts)).astype(np.int64), shifts


def shifted_product(b: FormBuilder, x: Value, y: Value | int, shift: int) -> Value:
    """x * y / 2**shift, rounded, of i32."""
    return b.op(tosa.Mul, *b.aligned(x, y), b.splat(shift, I8))


def centred(b: FormBuilder, x: Fixed) -> Fixed:
    """The same numbers as i32, with no zero point."""
    if x.bits == 32:
        wide, left = x.value, x.zero
    else:
        taken = x.zero if x.bits == 8 else 0
        wide, left = rescaled(b, x.value, 1, I32, (taken, 0)), x.zero - taken
    return x._replace(value=b.sub(wide, left) if left else wide, zero=0)


def product(b: FormBuilder, x: Fixed, y: Fixed) -> Fixed:
    x, y = centred(b, x), centred(b, y)
    shift = max(ceil(log2(x.reach * y.reach / _SUM_LIMIT)), 0)
    value = shifted_product(b, x.value, y.value, shift)
    result = Fixed(value, x.scale * y.scale * 2**shift, 0, x.reach * y.reach / 2**shift + 1)
    b.error += abs(result.scale) / 2 if shift else 0
    return result


def scaled_by(b: FormBuilder, x: Fixed, gains: Array) -> Fixed:
    """Times a constant tensor."""
    need(np.isfinite(gains).all(), "a constant is not finite")
    if np.ptp(gains) == 0:
        return x.times(float(gains.flat[0]))
    reach = 2**SAFE_BITS
    unit = float(np.abs(gains).max()) / reach
    b.error += x.largest * unit / 2
    return product(b, x, Fixed(b.tensor(np.rint(gains / unit), I32), unit, 0, reach))


def rounded(
    b: FormBuilder, terms: Sequence[Fixed], constant: float | Array = 0, grid: Grid | None = None
) -> Value:
    """The sum of the terms and the constant on a grid, which is the result's unless given."""
    grid = grid or b.grid
    need(not np.isnan(constant).any(), "a constant is NaN")
    (low, high), spread = grid.limits, sum(term.largest for term in terms)
    constant = np.clip(constant, low - spread, high + spread)  # it saturates from there on
    # A zero point that no `rescale` can take joins the constant.
    constant = constant - sum(t.scale * t.zero for t in terms if t.bits > 8 and t.zero)
    terms = [t if t.bits == 8 else _without_zero(t) for t in terms]
    zero, constant = _output_zero_and_addend(grid, constant)
    is_ready = len(terms) == 1 and not np.any(constant) and np.min(terms[0].scale) >= 0
    total = terms[0] if is_ready else _total(b, terms, np.asarray(constant))
    return _rounded_once(b, total, grid._replace(zero=zero))


def _output_zero_and_addend(grid: Grid, constant: float | Array) -> tuple[int, float | Array]:
    """A `rescale` adds a whole number of steps for free, as its zero point, but only to i8."""
    zeros = grid.zero + np.asarray(constant) / grid.scale
    zero = round(float(zeros.flat[0]))
    has_room = I8.lowest <= zero <= I8.highest if grid.storage is I8 else zero == 0
    if has_room and zeros.size == 1 and abs(zeros.item() - zero) < _SAME_NUMBER:
        return zero, 0.0
    zero = grid.zero if grid.storage is I8 else 0
    return zero, constant + (grid.zero - zero) * grid.scale


def _without_zero(x: Fixed) -> Fixed:
    return x._replace(zero=0, reach=np.minimum(x.reach + abs(x.zero), 2.0 ** (x.bits - 1)))


def _total(b: FormBuilder, terms: Sequence[Fixed], constant: Array) -> Fixed:
    """In i32, with as many bits below the point as fit."""
    terms = [_in_32_bits(b, term) for term in terms]
    largest = sum(term.largest for term in terms) + float(np.abs(constant).max())
    coarsest = max(float(np.abs(term.scale).max()) for term in terms) or b.grid.scale
    finest = max(largest / _SUM_LIMIT, *(term.largest / 2**SAFE_BITS for term in terms))
    room = floor(log2(coarsest / finest)) if finest else 0
    unit = coarsest / 2.0 ** min(room, _ADD_HEADROOM_BITS)
    b.error += unit / 2 * (len(terms) + 1)

    def in_units(x: Fixed) -> Value:
        factor = np.abs(x.scale) / unit
        is_ready = x.bits == 32 and np.all(factor == 1)
        return x.value if is_ready else rescaled(b, x.value, factor, I32, (x.zero, 0))

    added = [in_units(term) for term in terms if np.min(term.scale) >= 0]
    if constant.any() or constant.size > 1 or not added:
        added.append(b.tensor(np.rint(constant / unit), I32))
    total = added[0]
    for value in added[1:]:
        total = b.add(total, value)
    for term in terms:
        if np.min(term.scale) < 0:
            total = b.sub(total, in_units(term))
    return Fixed(total, unit, 0, largest / unit + len(terms))


def _in_32_bits(b: FormBuilder, x: Fixed) -> Fixed:
    """From i48, by a power of two, for which its `rescale` has enough bits."""
    if x.bits <= 32:
        return x
    factor = 2.0 ** np.minimum(SAFE_BITS - np.frexp(np.asarray(x.reach, float))[1], 0)
    b.error += float(np.max(np.abs(x.scale) / factor * (factor < 1))) / 2
    return Fixed(rescaled(b, x.value, factor, I32), x.scale / factor, 0, x.reach * factor + 1)


def _rounded_once(b: FormBuilder, x: Fixed, grid: Grid) -> Value:
    factor = x.scale / grid.scale
    if x.bits > 32 and np.any(factor != 1):
        b.error += 2.0**grid.storage.bits * grid.scale / 2**I16.bits  # its multiplier is an i16
    if np.max(x.reach * factor) > 2**SAFE_BITS:
        need(x.bits <= 32, "its scales are too far apart")
        x = centred(b, x)
        limit = np.ravel(np.minimum(2**SAFE_BITS // np.maximum(factor, _SAME_NUMBER), I32.highest))
        limits = [b.ranked(b.tensor(each, I32), rank(x.value)) for each in (-limit, limit)]
        x = x.on(b.minimum(b.maximum(x.value, limits[0]), limits[1]))
    b.has_ties |= bool(np.any((factor * _TIES_ARE_COMMON % 1 == 0) & (factor % 1 != 0)))
    return rescaled(b, x.value, factor, grid.storage, (x.zero, grid.zero))


def grid_between(b: FormBuilder, largest: float) -> Grid:
    """For a value that two stages of one form pass on."""
    storage = I16 if b.settings.has_int16 else I8
    if b.settings.has_floats:  # in which it would lose less than in i8
        b.need_int16()
    grid = Grid(storage, largest / storage.highest or 1.0)
    b.error += grid.scale / 2
    return grid
