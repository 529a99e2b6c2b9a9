"""Sums, means and average pools. Each rounds once to the result's grid."""

from __future__ import annotations

from math import prod

from tosa_lite.dialects import tosa
from tosa_lite.lowering.operands import Value, dims, element, need, rank
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I16, I32
from tosa_lite.numerics.windows import Slide, fields_of, outer_product
from tosa_lite.operators.pools.adaptive_pools import AdaptiveAvgPool2d
from tosa_lite.operators.pools.avg_pool import AvgPool
from tosa_lite.operators.reduce import Reduce
from tosa_lite.quantization.integer.convolutions import convolved, padded_first
from tosa_lite.quantization.integer.fixed_point import centred, rescaled, rounded, scaled_by
from tosa_lite.quantization.integer.forms import Fixed, FormBuilder, Grid, form
from tosa_lite.quantization.integer.products import dense
from tosa_lite.quantization.integer.weights import Weights

_MAX_KERNEL_SIDE = 64
MAX_PADDED_AVERAGE = 8  # the largest window in which every NPU leaves out padding itself
_DEPTHS = 16, 8  # the channels of an image in which an NPU adds up columns, best first
_FRACTION = 128  # i8 less its zero point, times this, fits i16


def _window_sums(
    b: FormBuilder, x: Fixed, window: list[Slide], factor: float, grid: Grid | None = None
) -> Value:
    """A depthwise convolution with ones."""
    channels = dims(x.value)[-1]
    ones = np.ones((channels, *(slide.kernel for slide in window), 1), np.int32)
    weights = Weights(ones, np.full(channels, factor))
    return convolved(b, x, weights, np.zeros(channels), window, channels, grid)


@form
def total(op: Reduce, b: FormBuilder) -> Value | None:
    """qcast(sum(x)) = rescale(a convolution with ones), and likewise a mean"""
    if op.reducer not in ("SUM", "MEAN"):
        return None
    x, shape = b.fixed(op.input), dims(op.input)
    summed = [axis for axis in sorted(op.axes) if shape[axis] > 1]
    count = prod(shape[axis] for axis in summed)
    factor = 1 / count if op.reducer == "MEAN" else 1
    if summed == [len(shape) - 1]:
        return dense(b, x, Weights(np.ones((1, count), np.int32), np.array([factor])))
    kept = [axis for axis in range(len(shape)) if axis not in summed]
    batch = [0] if 0 in kept and shape[0] == 1 else []  # a batch of one stays in front
    image = b.transpose(x.value, (*batch, *summed, *kept[len(batch) :]))
    x, height = x.on(image), shape[summed[0]] if summed else 1
    is_image = len(shape) == 4 and len(summed) == 2 and batch and height <= _MAX_KERNEL_SIDE
    if is_image and x.bits == 8 and b.settings.has_int16 and not op.input.has_one_use():
        # Vela would copy a tensor to reshape it for one of its users.
        grid, count = Grid(I16, x.scale), count // height
        x = grid.holding(_window_sums(b, x, [Slide(height), Slide(1)], 1, grid))
    rows = x.on(b.reshape(x.value, (count, prod(op.result_type.dims))))
    return b.reshape(_column_sums(b, rows, factor), op.result_type.dims)


def _column_sums(b: FormBuilder, x: Fixed, factor: float) -> Value:
    """Of a matrix. More rows than a kernel may have are added up in stages."""
    count, columns = dims(x.value)
    height, grid = count, b.grid
    if count > _MAX_KERNEL_SIDE and x.bits > 8:
        need(count * x.reach <= I32.highest, f"a sum of {count} could overflow i32")
        sums = b.reduce(tosa.ReduceSum, b.transpose(centred(b, x).value, (1, 0)), 1)
        return rounded(b, [Fixed(sums, x.scale * factor, 0, count * x.reach)])
    if count > _MAX_KERNEL_SIDE and b.settings.has_int16:
        sides = range(_MAX_KERNEL_SIDE, _MAX_KERNEL_SIDE // 4, -1)
        height = min(sides, key=lambda side: -count % side)
        x = x.on(b.pad_axis(x.value, 0, 0, -count % height, x.zero))
        grid = Grid(I16, x.scale * factor)  # which holds these sums exactly
    parts = dims(x.value)[0] // height
    # With few channels there are few weights to fetch, and a wide image keeps an NPU busy.
    depth = next((n for n in _DEPTHS if parts * columns % n == 0), columns)
    image = x.on(b.reshape(x.value, (1, height, parts * columns // depth, depth)))
    sums = _window_sums(b, image, [Slide(height), Slide(1)], factor, grid)
    if parts == 1:
        return sums
    partial = Fixed(b.reshape(sums, (parts, columns)), grid.scale, 0, height * x.reach)
    return _column_sums(b, partial, 1)


@form
def average_pool(op: AvgPool | AdaptiveAvgPool2d, b: FormBuilder) -> Value:
    """qcast(pool(x)) = pool(x) for one grid, and else rescale(each window's sum / its size)"""
    x = b.fixed(op.input)
    keeps_grid = Grid(element(x.value), x.scale, x.zero) == b.grid
    if isinstance(op, AvgPool) and len(op.kernel) <= 2 and max(op.kernel) <= _MAX_KERNEL_SIDE:
        leaves_out_padding = any(op.pad) and not op.count_include_pad
        if not keeps_grid or (leaves_out_padding and max(op.kernel) > MAX_PADDED_AVERAGE):
            return _by_sums(b, op, x)
    if x.bits > 8 or not keeps_grid:
        b.need_int16()
    if x.bits == 8 and not keeps_grid:
        wide = rescaled(b, x.value, _FRACTION, I16, (x.zero, 0))
        x = Fixed(wide, x.scale / _FRACTION, 0, x.reach * _FRACTION)
    if isinstance(op, AdaptiveAvgPool2d):
        pooled = b.op(AdaptiveAvgPool2d, x.value, output_size=op.output_size)
    else:
        pooled = _averaged(b, op, x)
    if keeps_grid:
        b.has_ties = True
        return pooled
    b.error += x.scale / 2
    return rounded(b, [x.on(pooled)])


def _by_sums(b: FormBuilder, op: AvgPool, x: Fixed) -> Value:
    shape = dims(op.input)
    axes = list(zip(op.window, shape[1:-1], op.output_sizes(shape)))
    window = [slide.giving(outputs, size) for slide, size, outputs in axes]
    counts = outer_product([s.counts(size, n, op.count_include_pad) for s, size, n in axes])
    need(counts.min() > 0, "a window holds only padding")
    if np.ptp(counts) == 0:
        return _window_sums(b, x, window, 1 / counts.max())
    sums = _window_sums(b, x, window, 1, Grid(I32, x.scale))
    return rounded(b, [scaled_by(b, Fixed(sums, x.scale, 0, counts.max() * x.reach), 1 / counts)])


def _averaged(b: FormBuilder, op: AvgPool, x: Fixed) -> Value:
    """An average keeps the zero point, if padding that counts holds it."""
    value, window = x.value, op.window
    if op.count_include_pad:
        value, window = padded_first(b, value, window, x.zero)
    pooled = b.op(AvgPool, value, kernel=op.kernel, ceil_mode=op.ceil_mode, **fields_of(window))
    return b.slice(pooled, (0,) * rank(pooled), op.result_type.dims)
