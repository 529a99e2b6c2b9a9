"""Pools and reductions. ONNX Runtime's drop NaNs as they please, so those are seen to here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tosa_lite.dialects import tosa
from tosa_lite.formats.onnx.from_tosa.elementwise import scaled
from tosa_lite.formats.onnx.from_tosa.kernels import END, Kernels, Value
from tosa_lite.formats.onnx.from_tosa.writers import (
    centred,
    channels_first,
    channels_last,
    constant_ints,
    sizes_of,
    writes,
)
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.spelling import window_attributes
from tosa_lite.numerics.arithmetic import bit_length
from tosa_lite.numerics.elements import BOOL, F32, F64, I32, I64
from tosa_lite.numerics.windows import Slide, fields_of, slides

Reduction = Callable[[Value], Value]


def _window(op: Any) -> list[Slide]:
    lists: Sequence[Any] = op.kernel, op.stride, op.pad
    if not isinstance(op.kernel, tuple):
        lists = tuple(constant_ints(value, "kernel, stride and pad") for value in lists)
    return slides(*lists)


def _padding(window: Sequence[Slide]) -> list[int]:
    return [0, 0, *fields_of(window)["pad"], 0, 0]


def _ignoring_nan(
    k: Kernels, x: Value, reduce: Reduction, largest: Reduction, identity: float
) -> Value:
    """NaN only where all values are."""
    is_nan = k.apply("IsNaN", x)
    has_number = k.apply("Greater", largest(k.cast(k.apply("Not", is_nan), F32)), 0)
    return k.where(has_number, reduce(k.where(is_nan, identity, x)), np.nan)


@writes(tosa.MaxPool2d, tosa.MaxPool2dAdaptive)
def max_pool(op: tosa.MaxPool2d, k: Kernels, x: Value, *_: Value) -> Value:
    window = _window(op)

    def native(x: Value) -> Value:
        pooled = k.apply("MaxPool", channels_first(k, x), **window_attributes(window))
        return channels_last(k, pooled)

    if not x.element.is_float:
        return native(x)
    if op.nan_mode == "IGNORE":
        return _ignoring_nan(k, x, native, native, -np.inf)
    if any(slide.stride > 1 for slide in window):
        return native(x)
    return _maxima_by_doubling(k, k.pad(x, _padding(window), -np.inf), window)


def _of_one_shape(k: Kernels, operator: str, a: Value, b: Value) -> Value:
    """Max or Min of floats. Opset 7 has them, without broadcasting, and ONNX Runtime in f32."""
    if k.graph.opset > 7 or a.element is F64:
        return k.apply(operator, a, b)
    name = k.graph.node(operator, k.cast(a, F32).name, k.cast(b, F32).name)
    return k.cast(Value(name, F32), a.element)


def _maxima_by_doubling(k: Kernels, x: Value, window: Sequence[Slide]) -> Value:
    """Two overlapping windows make one of up to twice the size. It needs no change of layout."""
    for axis, slide in enumerate(window, start=1):
        size = 1
        while size < slide.kernel:
            step = min(size, slide.kernel - size)
            halves = k.slice(x, {axis: (0, -step)}), k.slice(x, {axis: (step, END)})
            x = _of_one_shape(k, "Max", *halves)
            size += step
    return x


@writes(tosa.AvgPool2d, tosa.AvgPool2dAdaptive)
def avg_pool(
    op: tosa.AvgPool2d, k: Kernels, x: Value, input_zp: Value, output_zp: Value, *_: Value
) -> Value:
    window, element = _window(op), x.element
    if element.is_float and element is not F64:
        pooled = k.apply("AveragePool", channels_first(k, x), **window_attributes(window))
        return channels_last(k, pooled)
    counts = np.outer(*map(Slide.real_taps, window, sizes_of(op.input, 1, 2)))[:, :, None]
    sums = k.pad(x if element is F64 else centred(k, x, input_zp, I32), _padding(window), 0)
    for axis, slide in enumerate(window, start=1):
        ends = [*range(1 - slide.kernel, 0), END]
        taps = [k.slice(sums, {axis: cut}, slide.stride) for cut in enumerate(ends)]
        sums = taps[0]
        for tap in taps[1:]:
            sums = k.apply("Add", sums, tap)
    if element is F64:
        return k.apply("Div", sums, k.const(counts, F64))
    log2_ceil = bit_length(counts - 1)  # as in the specification's `reciprocal_scale`
    reciprocal = (np.int64((1 << 30) + 1) << log2_ceil) // counts
    average = k.cast(scaled(k, sums, k.const(reciprocal, I64), k.const(30 + log2_ceil, I32)), I32)
    moved = k.apply("Add", average, k.cast(k.cast(output_zp, element), I32))
    return k.clip(moved, element.lowest, element.highest)


def _is_scalar(op: tosa.Reduce) -> bool:
    return type_of(op.input).shape == ()


@writes(tosa.ReduceSum, tosa.ReduceProduct)
def reduce_arithmetic(op: tosa.Reduce, k: Kernels, x: Value) -> Value:
    operator = "ReduceSum" if isinstance(op, tosa.ReduceSum) else "ReduceProd"
    return x if _is_scalar(op) else k.along(operator, x, [op.axis])


@writes(tosa.ReduceAll, tosa.ReduceAny)
def reduce_logical(op: tosa.Reduce, k: Kernels, x: Value) -> Value:
    operator = "ReduceMin" if isinstance(op, tosa.ReduceAll) else "ReduceMax"
    return x if _is_scalar(op) else k.cast(k.along(operator, k.cast(x, I32), [op.axis]), BOOL)


@writes(tosa.ReduceMax, tosa.ReduceMin)
def reduce_extreme(op: tosa.ReduceMax | tosa.ReduceMin, k: Kernels, x: Value) -> Value:
    if _is_scalar(op):
        return x
    return _extreme(k, x, op.axis, op.nan_mode, is_max=isinstance(op, tosa.ReduceMax))


def _extreme(k: Kernels, x: Value, axis: int, nan_mode: str, *, is_max: bool) -> Value:
    def by(operator: str) -> Reduction:
        return lambda x: k.along(operator, x, [axis])

    reduce = by("ReduceMax" if is_max else "ReduceMin")
    if not x.element.is_float:
        return reduce(x)
    if nan_mode == "IGNORE":
        return _ignoring_nan(k, x, reduce, by("ReduceMax"), -np.inf if is_max else np.inf)
    # The sum of magnitudes is NaN just where a value is, and else it bounds them all.
    bound = by("ReduceL1")(x)
    operator, bound = ("Min", bound) if is_max else ("Max", k.apply("Neg", bound))
    return _of_one_shape(k, operator, reduce(x), bound)


@writes(tosa.ArgMax, tosa.ArgMin)
def arg_extreme(op: tosa.ArgMax | tosa.ArgMin, k: Kernels, x: Value) -> Value:
    is_max = isinstance(op, tosa.ArgMax)
    operator = "ArgMax" if is_max else "ArgMin"
    if not x.element.is_float:
        return k.apply(operator, x, axis=op.axis, keepdims=0)
    if op.nan_mode == "IGNORE":
        wins = k.equal(x, _extreme(k, x, op.axis, "IGNORE", is_max=is_max))
        return k.apply("ArgMax", k.cast(wins, I32), axis=op.axis, keepdims=0)
    nans = k.cast(k.apply("IsNaN", x), I32)
    has_nan = k.cast(k.along("ReduceMax", nans, [op.axis], keepdims=0), BOOL)
    first_nan = k.apply("ArgMax", nans, axis=op.axis, keepdims=0)
    return k.where(has_nan, first_nan, k.apply(operator, x, axis=op.axis, keepdims=0))
