"""Convolutions: one of TOSA's on integers, and a `rescale` with a factor for each channel."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from tosa_lite.dialects import tosa
from tosa_lite.lowering.operands import Value, dims, need, rank
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I8, I32, I48
from tosa_lite.numerics.shapes import with_size
from tosa_lite.numerics.windows import Slide, fields_of
from tosa_lite.operators.convolution.base import Convolution
from tosa_lite.operators.convolution.conv import Conv
from tosa_lite.operators.convolution.conv_transpose import ConvTranspose
from tosa_lite.operators.convolution.layers import fitted_to_windows, spread_out
from tosa_lite.quantization.integer.fixed_point import rounded
from tosa_lite.quantization.integer.forms import Fixed, FormBuilder, Grid, form, real_values
from tosa_lite.quantization.integer.weights import Weights, weights_of

# Narrower groups are joined, with zeros for the weights between them. An NPU works on about so
# many channels at once, and a convolution for each small group would leave most of it idle.
_CHANNELS_AT_ONCE = 32
_MAX_BIAS = {8: 2.0**30, 16: 2.0**38}  # by the input's bits; an Ethos-U has 40 for a bias

Kernel = Callable[..., Value]  # builds TOSA's op from its five operands, and `acc_type`


def padded_first(
    b: TensorBuilder, x: Value, window: Sequence[Slide], fill: int
) -> tuple[Value, list[Slide]]:
    """The image with the window's padding written out, and the window without it."""
    padded = b.pad(x, (0, 0, *fields_of(window)["pad"], 0, 0), fill)
    return padded, [slide._replace(before=0, after=0) for slide in window]


def _applied(
    b: FormBuilder, kernel: Kernel, x: Fixed, weights: Weights, bias: Array, grid: Grid
) -> Value:
    """Only i8 has a zero point in TOSA, so that of i16 goes into the bias."""
    if x.bits > 8:
        b.need_int16()
    wide, input_zero = (I32, x.zero) if x.bits == 8 else (I48, 0)
    reach, lost = x.reach + abs(x.zero - input_zero), weights.error * x.largest
    weights, bias, coarsening = _with_room_for(bias, weights, x, grid)
    rows, unit = weights.integers.reshape(len(bias), -1), x.scale * weights.scales
    bias = bias - unit * (x.zero - input_zero) * rows.sum(axis=1)
    if grid.storage is not I8:
        bias, grid = bias + grid.zero * grid.scale, grid._replace(zero=0)
    counts, terms = np.rint(bias / unit), []
    b.error += lost + coarsening + float(np.abs(counts * unit - bias).max())
    for integers, weight_zero, factor in weights.bytewise():
        own = counts if factor == 1 else np.zeros_like(counts)
        zeros = b.zero_point(x.value, input_zero), b.splat(weight_zero, I8)
        sums = kernel(x.value, b.tensor(integers, I8), b.tensor(own, wide), *zeros, acc_type=wide)
        sizes = np.abs(integers.reshape(rows.shape).astype(np.int16) - weight_zero).sum(axis=1)
        terms.append(Fixed(sums, unit * factor, 0, reach * sizes + np.abs(own)))
    return rounded(b, terms, 0, grid)


def _with_room_for(
    bias: Array, weights: Weights, x: Fixed, grid: Grid
) -> tuple[Weights, Array, float]:
    """A dead channel's weights are so small that its bias would overflow in their units.

    They get a coarser scale. Also returns the bias within what does not saturate, and the error.
    """
    need(not np.isnan(bias).any(), "a bias is NaN")
    limit = _MAX_BIAS[x.bits] * x.scale * weights.scales
    offset = 0 if grid.storage is I8 else abs(grid.zero) * grid.scale
    if (np.abs(bias) + offset <= limit).all():
        return weights, bias, 0
    rows, (low, high) = weights.integers.reshape(len(bias), -1), grid.limits
    spread = np.abs(rows).sum(axis=1) * weights.scales * x.largest
    bias = np.clip(bias, low - spread, high + spread)
    factors = np.maximum((np.abs(bias) + offset) / limit, 1)
    coarse = np.rint(rows / factors[:, None])
    error = (np.abs(coarse * factors[:, None] - rows).sum(axis=1) * weights.scales).max()
    integers = coarse.astype(np.int32).reshape(weights.integers.shape)
    return Weights(integers, weights.scales * factors), bias, float(error) * x.largest


