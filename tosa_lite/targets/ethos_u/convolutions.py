"""Remedies for convolutions. Each gives the very same integers."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, prod

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.lowering.indexing import take
from tosa_lite.lowering.operands import Value, array, dims, element, need
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I8, I32
from tosa_lite.numerics.shapes import with_size
from tosa_lite.numerics.windows import Slide, fields_of
from tosa_lite.operators.convolution.layers import fitted_to_windows
from tosa_lite.quantization.integer.convolutions import padded_first
from tosa_lite.quantization.integer.products import as_rectangle
from tosa_lite.rewriting import Rewrite
from tosa_lite.targets.ethos_u.layers import Layer

MAX_STRIDE, MAX_DILATION = 3, 2
_FEW_CHANNELS = 4
_LARGE_INPUT, _MANY_OUTPUTS = 1 << 15, 128

LayerEnd = tosa.Rescale | tosa.Convolution


def _framed(b: TensorBuilder, x: Value, axis: int, before: int, size: int, fill: int) -> Value:
    """With padding before it, and then padded or cut to a size."""
    x = b.slice_axis(x, axis, 0, min(dims(x)[axis], max(size - before, 1)))
    x = b.pad_axis(x, axis, before, max(size - before - dims(x)[axis], 0), fill)
    return b.slice_axis(x, axis, 0, size)


def _with_window(
    b: TensorBuilder, layer: Layer, x: Value, weights: Array, window: Sequence[Slide]
) -> Value:
    x, window = fitted_to_windows(b, x, window, layer.input_zero)
    return layer.rebuilt(b, x, weights, window)


def _in_blocks(layer: Layer, weights: Array, axis: int, block: int, lead: int) -> Array:
    """The taps along an axis, after `lead` idle ones, as [blocks, block]."""
    widths = [(0, 0)] * weights.ndim
    widths[axis] = lead, -(lead + weights.shape[axis]) % block
    padded = np.pad(weights, widths, constant_values=layer.weight_zero)
    return padded.reshape(with_size(padded.shape, axis, -1, block))


def _undilated_weights(layer: Layer) -> Array:
    """The weights, with idle taps for the gaps of a dilation."""
    rows, columns = layer.window
    weights = layer.weights
    shape = len(weights), rows.span, columns.span, weights.shape[-1]
    dense = np.full(shape, layer.weight_zero, weights.dtype)
    dense[:, :: rows.dilation, :: columns.dilation] = weights
    return dense


@lowering()
def convolve_blocks(op: LayerEnd, b: TensorBuilder, *_: Value) -> Rewrite:
    """conv(x), with a wide stride = conv(space_to_depth(x)), with a stride of 1"""
    layer = Layer.ending_in(op)
    need(type(layer.conv) is tosa.Conv2d, "only a dense convolution can take blocks of pixels")
    blocks = [slide.stride if slide.stride > MAX_STRIDE else 1 for slide in layer.window]
    return _in_blocks_of_pixels(b, layer, blocks)


def _in_blocks_of_pixels(b: TensorBuilder, layer: Layer, blocks: Sequence[int]) -> Value:
    """Each block of pixels becomes one, with their channels. It must divide the stride."""
    x, weights = layer.conv.input, _undilated_weights(layer)
    window: list[Slide] = []
    for axis in (2, 1):
        slide, block = layer.window[axis - 1], blocks[axis - 1]
        x = b.pad_axis(x, axis, 0, -dims(x)[axis] % block, layer.input_zero)
        weights = _in_blocks(layer, weights, axis, block, -slide.before % block)
        narrow = Slide(weights.shape[axis], slide.stride // block, 1, ceil(slide.before / block))
        window.insert(0, narrow.giving(dims(layer.conv.output)[axis], dims(x)[axis] // block))
    (batch, height, width, channels), (down, across) = dims(x), blocks
    if down > 1:
        x = b.reshape(x, (batch * height // down, down, width // across, across * channels))
        x = b.transpose(x, (0, 2, 1, 3))
    x = b.reshape(x, (batch, height // down, width // across, down * across * channels))
    weights = weights.swapaxes(2, 3)
    return _with_window(b, layer, x, weights.reshape(*weights.shape[:3], -1), window)


def pairs_of_columns_pay(op: tosa.Conv2d) -> bool:
    """The Ethos-U55 works on 8 input channels at once, however few there are."""
    (*_, width, channels), columns = dims(op.input), Layer(op, None).window[1]
    if channels > _FEW_CHANNELS or width % 2 or max(op.dilation) > 1 or columns.stride > 2:
        return False
    if columns.stride == 1 and op.result_type.dims[2] % 2:
        return False
    taps = columns.before % 2 + columns.kernel + 2 - columns.stride
    return ceil(taps / 2) < columns.kernel


@lowering()
def convolve_pairs_of_columns(op: LayerEnd, b: TensorBuilder, *_: Value) -> Rewrite:
    """conv(x) = conv(x with each two columns as one), which gives two columns for a stride of 1"""
    layer = Layer.ending_in(op)
    rows, columns = layer.window
    if columns.stride == 2:
        return _in_blocks_of_pixels(b, layer, (1, 2))
    (batch, height, width, channels), shape = dims(layer.conv.input), dims(layer.conv.output)
    shifted = [
        np.pad(layer.weights, [(0, 0), (0, 0), ends, (0, 0)], constant_values=layer.weight_zero)
        for ends in ((0, 1), (1, 0))
    ]
    weights = _in_blocks(layer, np.concatenate(shifted), 2, 2, columns.before % 2)
    narrow = Slide(weights.shape[2], before=ceil(columns.before / 2))
    window = [rows, narrow.giving(shape[2] // 2, width // 2)]
    pairs = b.reshape(layer.conv.input, (batch, height, width // 2, 2 * channels))
    result = _with_window(b, layer, pairs, weights.reshape(*weights.shape[:3], -1), window)
    return b.reshape(result, shape)


def rereads_a_shared_input(op: tosa.Conv2d) -> bool:
    """Vela leaves a tensor that has several users in DRAM, and a strided window reads it over and
    over: once for each block of output channels."""
    return _is_large_and_strided(op) and any(op.pad) and len(users_of(op.input)) > 1


def skips_pixels_of_a_large_input(op: tosa.Conv2d) -> bool:
    return _is_large_and_strided(op) and dims(op.weight)[1:3] == (1, 1) and not any(op.pad)


def _is_large_and_strided(op: tosa.Conv2d) -> bool:
    is_large = prod(dims(op.input)) >= _LARGE_INPUT and op.result_type.dims[-1] >= _MANY_OUTPUTS
    return is_large and 1 < min(op.stride) <= max(op.stride) <= MAX_STRIDE


@lowering()
def subsample_and_convolve(op: LayerEnd, b: TensorBuilder, *_: Value) -> Rewrite:
    """conv(x), of 1x1 with a stride = conv(max_pool2d(x), of 1x1 with that stride)"""
    layer = Layer.ending_in(op)
    x = b.max_pool2d(layer.conv.input, layer.window)
    return layer.rebuilt(b, x, layer.weights, [Slide(1), Slide(1)])


@lowering()
def convolve_a_padded_copy(op: LayerEnd, b: TensorBuilder, *_: Value) -> Rewrite:
    """conv(x), with padding = conv(pad(x)), whose input is its own and so can stay in SRAM"""
    layer = Layer.ending_in(op)
    x, window = padded_first(b, layer.conv.input, layer.window, layer.input_zero)
    return layer.rebuilt(b, x, layer.weights, window)


def narrow_stride(slide: Slide, outputs: int) -> tuple[Slide, int]:
    """A window with a stride that the NPU has, and how far apart its wanted outputs are."""
    if outputs == 1:
        return slide._replace(stride=1), 1
    stride = next(n for n in range(MAX_STRIDE, 0, -1) if slide.stride % n == 0)
    return slide._replace(stride=stride), slide.stride // stride


def subsampled(b: TensorBuilder, x: Value, steps: Sequence[int]) -> Value:
    for axis, step in enumerate(steps, start=1):
        x = take(b, x, axis, np.arange(0, dims(x)[axis], step))
    return x


@lowering()
def convolve_and_subsample(op: LayerEnd, b: TensorBuilder, *_: Value) -> Rewrite:
    """conv(x), with a stride of m * n = every nth of conv(x), with a stride of m"""
    layer = Layer.ending_in(op)
    window, steps = zip(*map(narrow_stride, layer.window, dims(layer.conv.output)[1:3]))
    return subsampled(b, layer.rebuilt(b, layer.conv.input, layer.weights, window), steps)


@lowering()
def drop_taps_in_padding(op: LayerEnd, b: TensorBuilder, *_: Value) -> Rewrite:
    """conv(x) = conv(x) without the taps that only ever see padding"""
    layer = Layer.ending_in(op)
    x, weights, window = layer.conv.input, layer.weights, []
    for axis, slide in enumerate(layer.window, start=1):
        size, taps = dims(x)[axis], np.arange(slide.kernel) * slide.dilation
        places = slide.starts(dims(layer.conv.output)[axis])[:, None] + taps
        used = np.flatnonzero(((places >= 0) & (places < size)).any(axis=0)).tolist() or [0]
        first, last = used[0], used[-1]
        weights = np.take(weights, range(first, last + 1), axis)
        before = slide.before - first * slide.dilation
        after = slide.after - (slide.kernel - 1 - last) * slide.dilation
        dilation = slide.dilation if last > first else 1
        window.append(Slide(last + 1 - first, slide.stride, dilation, before, after))
    return None if window == layer.window else _with_window(b, layer, x, weights, window)


@lowering()
def convolve_phases(op: LayerEnd, b: TensorBuilder, *_: Value) -> Rewrite:
    """conv(x), dilated by d = conv(every dth row of x), with the d such images one after another"""
    layer = Layer.ending_in(op)
    x, shape, window, lengths = layer.conv.input, dims(layer.conv.output), layer.window, {}
    for axis, slide in enumerate(layer.window, start=1):
        if slide.dilation > MAX_DILATION and slide.kernel > 1:
            need(slide.stride == 1, "it has both a stride and a wide dilation")
            # One image's padding at its end is the next one's at its start.
            shared = min(slide.before, slide.after) if slide.before % slide.dilation == 0 else 0
            size = dims(x)[axis] + slide.before + slide.after - shared
            lengths[axis] = ceil(max(size, shape[axis]) / slide.dilation)
            x = _framed(b, x, axis, slide.before, lengths[axis] * slide.dilation, layer.input_zero)
            x = _interleaved(b, x, axis, slide.dilation)
            window[axis - 1] = Slide(slide.kernel, after=slide.kernel - 1)
    result = layer.rebuilt(b, x, layer.weights, window)
    for axis, length in lengths.items():
        result = b.slice_axis(_interleaved(b, result, axis, length), axis, 0, shape[axis])
    return result


def _interleaved(b: TensorBuilder, x: Value, axis: int, step: int) -> Value:
    """Positions 0, step, 2 * step and so on, then 1, step + 1 and so on."""
    shape = dims(x)
    table = b.reshape(x, (prod(shape[:axis]), shape[axis] // step, step, -1))
    return b.reshape(b.transpose(table, (0, 2, 1, 3)), shape)


@lowering()
def convolve_subpixels(op: LayerEnd, b: TensorBuilder, *_: Value) -> Rewrite:
    """transpose_conv2d(x) = depth_to_space(conv2d(x)), with channels for each phase of a stride"""
    layer = Layer.ending_in(op)
    weights, shape, skipped = layer.weights, dims(layer.conv.output), [0, 0, 0, 0]
    window: list[Slide] = []
    for axis in (2, 1):
        slide, size = layer.window[axis - 1], dims(layer.conv.input)[axis]
        weights = np.flip(_in_blocks(layer, weights, axis, slide.stride, 0), axis)
        first, skipped[axis] = divmod(-slide.before, slide.stride)
        count, kernel = ceil((skipped[axis] + shape[axis]) / slide.stride), weights.shape[axis]
        window.insert(0, Slide(kernel, 1, 1, kernel - 1 - first, first + count - size))
    weights = weights.transpose(2, 4, 0, 1, 3, 5)  # the phases first
    down, across = weights.shape[:2]
    y = _with_window(b, layer, layer.conv.input, weights.reshape(-1, *weights.shape[3:]), window)
    batch, rows, columns, _channels = dims(y)
    y = b.transpose(b.reshape(y, (batch * rows, columns, down, -1)), (0, 2, 1, 3))
    return b.slice(b.reshape(y, (batch, rows * down, columns * across, -1)), skipped, shape)


@lowering()
def convolve_planes(op: LayerEnd, b: TensorBuilder, *_: Value) -> Rewrite:
    """conv3d(x) = conv2d(the planes that one output reads, side by side as channels)"""
    layer = Layer.ending_in(op)
    (depth, *window), shape, weights = layer.window, dims(layer.conv.output), layer.weights
    x = b.pad_axis(layer.conv.input, 1, depth.before, depth.after, layer.input_zero)
    starts = np.arange(shape[1]) * depth.stride
    planes = b.concat([take(b, x, 1, starts + n * depth.dilation) for n in range(depth.kernel)], 4)
    weights = np.moveaxis(weights, 1, 3).reshape(len(weights), *weights.shape[2:4], -1)
    images = b.reshape(planes, (-1, *dims(planes)[2:]))
    return b.reshape(layer.rebuilt(b, images, weights, window), shape)


@lowering()
def convolve_densely(op: LayerEnd, b: TensorBuilder, *_: Value) -> Rewrite:
    """depthwise_conv2d(x) = conv2d(x), with idle weights between the channels"""
    layer = Layer.ending_in(op)
    weights, channels = layer.weights, dims(layer.conv.input)[-1]
    sources = np.arange(len(weights)) // (len(weights) // channels)
    is_own = (sources[:, None] == np.arange(channels))[:, None, None, :]
    dense = np.where(is_own, weights, layer.weight_zero)
    return layer.rebuilt(b, layer.conv.input, dense, layer.window)


@lowering()
def multiply_by_convolution(op: tosa.MatMul, b: TensorBuilder, *_: Value) -> Rewrite:
    """matmul(x, constant) = conv2d(x, constant), with a kernel of 1x1"""
    (batch, rows, inner), is_narrow = dims(op.a), element(op.a) is I8
    need(batch == 1 and is_narrow and constant_of(op.b), "it has no one constant matrix of i8")
    weights = b.const(array(op.b, "b")[0].T[:, None, None, :], I8)
    image, fields = b.reshape(op.a, (1, *as_rectangle(rows), inner)), fields_of([Slide(1)] * 2)
    sums = b.op(
        tosa.Conv2d, image, weights, b.splat(0, I32), op.a_zp, op.b_zp, acc_type=I32, **fields
    )
    return b.reshape(sums, op.result_type.dims)
