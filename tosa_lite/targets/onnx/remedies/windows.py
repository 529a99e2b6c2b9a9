"""Pools and convolutions, from a slice for each tap of the window."""

from __future__ import annotations

from functools import partial, reduce
from math import nan, prod

from tosa_lite.dialects import tosa
from tosa_lite.lowering.operands import Value, dims, element, known, need, need_float
from tosa_lite.lowering.spelling import SpellingBuilder, spelling, window_attributes
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import F32
from tosa_lite.numerics.windows import Slide, fields_of, slides
from tosa_lite.operators.convolution.conv import Conv
from tosa_lite.operators.convolution.layers import Filter, spread_and_convolve
from tosa_lite.operators.matmul import MatMul
from tosa_lite.operators.strided_slice import sliced
from tosa_lite.rewriting import Rewrite


def _taps(b: SpellingBuilder, x: Value, axis: int, slide: Slide, fill: float) -> list[Value]:
    """For each tap along one axis, what it sees from each window."""
    b.budget.steps("taps", slide.kernel)
    count = slide.outputs(dims(x)[axis])
    x = b.pad_axis(x, axis, max(slide.before, 0), max(slide.after, 0), fill)
    taps = []
    for tap in range(slide.kernel):
        first, spans = max(-slide.before, 0) + tap * slide.dilation, [*map(range, dims(x))]
        spans[axis] = range(first, first + count * slide.stride, slide.stride)
        taps.append(sliced(b, x, spans))
    return taps


@spelling
def max_pool_by_slices(op: tosa.MaxPool2d, b: SpellingBuilder, x: Value) -> Rewrite:
    """max_pool2d(x) = the maximum of its taps, along one axis and then the other"""
    fill = nan if op.nan_mode == "IGNORE" and element(x).is_float else element(x).lowest
    for axis, slide in enumerate(slides(op.kernel, op.stride, op.pad), start=1):
        maximum = partial(b.binary, tosa.Maximum, nan_mode=op.nan_mode)
        x = reduce(maximum, _taps(b, x, axis, slide, fill))
    return x


def _reciprocal_counts(op: tosa.AvgPool2d, b: SpellingBuilder, x: Value) -> Value:
    window = slides(op.kernel, op.stride, op.pad)
    counts = np.outer(*map(Slide.real_taps, window, dims(x)[1:3]))
    return b.tensor(1 / counts[None, :, :, None], element(x))


@spelling
def avg_pool_by_conv(op: tosa.AvgPool2d, b: SpellingBuilder, x: Value, *_: Value) -> Rewrite:
    """avg_pool2d(x) = a depthwise convolution by ones, over the count of taps"""
    need(element(x) is F32, "its sums are taken in f32 only")
    window, channels = slides(op.kernel, op.stride, op.pad), dims(x)[3]
    ones = b.splat(1, F32, (channels, 1, *op.kernel))
    sums = b.on_channels_first("Conv", x, ones, group=channels, **window_attributes(window))
    return b.mul(sums, _reciprocal_counts(op, b, x))


@spelling
def avg_pool_by_slices(op: tosa.AvgPool2d, b: SpellingBuilder, x: Value, *_: Value) -> Rewrite:
    """avg_pool2d(x) = the sum of its taps, over their count"""
    need_float(x)
    sums = wide = b.at_least_float32(x)
    for axis, slide in enumerate(slides(op.kernel, op.stride, op.pad), start=1):
        sums = reduce(b.add, _taps(b, sums, axis, slide, 0))
    return b.cast(b.mul(sums, _reciprocal_counts(op, b, wide)), element(x))


@spelling
def conv_by_matmul(op: Conv, b: SpellingBuilder, x: Value, weight: Value, *bias: Value) -> Rewrite:
    """conv(x) = its taps side by side @ the weights, for each group"""
    groups, taps, count = op.groups, [x], prod(slide.kernel for slide in op.window)
    pixels, outputs = prod(op.result_type.dims[:-1]), op.result_type.dims[-1]
    b.budget.steps("taps", count)
    b.budget.tensor("the taps side by side", pixels * count * dims(x)[-1], element(x))
    for axis, slide in enumerate(op.window, start=1):
        taps = [tap for each in taps for tap in _taps(b, each, axis, slide, op.zero_points[0])]
    rows = b.concat([b.reshape(tap, (pixels, groups, -1)) for tap in taps], 2)
    filters = b.reshape(weight, (groups, outputs // groups, -1))
    rows = b.transpose(rows, (1, 0, 2))
    sums = b.op(MatMul, rows, filters, transpose_right=True, zero_points=op.zero_points)
    return reduce(b.add, bias, b.reshape(b.transpose(sums, (1, 0, 2)), op.result_type.dims))


@spelling
def conv2d_as_operator(
    op: tosa.Conv2d | tosa.Conv3d | tosa.DepthwiseConv2d | tosa.TransposeConv2d,
    b: SpellingBuilder,
    x: Value,
    weight: Value,
    bias: Value,
    *_: Value,
) -> Rewrite:
    """TOSA's convolutions of floats = `tosa_lite.conv`, which has further forms"""
    need(element(x).is_float and element(x) == op.result_type.element, "it widens its sums")
    bias = b.expand(bias, op.result_type.dims[-1:])
    if isinstance(op, tosa.TransposeConv2d):
        filters = known(weight)
        is_finite = filters is not None and np.isfinite(filters).all()
        need(is_finite, "the zeros between its pixels need weights that are constant and finite")
        window = slides(dims(weight)[1:3], op.stride, op.out_pad)
        return spread_and_convolve(b, x, Filter(weight, bias, groups=1), window)
    window, groups = op.window(dims(weight)), 1
    if isinstance(op, tosa.DepthwiseConv2d):
        groups = dims(weight)[2]
        weight = b.transpose(b.reshape(weight, (*dims(weight)[:2], -1, 1)), (2, 0, 1, 3))
    return b.op(Conv, x, weight, bias, groups=groups, **fields_of(window))
