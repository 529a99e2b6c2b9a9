"""ConvTranspose, DepthToSpace and Resize, in forms that keep ONNX's layout and waste no work."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from math import ceil, prod

from tosa_lite.dialects import quant
from tosa_lite.ir.quantized import quantized_element
from tosa_lite.lowering.operands import (
    Value,
    array,
    channels_first,
    channels_last,
    dims,
    element,
    need_float,
    rank,
    stored_behind,
)
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.quantization import parameters_for
from tosa_lite.numerics.shapes import with_size
from tosa_lite.numerics.windows import Slide, fields_of
from tosa_lite.operators.blocks import DepthToSpace
from tosa_lite.operators.convolution.conv import Conv
from tosa_lite.operators.convolution.conv_transpose import ConvTranspose
from tosa_lite.operators.convolution.layers import spread_and_convolve
from tosa_lite.operators.matmul import MatMul
from tosa_lite.operators.resize import Resize
from tosa_lite.operators.resize.geometry import nearest_inputs
from tosa_lite.rewriting import Rewrite
from tosa_lite.targets.onnx.remedies.layout import picked

_INPUTS_IN_A_BAND = 48  # each output costs a product for each. Fewer would only make more nodes


def _interleaved(b: SpellingBuilder, x: Value, block: Sequence[int]) -> Value:
    """Channels first. Each channel's neighbours become a block of pixels."""
    batch, depth, *sizes = dims(x)
    count, channels = len(sizes), depth // prod(block)
    split = b.reshape(x, (batch * channels, *block, *sizes))
    order = [axis for n in range(1, count + 1) for axis in (count + n, n)]
    grown = (size * step for size, step in zip(sizes, block))
    return b.reshape(b.transpose(split, (0, *order)), (batch, channels, *grown))


@spelling
def blocks_with_channels_first(op: DepthToSpace, b: SpellingBuilder, x: Value) -> Rewrite:
    """depth_to_space(x) = reshape(transpose(reshape(x))), with no change of layout around it"""
    if not op.channel_major:
        return None
    return channels_last(b, _interleaved(b, b.channels_first(x), [op.block_size] * 2))


def _for_each_phase(
    b: SpellingBuilder, x: Value, phases: int, rearrange: Callable[[Array], Array]
) -> Value:
    """A constant with `phases` rows in the place of each. Quantized ones stay so."""
    values, stored = array(x, "its weights and bias"), stored_behind(x)
    quantization = None if stored is None else element(stored).quantization
    if stored is None or quantization is None or quantization.axis not in (None, 0):
        return b.tensor(rearrange(values), element(x))
    zeros = parameters_for(element(stored), rank(x))[1]
    centred = rearrange(array(stored, "its weights").astype(np.int64) - zeros)
    if quantization.axis is not None:
        quantization = quantization._replace(
            scales=tuple(np.repeat(quantization.scales, phases).tolist()),
            zero_points=tuple(np.repeat(quantization.zero_points, phases).tolist()),
        )
    quantized = quantized_element(quantization)
    integers = centred + parameters_for(quantized, centred.ndim)[1]
    return b.op(quant.DequantizeCast, b.tensor(integers, quantized), element=element(x))


def _filters_of_phases(window: Sequence[Slide], weight: Array) -> Array:
    """The taps that reach outputs of one remainder by the stride make a filter, mirrored."""
    for slide in window:  # each takes its axis from the second place, and leaves it last
        taps = ceil(slide.span / slide.stride)
        spread = np.zeros(with_size(weight.shape, 1, taps * slide.stride), weight.dtype)
        spread[:, : slide.span : slide.dilation] = weight
        phases = spread.reshape(len(weight), taps, slide.stride, *weight.shape[2:])[:, ::-1]
        weight = np.moveaxis(phases, 1, -1).reshape(-1, *weight.shape[2:], taps)
    return np.moveaxis(weight, 1, -1)


@spelling
def conv_transpose_by_phases(
    op: ConvTranspose, b: SpellingBuilder, x: Value, weight: Value, *bias: Value
) -> Rewrite:
    """conv_transpose(x) = one convolution for all remainders by the stride, interleaved"""
    strides, sizes = op.stride, op.result_type.dims[1:-1]
    phases, window, starts = prod(strides), [], []
    for slide, inputs, outputs in zip(op.window, dims(x)[1:], sizes):
        taps = ceil(slide.span / slide.stride)
        first, start = divmod(-slide.before, slide.stride)
        end = first + ceil((start + outputs) / slide.stride)
        window.append(Slide(taps, before=taps - 1 - first, after=end - inputs))
        starts.append(start)
    filters = _for_each_phase(b, weight, phases, partial(_filters_of_phases, op.window))
    biases = [_for_each_phase(b, each, phases, lambda z: np.repeat(z, phases)) for each in bias]
    sums = b.op(Conv, x, filters, *biases, groups=op.groups, **fields_of(window))
    if len(strides) == 2 and strides[0] == strides[1] > 1:
        image = channels_first(
            b, b.op(DepthToSpace, sums, block_size=strides[0], channel_major=True)
        )
    else:
        image = _interleaved(b, channels_first(b, sums), strides)
    return channels_last(b, b.slice(image, (0, 0, *starts), (*dims(image)[:2], *sizes)))


@spelling
def conv_transpose_by_spreading(
    op: ConvTranspose, b: SpellingBuilder, x: Value, *_: Value
) -> Rewrite:
    """conv_transpose(x) = a convolution of x spread out with zeros, for weights of run time"""
    return spread_and_convolve(b, x, op.filter(b), op.window)


@spelling
def resize_by_picking(op: Resize, b: SpellingBuilder, x: Value) -> Rewrite:
    """A nearest resize = a gather along each axis. The last comes first, as it is the slowest"""
    if op.filter != "NEAREST" or op.crops:
        return None
    for axis in op.changed_axes()[::-1]:
        x = picked(b, x, axis.number, nearest_inputs(axis, op.rounding))
    return x


def _band_times(b: SpellingBuilder, x: Value, axis: int, positions: Array, weights: Array) -> Value:
    """Some outputs along an axis, from just the inputs that their taps reach."""
    first, count = int(positions.min()), positions.shape[1]
    matrix = np.zeros((count, int(positions.max()) + 1 - first))
    np.add.at(matrix, (np.arange(count), positions - first), weights)
    x = b.slice_axis(x, axis, first, matrix.shape[1])
    if axis == rank(x) - 1:
        product = b.op(MatMul, b.ranked(x, max(rank(x), 2)), b.tensor(matrix.T, element(x)))
    else:
        columns = b.reshape(x, (*dims(x)[: axis + 1], prod(dims(x)[axis + 1 :])))
        product = b.op(MatMul, b.tensor(matrix, element(x)), columns)
    return b.reshape(product, with_size(dims(x), axis, count))


@spelling
def resize_by_matmul(op: Resize, b: SpellingBuilder, x: Value) -> Rewrite:
    """An interpolating resize = products with constant matrices along each axis, band by band"""
    if op.filter == "NEAREST" or op.crops:
        return None
    need_float(x)
    for axis in op.changed_axes()[::-1]:
        count = min(max(axis.size // _INPUTS_IN_A_BAND, 1), len(axis.points))
        b.budget.steps("bands", count)
        b.budget.constant("the weights", len(axis.points) * axis.size // count)
        bands = zip(*(np.array_split(table, count, axis=1) for table in op.taps(axis)))
        x = b.concat([_band_times(b, x, axis.number, *band) for band in bands], axis.number)
    return x
