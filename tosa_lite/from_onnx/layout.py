"""Ops that move elements without changing them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from math import prod

from tosa_lite.from_onnx.builder import NodeBuilder
from tosa_lite.from_onnx.indexing import take
from tosa_lite.from_onnx.operands import (
    MAX_LISTED,
    Ints,
    Value,
    axes_in,
    axis_in,
    dims,
    element,
    ints,
    is_empty,
    need,
    need_one_of,
    rank,
)
from tosa_lite.from_onnx.table import converts
from tosa_lite.ir.op import splat_of
from tosa_lite.ir.types import type_of
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import BOOL


@converts("Identity", takes_empty=True)
def identity(b: NodeBuilder, x: Value) -> Value:
    """x"""
    return x


@converts("Dropout")
def dropout(
    b: NodeBuilder,
    x: Value,
    ratio: Value | float | None = None,
    training_mode: Value | None = None,
    *,
    seed: int = 0,
) -> list[Value]:
    """x, and a mask that keeps everything. Before opset 12 ONNX leaves the mask open."""
    is_off = training_mode is None or splat_of(training_mode) == 0
    drops_nothing = isinstance(ratio, Value) and splat_of(ratio) == 0
    need(is_off or drops_nothing, "'training_mode' must be constant and false")
    opset = b.node.opset
    kept = int(opset >= 12)  # ONNX Runtime's older masks are zeros
    return [x, b.splat(kept, BOOL if opset >= 10 else element(x), dims(x))]


@converts("Reshape", takes_empty=True)
def reshape(b: NodeBuilder, x: Value, shape: Value, *, allowzero: int = 0) -> Value:
    """reshape, with the sizes written 0 and -1 worked out."""
    given = ints(shape, "shape")
    sizes = [
        dims(x)[axis] if size == 0 and not allowzero and axis < rank(x) else size
        for axis, size in enumerate(given)
    ]
    count = type_of(x).size
    others = -prod(sizes)
    if sizes.count(-1) == 1 and others:
        sizes[sizes.index(-1)] = count // others
    fits = prod(sizes) == count and min(sizes, default=0) >= 0
    need(fits, f"{list(dims(x))} cannot take the shape {given}")
    return b.reshape(x, sizes)


@converts("Flatten", takes_empty=True)
def flatten(b: NodeBuilder, x: Value, *, axis: int = 1) -> Value:
    """reshape"""
    axis = axis if axis == rank(x) else axis_in(axis, rank(x))
    return b.reshape(x, (prod(dims(x)[:axis]), prod(dims(x)[axis:])))


@converts("Squeeze", takes_empty=True)
def squeeze(b: NodeBuilder, x: Value, axes: Ints | None = None) -> Value:
    """reshape"""
    ones = [axis for axis, size in enumerate(dims(x)) if size == 1]
    chosen = [] if axes is None else axes_in(axes, rank(x))
    need(set(chosen) <= set(ones), f"an axis of {list(dims(x))} among {chosen} is not of size 1")
    return b.reshape(x, [size for axis, size in enumerate(dims(x)) if axis not in (chosen or ones)])


@converts("Unsqueeze", takes_empty=True)
def unsqueeze(b: NodeBuilder, x: Value, axes: Ints) -> Value:
    """reshape"""
    shape = list(dims(x))
    for axis in sorted(axes_in(axes, rank(x) + len(ints(axes, "axes")))):
        shape.insert(axis, 1)
    return b.reshape(x, shape)


@converts("Transpose", takes_empty=True)
def transpose(b: NodeBuilder, x: Value, *, perm: Sequence[int] | None = None) -> Value:
    """transpose"""
    perm = range(rank(x))[::-1] if perm is None else perm
    need(sorted(perm) == list(range(rank(x))), f"{list(perm)} is no order of {rank(x)} axes")
    return b.transpose(x, perm)


@converts("Concat", takes_empty=True)
def concat(b: NodeBuilder, first: Value, *rest: Value, axis: int) -> Value:
    """concat of the inputs that are not empty."""
    axis = axis_in(axis, rank(first))
    parts = [x for x in (first, *rest) if not is_empty(x)]
    return b.concat(parts or (first, *rest), axis)


@converts("Split", takes_empty=True)
def split(
    b: NodeBuilder,
    x: Value,
    split: Ints | None = None,
    *,
    axis: int = 0,
    num_outputs: int | None = None,
) -> list[Value]:
    """A slice for each output."""
    axis, count = axis_in(axis, rank(x)), len(b.node.results)
    size = dims(x)[axis]
    sizes = [] if split is None else ints(split, "split")
    if not sizes:
        need(num_outputs == count or size % count == 0, f"{size} has no {count} equal parts")
        sizes = [-(-size // count)] * (count - 1)
        sizes.append(size - sum(sizes))
    fits = len(sizes) == count and sum(sizes) == size and min(sizes) >= 0
    need(fits, f"{size} cannot be split into {count} parts of {sizes}")
    starts = accumulate(sizes, initial=0)
    return [_take_range(b, x, axis, range(at, at + n)) for at, n in zip(starts, sizes)]


def _take_range(b: NodeBuilder, x: Value, axis: int, span: range) -> Value:
    if len(span) == 1 or (span and span.step == 1):
        return b.slice_axis(x, axis, span.start, len(span))
    need(len(span) <= MAX_LISTED, f"it would need a table of {len(span)} positions")
    return take(b, x, axis, np.array(span, np.int64))


@converts("Slice", takes_empty=True)
def strided_slice(
    b: NodeBuilder,
    x: Value,
    starts: Ints,
    ends: Ints,
    axes: Ints | None = None,
    steps: Ints | None = None,
) -> Value:
    """One slice for all the axes with step 1; a reshape, a slice and a reverse for any other."""
    firsts, stops = ints(starts, "starts"), ints(ends, "ends")
    chosen = axes_in(range(len(firsts)) if axes is None else axes, rank(x))
    strides = [1] * len(firsts) if steps is None else ints(steps, "steps")
    need(len(firsts) == len(stops) == len(chosen) == len(strides), "its lists differ in length")
    need(all(strides), "a step must not be 0")
    spans = [range(size) for size in dims(x)]
    for axis, first, stop, step in zip(chosen, firsts, stops, strides):
        size = dims(x)[axis]
        # Unlike Python, ONNX starts a backward slice at 0 if its start lies before that.
        spans[axis] = spans[axis][max(first, -size) : stop : step]
    boxed = [s if s and s.step == 1 else range(size) for s, size in zip(spans, dims(x))]
    x = b.slice(x, [span.start for span in boxed], [len(span) for span in boxed])
    for axis, (span, box) in enumerate(zip(spans, boxed)):
        x = x if span == box else _take_range(b, x, axis, span)
    return x


@converts("Pad", takes_empty=True)
def pad(
    b: NodeBuilder,
    x: Value,
    pads: Ints,
    value: Value | float | None = None,
    axes: Ints | None = None,
    *,
    mode: str = "constant",
) -> Value:
    """pad, or a concat of mirrored or repeated slices. Pads below 0 crop."""
    need_one_of("mode", mode, "constant", "reflect", "edge", "wrap")
    chosen, amounts = axes_in(range(rank(x)) if axes is None else axes, rank(x)), ints(pads, "pads")
    need(len(amounts) == 2 * len(chosen), f"'pads' must have {2 * len(chosen)} values")
    padding = [(0, 0)] * rank(x)
    for axis, before, after in zip(chosen, amounts, amounts[len(chosen) :]):
        padding[axis] = before, after
    shape = [size + sum(pair) for size, pair in zip(dims(x), padding)]
    need(min(shape, default=1) > 0, f"the pads leave the shape {shape}")
    if mode == "constant":
        growth = [max(amount, 0) for pair in padding for amount in pair]
        x = _pad_with(b, x, growth, 0 if value is None else value)
        return b.slice(x, [max(-before, 0) for before, _ in padding], shape)
    for axis, (before, after) in enumerate(padding):
        kept = range(max(-before, 0), dims(x)[axis] + min(after, 0))
        need(kept and shape[axis] <= MAX_LISTED, "the pads crop the whole input, or are too large")
        widths = max(before, 0), max(after, 0)
        x = take(b, x, axis, np.pad(kept, widths, mode))  # type: ignore[call-overload]
    return x


def _pad_with(b: NodeBuilder, x: Value, padding: Sequence[int], value: Value | float) -> Value:
    if not isinstance(value, Value):
        need(element(x).is_float or not value, "the attribute 'value' is for floats")
        return b.pad(x, padding, value if element(x).is_float else 0)
    need(element(value) == element(x), f"'constant_value' must be {element(x)}, as the input is")
    need(type_of(value).size <= 1, "'constant_value' must be one number")
    number = 0 if is_empty(value) else splat_of(value)
    if number is not None:
        return b.pad(x, padding, number)
    # TOSA pads only with a constant.
    shape = [size if any(padding[2 * n : 2 * n + 2]) else 1 for n, size in enumerate(dims(x))]
    is_inside = b.pad(b.splat(True, BOOL, shape), padding, False)
    return b.select(is_inside, b.pad(x, padding, 0), b.reshape(value, ()))


@converts("CenterCropPad")
def center_crop_pad(
    b: NodeBuilder, x: Value, shape: Value, *, axes: Sequence[int] | None = None
) -> Value:
    """Pad, by half the difference at each end."""
    chosen, sizes = axes_in(range(rank(x)) if axes is None else axes, rank(x)), ints(shape, "shape")
    need(len(sizes) == len(chosen), f"'shape' must have {len(chosen)} values")
    totals = [size - dims(x)[axis] for axis, size in zip(chosen, sizes)]
    before = [int(total / 2) for total in totals]
    return pad(b, x, before + [total - n for total, n in zip(totals, before)], None, chosen)


@converts("Tile", takes_empty=True)
def tile(b: NodeBuilder, x: Value, repeats: Value) -> Value:
    """tile"""
    counts = ints(repeats, "repeats")
    need(len(counts) == rank(x) and min(counts, default=0) >= 0, f"{counts} are no repeats")
    return b.tile(x, counts)


@converts("Expand", takes_empty=True)
def expand(b: NodeBuilder, x: Value, shape: Value) -> Value:
    """tile"""
    sizes = ints(shape, "shape")
    need(min(sizes, default=0) >= 0, f"{sizes} is not a shape")
    x = b.ranked(x, len(sizes))
    sizes = [1] * (rank(x) - len(sizes)) + sizes
    return b.expand(x, tuple(own if size == 1 else size for own, size in zip(dims(x), sizes)))


@converts("DepthToSpace")
def depth_to_space(b: NodeBuilder, x: Value, *, blocksize: int, mode: str = "DCR") -> Value:
    """reshape, transpose, reshape, with the channels last, as a convolution leaves them."""
    need_one_of("mode", mode, "DCR", "CRD")
    need(rank(x) == 4 and blocksize > 0, "it needs rank 4 and a positive block size")
    batch, depth, height, width = dims(x)
    channels, spare = divmod(depth, blocksize**2)
    need(not spare, f"{depth} channels do not make blocks of {blocksize}")
    x = b.transpose(x, (0, 2, 3, 1))
    if mode == "DCR":
        blocks = b.reshape(x, (batch * height, width, blocksize, blocksize * channels))
        x = b.transpose(blocks, (0, 2, 1, 3))
    else:
        blocks = b.reshape(x, (batch * height, width, channels, blocksize, blocksize))
        x = b.transpose(blocks, (0, 3, 1, 4, 2))
    x = b.reshape(x, (batch, height * blocksize, width * blocksize, channels))
    return b.transpose(x, (0, 3, 1, 2))


@converts("SpaceToDepth")
def space_to_depth(b: NodeBuilder, x: Value, *, blocksize: int) -> Value:
    """The reverse of DepthToSpace in DCR mode."""
    need(rank(x) == 4 and blocksize > 0, "it needs rank 4 and a positive block size")
    batch, channels, height, width = dims(x)
    need(height % blocksize == width % blocksize == 0, f"blocks of {blocksize} do not fit")
    rows, columns = height // blocksize, width // blocksize
    x = b.transpose(x, (0, 2, 3, 1))
    blocks = b.reshape(x, (batch * rows, blocksize, columns, blocksize * channels))
    x = b.reshape(
        b.transpose(blocks, (0, 2, 1, 3)), (batch, rows, columns, blocksize**2 * channels)
    )
    return b.transpose(x, (0, 3, 1, 2))


@converts("Trilu")
def triangle(b: NodeBuilder, x: Value, k: Value | None = None, *, upper: int = 1) -> Value:
    """column - row >= k ? x : 0, or <= for the lower one."""
    need(rank(x) >= 2, "the input must be a matrix, or a batch of them")
    diagonal = b.sub(b.positions(x, rank(x) - 1), b.positions(x, rank(x) - 2))
    limit = 0 if k is None else b.reshape(k, ())
    is_kept = b.greater_equal(diagonal, limit) if upper else b.greater_equal(limit, diagonal)
    return b.select(is_kept, x, 0)
