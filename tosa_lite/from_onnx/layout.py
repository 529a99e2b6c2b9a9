"""Ops that move elements without changing them."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from tosa_lite.ir.op import splat_of
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import (
    IntList,
    Value,
    array,
    axes_in,
    axis_in,
    dims,
    element,
    ints,
    is_empty,
    need,
    rank,
)
from tosa_lite.numerics.elements import BOOL, I32, I64
from tosa_lite.operators.cast import cast_to

# Opsets of Dropout.
_FIRST_BOOLEAN_MASK = 10
_FIRST_MASK_OF_ONES = 12  # ONNX Runtime's older masks are zeros


@converts("Identity", opset=25, takes_empty=True)
def identity(b: NodeBuilder, x: Value) -> Value:
    """x"""
    return x


@converts("Dropout", opset=22)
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
    kept = int(opset >= _FIRST_MASK_OF_ONES)
    return [x, b.splat(kept, BOOL if opset >= _FIRST_BOOLEAN_MASK else element(x), dims(x))]


@converts("Reshape", opset=25, takes_empty=True)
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


@converts("Flatten", opset=25, takes_empty=True)
def flatten(b: NodeBuilder, x: Value, *, axis: int = 1) -> Value:
    """reshape"""
    axis = axis if axis == rank(x) else axis_in(axis, rank(x))
    return b.reshape(x, (prod(dims(x)[:axis]), prod(dims(x)[axis:])))


@converts("Squeeze", opset=25, takes_empty=True)
def squeeze(b: NodeBuilder, x: Value, axes: IntList | None = None) -> Value:
    """reshape"""
    ones = [axis for axis, size in enumerate(dims(x)) if size == 1]
    chosen = [] if axes is None else axes_in(axes, rank(x))
    need(set(chosen) <= set(ones), f"an axis of {list(dims(x))} among {chosen} is not of size 1")
    return b.reshape(x, [size for axis, size in enumerate(dims(x)) if axis not in (chosen or ones)])


@converts("Unsqueeze", opset=25, takes_empty=True)
def unsqueeze(b: NodeBuilder, x: Value, axes: IntList) -> Value:
    """reshape"""
    shape = list(dims(x))
    for axis in sorted(axes_in(axes, rank(x) + len(ints(axes, "axes")))):
        shape.insert(axis, 1)
    return b.reshape(x, shape)


@converts("Transpose", opset=25, takes_empty=True)
def transpose(b: NodeBuilder, x: Value, *, perm: Sequence[int] | None = None) -> Value:
    """transpose"""
    perm = range(rank(x))[::-1] if perm is None else perm
    need(sorted(perm) == list(range(rank(x))), f"{list(perm)} is no order of {rank(x)} axes")
    return b.transpose(x, perm)


@converts("Concat", opset=13, takes_empty=True)
def concat(b: NodeBuilder, first: Value, *rest: Value, axis: int) -> Value:
    """concat of the inputs that are not empty."""
    axis = axis_in(axis, rank(first))
    parts = [x for x in (first, *rest) if not is_empty(x)]
    return b.concat(parts or (first, *rest), axis)


@converts("Tile", opset=13, takes_empty=True)
def tile(b: NodeBuilder, x: Value, repeats: Value) -> Value:
    """tile"""
    counts = ints(repeats, "repeats")
    need(len(counts) == rank(x) and min(counts, default=0) >= 0, f"{counts} are no repeats")
    return b.tile(x, counts)


@converts("Expand", opset=13, takes_empty=True)
def expand(b: NodeBuilder, x: Value, shape: Value) -> Value:
    """tile"""
    sizes = ints(shape, "shape")
    need(min(sizes, default=0) >= 0, f"{sizes} is not a shape")
    x = b.ranked(x, len(sizes))
    sizes = [1] * (rank(x) - len(sizes)) + sizes
    return b.expand(x, tuple(own if size == 1 else size for own, size in zip(dims(x), sizes)))


@converts("Trilu", opset=14)
def triangle(b: NodeBuilder, x: Value, k: Value | None = None, *, upper: int = 1) -> Value:
    """column - row >= k ? x : 0, or <= for the lower one."""
    need(rank(x) >= 2, "the input must be a matrix, or a batch of them")
    diagonal = b.sub(b.positions(x, rank(x) - 1), b.positions(x, rank(x) - 2))
    limit = 0 if k is None else b.reshape(k, ())
    is_kept = b.greater_equal(diagonal, limit) if upper else b.greater_equal(limit, diagonal)
    return b.select(is_kept, x, 0)


@converts("OneHot", opset=28)
def one_hot(
    b: NodeBuilder, indices: Value, depth: Value, values: Value, *, axis: int = -1
) -> Value:
    """index == position ? on : off"""
    axis, sizes = axis_in(axis, rank(indices) + 1), array(depth, "depth").ravel()
    need(len(sizes) == 1 and 1 <= sizes[0] <= I32.highest, "'depth' must be one positive number")
    need(dims(values) == (2,), "'values' must be a pair")
    count = int(sizes[0])
    index = b.unsqueeze(cast_to(b, indices, I64), axis)
    index = b.add(index, b.select(b.less(index, 0), b.like(count, index), 0))
    is_on = b.equal(index, b.along(b.counting(count), axis, rank(index)))
    return b.select(is_on, b.slice_axis(values, 0, 1, 1), b.slice_axis(values, 0, 0, 1))
