"""TOSA's `resize` is used where it samples the very same points; else rows are picked."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.limits import (
    LEVEL_8K,
    MAX_RESIZE_EXTENT,
    MAX_RESIZE_NUMERATOR,
    RESIZE_SHRINK_LIMIT,
)
from tosa_lite.lowering.indexing import take
from tosa_lite.lowering.operands import (
    Value,
    channels_first,
    channels_last,
    dims,
    element,
    need,
    need_float,
    rank,
)
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import BOOL, F32, I8
from tosa_lite.operators.resize import Resize
from tosa_lite.operators.resize.geometry import Axis, nearest_inputs, taps_of
from tosa_lite.rewriting import Builder, Rewrite

_SAME_POINT = 4e-7  # of the axis's length: a few roundings in f32


class Sampling(NamedTuple):
    """One axis of TOSA's `resize`: output o lies at (o * denominator + offset) / numerator."""

    numerator: int = 1
    denominator: int = 1
    offset: int = 0
    border: int = 0


@lowering(in_float32=True)
def lower_resize(op: Resize, b: TensorBuilder, x: Value) -> Rewrite:
    """resize(x) = tosa.resize, or a weighted sum of picked rows, one axis after another"""
    axes = op.changed_axes()
    if op.filter == "NEAREST":
        x = _nearest(b, x, axes, op.rounding)
    elif op.is_bilinear:
        x = _linear(b, x, axes)
    else:
        for axis in axes:
            x = _weighted(b, x, axis.number, *op.taps(axis))
    if not op.crops:
        return x
    for axis in axes:
        is_inside = b.along(b.tensor(axis.is_inside, BOOL), axis.number, rank(x))
        x = b.select(is_inside, x, op.fill if element(x).is_float else int(op.fill))
    return x


def _nearest(b: TensorBuilder, x: Value, axes: Sequence[Axis], rounding: str) -> Value:
    fitted = {}
    for axis in axes:
        picks = nearest_inputs(axis, rounding)
        if np.array_equal(picks, np.arange(axis.size)):
            continue
        sampling = sampling_of(axis, picks) if _is_spatial(x, axis) else None
        if sampling is None:
            x = take(b, x, axis.number, picks)
        else:
            fitted[axis.number] = sampling
    return _resized(b, x, fitted, "NEAREST_NEIGHBOR")


def _linear(b: TensorBuilder, x: Value, axes: Sequence[Axis]) -> Value:
    fitted = {}
    for axis in axes:
        if np.array_equal(axis.points, np.arange(axis.size)):
            continue
        need_float(x)
        sampling = sampling_of(axis, None) if _is_spatial(x, axis) else None
        if sampling is None:
            x = _weighted(b, x, axis.number, *taps_of(axis))
        else:
            fitted[axis.number] = sampling
    return _resized(b, x, fitted, "BILINEAR")


def _is_spatial(x: Value, axis: Axis) -> bool:
    has_resize = element(x) is F32 or element(x).stores_like(I8)
    is_image = rank(x) == 4 and max(dims(x)[2:]) <= MAX_RESIZE_EXTENT
    return has_resize and is_image and axis.number >= 2


def sampling_of(axis: Axis, picks: Array | None) -> Sampling | None:
    """TOSA's parameters for these points, or for these nearest inputs, if there are any."""
    points, count = axis.points.astype(float), len(axis.points)
    if not 1 < count <= MAX_RESIZE_EXTENT or axis.size == 1:
        return None
    step = Fraction((points[-1] - points[0]) / (count - 1))
    step = step.limit_denominator(MAX_RESIZE_NUMERATOR // 2)
    if not Fraction(1, LEVEL_8K.scale) <= step < RESIZE_SHRINK_LIMIT:
        return None
    n, d = 2 * step.denominator, 2 * step.numerator  # doubled, so that halves are whole
    first, reach = round(points[0] * n), RESIZE_SHRINK_LIMIT * n
    for offset in (first, first - 1, first - n // 2, first + n // 2 - 1):
        samples = np.arange(count) * d + offset
        if picks is None:
            fits = np.abs(samples / n - points).max() <= _SAME_POINT * axis.size
        else:
            fits = np.array_equal(np.clip((samples + n // 2) // n, 0, axis.size - 1), picks)
        border = int(samples[-1]) - (axis.size - 1) * n
        if fits and -n <= offset < reach and -reach <= border < n:
            return Sampling(n, d, offset, border)
    return None


def _resized(b: TensorBuilder, x: Value, fitted: dict[int, Sampling], mode: str) -> Value:
    if not fitted:
        return x
    rows, columns = fitted.get(2, Sampling()), fitted.get(3, Sampling())
    return channels_first(b, resized_image(b, channels_last(b, x), rows, columns, mode))


def resized_image(b: Builder, x: Value, rows: Sampling, columns: Sampling, mode: str) -> Value:
    scale = b.shape([rows.numerator, rows.denominator, columns.numerator, columns.denominator])
    offset, border = b.shape([rows.offset, columns.offset]), b.shape([rows.border, columns.border])
    return b.op(tosa.Resize, x, scale, offset, border, mode=mode)


def _weighted(b: TensorBuilder, x: Value, axis: int, positions: Array, weights: Array) -> Value:
    need_float(x)
    terms = [
        b.mul(take(b, x, axis, picks), b.along(b.tensor(factors, element(x)), axis, rank(x)))
        for picks, factors in zip(positions, weights)
        if factors.any()
    ]
    need(terms, "every sample lies outside the input")
    return reduce(b.add, terms)
