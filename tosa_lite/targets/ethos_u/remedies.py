"""Remedies for pools, moves and selections. Each gives the very same integers."""

from __future__ import annotations

from math import prod

from tosa_lite.dialects import tosa
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import Op, defining_op, ints_of, splat_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.lowering.operands import Value, array, dims, element, ints, need, rank
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I8, I16, I32
from tosa_lite.numerics.shapes import with_size
from tosa_lite.numerics.windows import Slide, slides
from tosa_lite.operators.resize.lowerings import Sampling, resized_image
from tosa_lite.quantization.integer.fixed_point import SAFE_BITS, rescaled
from tosa_lite.quantization.integer.tables import BYTES, looked_up
from tosa_lite.rewriting import Rewrite
from tosa_lite.targets.constant_indices import joined_slices, runs_of, scatter_as_gather
from tosa_lite.targets.ethos_u.convolutions import narrow_stride, subsampled

Pool = tosa.MaxPool2d | tosa.AvgPool2d
UPSCALES = 2, 4, 8  # that the Ethos-U55 has


def window_of(op: Pool) -> list[Slide]:
    return slides(op.kernel, op.stride, op.pad)


def tiles_its_input(op: Pool) -> bool:
    return op.kernel == op.stride and not any(op.pad)


@lowering()
def pool_patches(op: Pool, b: TensorBuilder, x: Value, *zeros: Value) -> Rewrite:
    """pool(x), in windows that tile it = pool(x with each window as one row)"""
    if not tiles_its_input(op):
        return None
    (batch, rows, columns, channels), (down, across) = op.result_type.dims, op.kernel
    patches = b.transpose(b.reshape(x, (batch * rows, down, columns, -1)), (0, 2, 1, 3))
    image = b.reshape(patches, (1, batch * rows * columns, down * across, channels))
    pooled = b.clone(op, [image, *zeros], kernel=(1, down * across), stride=(1, 1))
    return b.reshape(pooled, op.result_type.dims)


@lowering()
def pool_and_subsample(op: Pool, b: TensorBuilder, *operands: Value) -> Rewrite:
    """pool(x), with a stride of m * n = every nth of pool(x), with a stride of m"""
    window, steps = zip(*map(narrow_stride, window_of(op), op.result_type.dims[1:3]))
    return subsampled(b, b.clone(op, operands, stride=tuple(s.stride for s in window)), steps)


def _take_by_slices(b: TensorBuilder, x: Value, axis: int, positions: Array) -> Value:
    """NumPy's `take`, without a gather."""
    shape, copies = dims(x), len(positions) // dims(x)[axis]
    if copies > 1 and np.array_equal(positions, np.arange(shape[axis]).repeat(copies)):
        rows = b.reshape(x, (1, prod(shape[: axis + 1]), 1, -1))
        return b.reshape(b.concat([rows] * copies, 2), with_size(shape, axis, len(positions)))
    runs = runs_of(positions)
    need(len(runs) <= b.options.max_bins, f"it would take {len(runs)} slices")
    return joined_slices(b, x, axis, runs)


@lowering()
def gather_by_slices(op: tosa.Gather, b: TensorBuilder, x: Value, indices: Value) -> Rewrite:
    """gather(x, constant) = concat(a slice for each run of indices)"""
    positions = array(indices, "indices")
    need(0 <= positions.min() <= positions.max() < dims(x)[1], "an index is out of range")
    if (positions == positions[0]).all():
        return _take_by_slices(b, x, 1, positions[0])
    images = (b.slice_axis(x, 0, n, 1) for n in range(len(positions)))
    return b.concat([_take_by_slices(b, image, 1, own) for image, own in zip(images, positions)], 0)


@lowering()
def scatter_by_gather(
    op: tosa.Scatter, b: TensorBuilder, x: Value, indices: Value, updates: Value
) -> Rewrite:
    """scatter(x, constant, updates) = gather(concat(x, updates), constant)"""
    return scatter_as_gather(b, x, array(indices, "indices"), updates)


def half_pixel(factor: int) -> Sampling:
    return Sampling(2 * factor, 2, 1 - factor, factor - 1)


def samplings_of(op: tosa.Resize) -> list[Sampling]:
    scale, offset, border = (ints_of(x) or () for x in operands_of(op)[1:])
    return list(map(Sampling, scale[::2], scale[1::2], offset, border))


