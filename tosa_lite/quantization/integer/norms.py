"""Softmax and the normalizations, in fixed point with a shift of its own for each row."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import floor, log, log2, prod, sqrt

from tosa_lite.dialects import tosa
from tosa_lite.lowering.operands import Value, dims, need, rank
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I8, I16, I32
from tosa_lite.operators.norms.group_norm import GroupNorm
from tosa_lite.operators.norms.layer_norm import LayerNorm, RmsNorm
from tosa_lite.operators.norms.moments import channel_shape
from tosa_lite.operators.softmax import LogSoftmax, Softmax
from tosa_lite.quantization.integer.elementwise import affine
from tosa_lite.quantization.integer.fixed_point import (
    SAFE_BITS,
    centred,
    rescaled,
    rounded,
    shifted_product,
)
from tosa_lite.quantization.integer.forms import Fixed, FormBuilder, Grid, form, real_values
from tosa_lite.quantization.integer.inverses import (
    INVERSE_POINT,
    POINT,
    inverse,
    shifted_left,
    shifted_right,
    spare_bit_pairs,
    spare_bits,
    top_byte,
)
from tosa_lite.quantization.integer.tables import bits_for, wide_look_up

_SHARE_OF_A_STEP = 0.5  # that the rounding of the exponentials may add up to
_LOWEST_EXPONENT = -12.0  # in 16 bits, whose table then spends no entries on what rounds to 0
_LOGARITHM_BITS = 16
_SUM_BITS = 31


def _as_rows(b: FormBuilder, x: Value, axes: Sequence[int]) -> tuple[Value, Callable[..., Value]]:
    """With the axes last and joined. Also returns the way back."""
    order = [*(axis for axis in range(rank(x)) if axis not in axes), *axes]
    moved = b.transpose(x, order)
    shape = dims(moved)

    def back(rows: Value) -> Value:
        return b.transpose(b.reshape(rows, shape), np.argsort(order).tolist())

    return b.reshape(moved, (*shape[: -len(axes)], -1)), back


def _row_sums(b: FormBuilder, x: Value) -> Value:
    return b.reduce(tosa.ReduceSum, x, rank(x) - 1)


def _exponentials(b: FormBuilder, x: Fixed) -> tuple[list[Fixed], Fixed, float]:
    """x - max(x) as two terms, its exponential, and the relative error of that one's row sums."""
    count = dims(x.value)[-1]
    below = [x, x.on(b.reduce(tosa.ReduceMax, x.value, rank(x.value) - 1)).times(-1)]
    storage = I16 if x.bits > 8 else I8
    step = x.scale if x.bits == 8 else min(x.scale, -_LOWEST_EXPONENT / 2**x.bits)
    index = rounded(b, below, grid=Grid(storage, step, int(storage.highest)))
    exact = np.exp(np.arange(1 - 2**x.bits, 1) * step)
    most = POINT - count.bit_length()
    bits = bits_for(count / 2, _SHARE_OF_A_STEP * b.grid.scale, most)
    powers, error = wide_look_up(b, index, exact, bits)
    if x.bits > 8:
        error += float(exact[0]) if step < x.scale else 0
        if (excess := int(powers.reach).bit_length() - most) > 0:  # so that the sum fits
            fewer = shifted_right(b, powers.value, excess)
            powers = Fixed(fewer, powers.scale * 2**excess, 0, powers.reach / 2**excess)
            error += powers.scale / 2
    return below, powers, error * count + (step if step < x.scale else 0)


@form
def softmax(op: Softmax, b: FormBuilder) -> Value:
    """qcast(softmax(x)) = rescale(e * inverse(sum(e))), where e = table(x - max(x))"""
    x = b.fixed(op.input)
    rows, back = _as_rows(b, x.value, op.axes)
    _, powers, error = _exponentials(b, x.on(rows))
    sums = _row_sums(b, powers.value)
    shift = spare_bits(b, sums)
    factor, relative = inverse(b, shifted_left(b, sums, shift), 1)
    shares = shifted_product(b, shifted_left(b, powers.value, shift), factor, POINT + 1)
    b.error += error + relative
    unit = 2.0 ** (1 - INVERSE_POINT)
    return back(rounded(b, [Fixed(shares, unit, 0, (1 + relative) / unit)]))


