"""Ops that address elements by index. An index out of range is the caller's error, as in ONNX."""

from __future__ import annotations

from math import prod

from tosa_lite.dialects import lite
from tosa_lite.from_onnx.builder import NodeBuilder
from tosa_lite.from_onnx.casts import cast_to
from tosa_lite.from_onnx.indexing import from_start, gather_along, take
from tosa_lite.from_onnx.operands import (
    Value,
    array,
    axis_in,
    dims,
    is_empty,
    known,
    need,
    need_one_of,
    rank,
    replaced,
)
from tosa_lite.from_onnx.reduction import total
from tosa_lite.from_onnx.table import converts
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I32, I64


@converts("Gather", takes_empty=True)
def gather(b: NodeBuilder, x: Value, indices: Value, *, axis: int = 0) -> Value:
    """gather; slices where constant indices come in a few runs."""
    axis = axis_in(axis, rank(x))
    indices = from_start(b, indices, dims(x)[axis])
    positions = known(indices)
    if positions is None:
        return gather_along(b, x, axis, indices)
    return b.reshape(take(b, x, axis, positions.ravel()), replaced(dims(x), axis, *positions.shape))


def _strides(sizes: tuple[int, ...]) -> Array:
    return np.array([prod(sizes[axis + 1 :]) for axis in range(len(sizes))], np.int64)


@converts("GatherElements")
def gather_elements(b: NodeBuilder, x: Value, indices: Value, *, axis: int = 0) -> Value:
    """A gather from the flat tensor, at index * stride + the other coordinates' offset."""
    axis = axis_in(axis, rank(x))
    others = [n for n in range(rank(x)) if n != axis]
    fits = rank(indices) == rank(x) and all(dims(indices)[n] <= dims(x)[n] for n in others)
    need(fits, f"indices {list(dims(indices))} do not fit data {list(dims(x))}")
    strides = _strides(dims(x)).tolist()
    flat = from_start(b, indices, dims(x)[axis])
    if strides[axis] > 1:
        flat = b.index_product(flat, b.like(strides[axis], flat))
    for other in others:
        if dims(indices)[other] > 1:
            flat = b.add(flat, b.scaled(b.positions(indices, other), strides[other]))
    return gather_along(b, b.reshape(x, (-1,)), 0, flat)


def _rows(b: NodeBuilder, x: Value, indices: Value, batch_dims: int) -> tuple[Value, Value]:
    """`x` as [batch, rows, rest], and the row that each list of coordinates names."""
    fits = 0 <= batch_dims < rank(indices) and 0 < dims(indices)[-1] <= rank(x) - batch_dims
    fits = fits and dims(indices)[:batch_dims] == dims(x)[:batch_dims]
    need(fits, f"indices {list(dims(indices))} do not fit data {list(dims(x))}")
    sizes = dims(x)[batch_dims : batch_dims + dims(indices)[-1]]
    batch = prod(dims(x)[:batch_dims])
    coordinates = from_start(b, b.reshape(indices, (batch, -1, len(sizes))), np.array(sizes))
    rows = total(b, b.index_product(coordinates, b.tensor(_strides(sizes), I64)), [2])
    return b.reshape(x, (batch, prod(sizes), -1)), b.cast(rows, I32)


@converts("GatherND")
def gather_nd(b: NodeBuilder, x: Value, indices: Value, *, batch_dims: int = 0) -> Value:
    """A gather at the coordinates' row-major position."""
    values, rows = _rows(b, x, indices, batch_dims)
    shape = dims(indices)[:-1] + dims(x)[batch_dims + dims(indices)[-1] :]
    return b.reshape(b.gather(values, b.reshape(rows, dims(rows)[:2])), shape)


@converts("ScatterND", takes_empty=True)
def scatter_nd(
    b: NodeBuilder, x: Value, indices: Value, updates: Value, *, reduction: str = "none"
) -> Value:
    """scatter_elements at the coordinates' row-major position."""
    need_one_of("reduction", reduction, "none", "add", "mul", "max", "min")
    if is_empty(updates):
        return x
    values, rows = _rows(b, x, indices, 0)
    shape = dims(indices)[:-1] + dims(x)[dims(indices)[-1] :]
    need(dims(updates) == shape, f"the updates must have the shape {list(shape)}")
    updates = b.reshape(updates, (1, -1, dims(values)[2]))
    if (positions := known(rows)) is not None:  # kept constant at any size: it lowers far better
        rows = b.tensor(np.broadcast_to(positions, dims(updates)), I32)
    rows = b.expand(rows, dims(updates))
    result = b.op(lite.ScatterElements, values, rows, updates, axis=1, reduction=reduction.upper())
    return b.reshape(result, dims(x))


@converts("OneHot")
def one_hot(
    b: NodeBuilder, indices: Value, depth: Value, values: Value, *, axis: int = -1
) -> Value:
    """index == position ? on : off"""
    axis, sizes = axis_in(axis, rank(indices) + 1), array(depth, "depth").ravel()
    need(len(sizes) == 1 and 1 <= sizes[0] <= I32.highest, "'depth' must be one positive number")
    need(dims(values) == (2,), "'values' must be a pair")
    count = int(sizes[0])
    index = b.reshape(cast_to(b, indices, I64), (*dims(indices)[:axis], 1, *dims(indices)[axis:]))
    index = b.add(index, b.select(b.less(index, 0), b.like(count, index), 0))
    is_on = b.equal(index, b.along(b.counting(count), axis, rank(index)))
    return b.select(is_on, b.slice_axis(values, 0, 1, 1), b.slice_axis(values, 0, 0, 1))