def convolved(
    b: FormBuilder,
    x: Fixed,
    weights: Weights,
    bias: Array,
    window: Sequence[Slide],
    groups: int = 1,
    grid: Grid | None = None,
) -> Value:
    """On `grid`, or else on the result's. The weights are [OC, *kernel, IC / groups]."""
    if len(window) == 1:
        row, weights = _as_one_row(b, x, weights)
        result = convolved(b, row, weights, bias, [Slide(1), *window], groups, grid)
        return b.reshape(result, with_size(dims(result), 1))
    value, window = fitted_to_windows(b, x.value, window, x.zero)
    if x.bits > 8 and x.zero:
        value, window = padded_first(b, value, window, x.zero)
    fields = fields_of(window)
    if 1 < groups == len(bias) == dims(value)[-1] and len(window) == 2:

        def depthwise(image: Value, weight: Value, *rest: Value, **options: object) -> Value:
            weight = b.reshape(weight, (groups, -1, *dims(weight)[1:3]))
            weight = b.transpose(weight, (2, 3, 0, 1))
            return b.op(tosa.DepthwiseConv2d, image, weight, *rest, **fields, **options)

        return _applied(b, depthwise, x.on(value), weights, bias, grid or b.grid)
    kernel = partial(b.op, tosa.Conv2d if len(window) == 2 else tosa.Conv3d, **fields)
    return _by_group(b, kernel, x.on(value), weights, bias, groups, grid or b.grid)


def _as_one_row(b: FormBuilder, x: Fixed, weights: Weights) -> tuple[Fixed, Weights]:
    batch, *rest = dims(x.value)
    row = x.on(b.reshape(x.value, (batch, 1, *rest)))
    return row, weights._replace(integers=weights.integers[:, None])


def _by_group(
    b: FormBuilder, kernel: Kernel, x: Fixed, weights: Weights, bias: Array, groups: int, grid: Grid
) -> Value:
    inputs, outputs, last = weights.integers.shape[-1], len(bias) // groups, rank(x.value) - 1
    joined, parts = max(_CHANNELS_AT_ONCE // max(inputs, outputs), 1), []
    for first in range(0, groups, joined):
        count = min(joined, groups - first)
        own = slice(first * outputs, (first + count) * outputs)
        part = weights.channels(own)
        if count > 1:
            diagonal = np.kron(np.eye(count, dtype=np.int32), np.ones((outputs, inputs), np.int32))
            mask = diagonal.reshape(count * outputs, *[1] * (last - 1), count * inputs)
            part = part._replace(integers=np.tile(part.integers, count) * mask)
        channels = x.on(b.slice_axis(x.value, last, first * inputs, count * inputs))
        error_before, b.error = b.error, 0
        parts.append(_applied(b, kernel, channels, part, bias[own], grid))
        b.error = max(b.error, error_before)
    return b.concat(parts, last)


def _bias(op: Convolution) -> Array:
    return real_values(op.bias[0], "bias") if op.bias else np.zeros(op.result_type.dims[-1])


@form
def conv(op: Conv, b: FormBuilder) -> Value:
    """qcast(conv(x, w)) = rescale(conv2d(x, w)), or likewise a depthwise one or one in 3D"""
    x, weights = b.fixed(op.input), weights_of(b, op.weight)
    return convolved(b, x, weights, _bias(op), op.window, op.groups)


@form
def conv_transpose(op: ConvTranspose, b: FormBuilder) -> Value:
    """qcast(conv_transpose(x, w)) = rescale(transpose_conv2d(x, w)), or a conv of x spread out"""
    x, weights, window = b.fixed(op.input), weights_of(b, op.weight), op.window
    fits_tosa = all(s.dilation == 1 and min(s.before, s.after) > -s.kernel for s in window)
    is_depthwise = 1 < op.groups == dims(op.input)[-1]
    if not fits_tosa or len(window) > 2 or is_depthwise or (x.bits > 8 and x.zero):
        spread, sliding = spread_out(b, x.value, window, x.zero)
        mirrored = np.flip(weights.integers, tuple(range(1, len(window) + 1)))
        weights = weights._replace(integers=mirrored)
        return convolved(b, x.on(spread), weights, _bias(op), sliding, op.groups)
    if len(window) == 1:
        (x, weights), window = _as_one_row(b, x, weights), [Slide(1), *window]
    fields = fields_of(window)
    kernel = partial(b.op, tosa.TransposeConv2d, out_pad=fields["pad"], stride=fields["stride"])
    result = _by_group(b, kernel, x, weights, _bias(op), op.groups, b.grid)
    return b.reshape(result, op.result_type.dims)