@lowering()
def resize_by_copies(op: tosa.Resize, b: TensorBuilder, x: Value, *_: Value) -> Rewrite:
    """resize(x), by the nearest input = the NPU's own upscaling, or else slices"""
    if op.mode != "NEAREST_NEIGHBOR":
        return None
    picks, factors = [], []
    for size, count, own in zip(dims(x)[1:3], op.result_type.dims[1:3], samplings_of(op)):
        points = np.arange(count) * own.denominator + own.offset
        picks.append(((2 * points + own.numerator) // (2 * own.numerator)).clip(0, size - 1))
        is_repeat = np.array_equal(picks[-1], np.arange(size).repeat(count // size))
        factors.append(count // size if is_repeat else 0)
    if dims(x)[0] == 1 and set(factors) <= set(UPSCALES):
        return resized_image(b, x, half_pixel(factors[0]), half_pixel(factors[1]), op.mode)
    return _take_by_slices(b, _take_by_slices(b, x, 2, picks[1]), 1, picks[0])


@lowering()
def slice_axis_by_axis(
    op: tosa.Slice, b: TensorBuilder, x: Value, start: Value, *_: Value
) -> Rewrite:
    """slice(x) = for each axis, a slice of x as three axes"""
    for axis, (first, size) in enumerate(zip(ints(start, "start"), op.result_type.dims)):
        shape = dims(x)
        rows = b.reshape(x, (prod(shape[:axis]), shape[axis], prod(shape[axis + 1 :])))
        x = b.reshape(b.slice_axis(rows, 1, first, size), with_size(shape, axis, size))
    return x


@lowering()
def reverse_columns(op: tosa.Reverse, b: TensorBuilder, x: Value) -> Rewrite:
    """reverse(x) = reverse(x as an image, whose columns are that axis)"""
    shape = dims(x)
    image = b.reshape(x, (1, prod(shape[: op.axis]), shape[op.axis], -1))
    return b.reshape(b.reverse(image, 2), shape)


def _along_channels(b: TensorBuilder, op: tosa.ArgMax) -> Value:
    """The input as an image whose channels are the axis."""
    order = [*(axis for axis in range(rank(op.input)) if axis != op.axis), op.axis]
    *outer, count = (dims(op.input)[axis] for axis in order)
    shape = 1, prod(outer[:-1]), prod(outer[-1:]), count
    return b.reshape(b.transpose(op.input, order), shape)


@lowering()
def argmax_of_channels(op: tosa.ArgMax, b: TensorBuilder, x: Value) -> Rewrite:
    """argmax(x) = argmax(x with that axis last)"""
    if rank(x) == 4 and dims(x)[0] == 1 and op.axis == 3:
        return None
    return b.reshape(b.clone(op, [_along_channels(b, op)], axis=3), op.result_type.dims)


@lowering()
def argmax_by_scores(op: tosa.ArgMax, b: TensorBuilder, x: Value) -> Rewrite:
    """argmax(x) = n - max(n * (x - max(x)) + n - position), as only a maximum scores above 0"""
    image, count = _along_channels(b, op), dims(x)[op.axis]
    need(count <= min(2 ** (SAFE_BITS - element(x).bits), I16.highest), "its axis is too long")
    largest = b.reduce(tosa.ReduceMax, image, 3)
    below = b.sub(rescaled(b, image, count, I32), rescaled(b, largest, count, I32))
    scores = rescaled(b, b.add(below, b.tensor(count - np.arange(count), I32)), 1, I16)
    best = rescaled(b, b.reduce(tosa.ReduceMax, scores, 3), 1, I32)
    return b.reshape(b.sub(count, best), op.result_type.dims)


@lowering()
def look_up_bytes(op: tosa.Elementwise, b: TensorBuilder, x: Value, *others: Value) -> Rewrite:
    """f(x: i8, a number) = table(x)"""
    numbers = [*map(splat_of, others)]
    if element(x) is not I8 or op.result_type[:2] != (dims(x), I8) or None in numbers:
        return None
    return looked_up(b, x, op.evaluate(BYTES.astype(np.int8), *np.array(numbers, np.int8)[:, None]))


@lowering()
def invert_by_subtraction(op: tosa.BitwiseNot, b: TensorBuilder, x: Value) -> Rewrite:
    """bitwise_not(x) = -1 - x"""
    if element(x) is I32:
        return b.sub(-1, x)
    return rescaled(b, b.sub(-1, rescaled(b, x, 1, I32)), 1, element(x))


@lowering()
def narrow_by_rescale(op: tosa.Cast, b: TensorBuilder, x: Value) -> Rewrite:
    """cast(x) = rescale(x), if x is picked from integers as narrow as the result"""
    narrow, pending, seen = op.result_type.element, [x], {x}
    while pending:
        source = defining_op(pending.pop())
        if isinstance(source, tosa.Cast) and element(source.input).bits <= narrow.bits:
            continue
        if isinstance(source, Op) and source.constant is not None:
            values = source.constant.array()
            if narrow.lowest <= values.min() and values.max() <= narrow.highest:
                continue
        if not isinstance(source, Op) or source.IS_CONSTANT or source.effect > Effect.SELECTS:
            return None
        if isinstance(source, tosa.Abs | tosa.Negate | tosa.ArgExtreme):
            return None
        fresh = [each for each in operands_of(source) if element(each) is I32 and each not in seen]
        pending += fresh
        seen.update(fresh)
    return rescaled(b, x, 1, narrow)


@lowering()
def concat_in_32_bits(op: tosa.Concat, b: TensorBuilder, *parts: Value) -> Rewrite:
    """concat(x: i16, y) = rescale(concat(rescale(x), rescale(y))), as Arm's validator demands"""
    if op.result_type.element is not I16:
        return None
    return rescaled(b, b.concat([rescaled(b, x, 1, I32) for x in parts], op.axis), 1, I16)