@form
def log_softmax(op: LogSoftmax, b: FormBuilder) -> Value:
    """qcast(log_softmax(x)) = qcast(x - max(x) - log(sum(e))), with a table for the logarithm"""
    x = b.fixed(op.input)
    rows, back = _as_rows(b, x.value, op.axes)
    below, powers, error = _exponentials(b, x.on(rows))
    sums = _row_sums(b, powers.value)
    shift = spare_bits(b, sums)
    index, points = top_byte(b, shifted_left(b, sums, shift))
    logarithm, rounding = wide_look_up(b, index, -np.log(points.clip(0.5)), _LOGARITHM_BITS)
    b.error += error + rounding + 1 / len(points)
    terms = [*below, logarithm, Fixed(shift, log(2), 0, POINT)]
    return back(rounded(b, terms, -log(powers.scale * 2**POINT)))


def _standardized(b: FormBuilder, x: Fixed, epsilon: float, centres: bool) -> tuple[Fixed, float]:
    """x / sqrt(mean(x * x) + epsilon) along the last axis, and its error.

    A first sum of squares finds the shift at which a second one is precise.
    """
    count, x = dims(x.value)[-1], centred(b, x)
    need(count * x.reach < 2**_SUM_BITS, f"a row of {count} is too long")
    floor_length = sqrt(count * max(epsilon, 0)) / x.scale
    point = floor(SAFE_BITS - log2(sqrt(count) * x.reach + floor_length))
    wide = rescaled(b, x.value, 2.0**point, I32)
    if centres:
        wide = b.sub(wide, rescaled(b, _row_sums(b, x.value), 2.0**point / count, I32))
    extra = b.like(round(floor_length * 2.0**point), wide)  # a term that stands for epsilon

    def energy(row: Value, extra: Value, least: int) -> Value:
        squares = _row_sums(b, shifted_product(b, row, row, POINT))
        return b.add(squares, b.add(shifted_product(b, extra, extra, POINT), least))

    shift = spare_bit_pairs(b, energy(wide, extra, count + 1))
    wide = shifted_left(b, wide, shift)
    total = energy(wide, shifted_left(b, extra, shift), 1)
    shift = spare_bit_pairs(b, total)
    factor, relative = inverse(b, shifted_left(b, total, b.add(shift, shift)), 2)
    units = shifted_product(b, shifted_left(b, wide, shift), factor, POINT + 1)
    # A row that is not constant has a length of at least about one step.
    least_energy = 2.0 ** (POINT - 2) / (1 + count * 2.0 ** (POINT + 1 - 2 * point))
    error = sqrt(count) * (relative + count / least_energy / 4) + 2.0**-point * sqrt(count)
    reach = 2 ** (INVERSE_POINT - 1)
    return Fixed(units, sqrt(count) / reach, 0, reach * 1.01), error


@form
def layer_norm(op: LayerNorm | RmsNorm, b: FormBuilder) -> Value:
    """qcast(layer_norm(x)) = qcast(standardized(x) * scale + bias)"""
    x, has_mean = b.fixed(op.input), isinstance(op, LayerNorm)
    rows, back = _as_rows(b, x.value, op.axes)
    normal, error = _standardized(b, x.on(rows), op.epsilon, has_mean)
    gains, *bias = (real_values(each, "scale and bias") for each in op.operands[1:])
    b.error += error * float(np.abs(gains).max())
    return affine(b, normal.on(back(normal.value)), gains, sum(bias), op.output)


@form
def group_norm(op: GroupNorm, b: FormBuilder) -> Value:
    """qcast(group_norm(x)) = qcast(standardized(x) * scale + bias), with a row for each group"""
    x, shape = b.fixed(op.input), dims(op.input)
    rows = b.reshape(x.value, (shape[0], op.groups, prod(shape[1:]) // op.groups))
    normal, error = _standardized(b, x.on(rows), op.epsilon, True)
    gains, bias = (
        real_values(each, "scale and bias").reshape(channel_shape(shape))
        for each in (op.scale, op.bias)
    )
    b.error += error * float(np.abs(gains).max())
    return affine(b, normal.on(b.reshape(normal.value, shape)), gains, bias, op.output)
