"""Reductions, global pools, and the ops that compare or add up along an axis."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from math import prod

from tosa_lite.dialects import tosa
from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.lowering import maths
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import (
    IntList,
    Value,
    axes_in,
    axis_in,
    dims,
    element,
    integer,
    is_empty,
    known,
    need,
    need_float,
    rank,
)
from tosa_lite.numerics.elements import I64
from tosa_lite.numerics.shapes import with_size
from tosa_lite.operators.integer_binary import wrapping
from tosa_lite.operators.reduce import largest, mean, smallest, total
from tosa_lite.operators.softmax import row_axes
from tosa_lite.operators.square_root import SquareRoot

Reducer = Callable[[NodeBuilder, Value, Sequence[int]], Value]


def product(b: NodeBuilder, x: Value, axes: Sequence[int]) -> Value:
    """TOSA has no product of integers, so their halves are multiplied until one is left."""
    values = known(x)
    if values is not None:
        return b.tensor(values.prod(tuple(axes), keepdims=True), element(x))
    if element(x).is_float:
        return b.reduce(tosa.ReduceProduct, x, *axes)
    for axis in axes:
        while (size := dims(x)[axis]) > 1:
            x, half = b.pad_axis(x, axis, 0, size % 2, 1), (size + 1) // 2
            x = b.mul(b.slice_axis(x, axis, 0, half), b.slice_axis(x, axis, half, half))
    return x


def sum_of_squares(b: NodeBuilder, x: Value, axes: Sequence[int]) -> Value:
    return total(b, b.mul(x, x), axes)


def l1_norm(b: NodeBuilder, x: Value, axes: Sequence[int]) -> Value:
    return total(b, b.abs(x), axes)


def l2_norm(b: NodeBuilder, x: Value, axes: Sequence[int]) -> Value:
    need_float(x)
    return b.op(SquareRoot, sum_of_squares(b, x, axes))


def log_sum(b: NodeBuilder, x: Value, axes: Sequence[int]) -> Value:
    need_float(x)
    return b.op(tosa.Log, total(b, x, axes))


def log_sum_exp(b: NodeBuilder, x: Value, axes: Sequence[int]) -> Value:
    """The largest value is taken out first, unless it is infinite: inf - inf would be NaN."""
    need_float(x)
    top = largest(b, x, axes)
    top = b.select(maths.is_finite(b, top), top, 0)
    return b.add(log_sum(b, b.op(tosa.Exp, b.sub(x, top)), axes), top)


def reduction(
    reducer: Reducer,
    b: NodeBuilder,
    x: Value,
    axes: IntList | None = None,
    *,
    keepdims: int = 1,
    noop_with_empty_axes: int = 0,
) -> Value:
    """One TOSA reduction for each axis."""
    need(not is_empty(x) or reducer in (total, product), "its input is empty")
    chosen = [] if axes is None else sorted(axes_in(axes, rank(x)))
    if not chosen and not noop_with_empty_axes:
        chosen = list(range(rank(x)))
    result = reducer(b, x, chosen)
    kept = [size for axis, size in enumerate(dims(x)) if axis not in chosen]
    return result if keepdims else b.reshape(result, kept)


def global_pool(reducer: Reducer, b: NodeBuilder, x: Value) -> Value:
    """A reduction of the spatial axes."""
    need(rank(x) >= 2, "the input must have a batch and a channel axis")
    return reducer(b, x, range(2, rank(x)))


for _op_type, _opset, _reducer in (
    ("ReduceL1", 18, l1_norm),
    ("ReduceL2", 18, l2_norm),
    ("ReduceLogSum", 28, log_sum),
    ("ReduceLogSumExp", 28, log_sum_exp),
    ("ReduceProd", 18, product),
    ("ReduceSumSquare", 18, sum_of_squares),
):
    converts(_op_type, opset=_opset, in_float32=True, takes_empty=True)(
        partial(reduction, _reducer)
    )
converts("ReduceSum", opset=13, takes_empty=True)(partial(reduction, total))
converts("ReduceMean", opset=18, takes_empty=True)(partial(reduction, mean))
converts("ReduceMax", opset=20, takes_empty=True)(partial(reduction, largest))
converts("ReduceMin", opset=20, takes_empty=True)(partial(reduction, smallest))
converts("GlobalAveragePool", opset=22)(partial(global_pool, mean))
converts("GlobalMaxPool", opset=22)(partial(global_pool, largest))


@converts("GlobalLpPool", opset=22, in_float32=True)
def global_lp_pool(b: NodeBuilder, x: Value, *, p: int = 2) -> Value:
    """The L1 or L2 norm of the spatial axes."""
    need(p in (1, 2), f"p must be 1 or 2, not {p}")
    return global_pool(l1_norm if p == 1 else l2_norm, b, x)


def arg_extreme(
    cls: type[tosa.ArgExtreme],
    b: NodeBuilder,
    x: Value,
    *,
    axis: int = 0,
    keepdims: int = 1,
    select_last_index: int = 0,
) -> Value:
    """The first extreme; for the last one, the first of the reversed axis."""
    axis = axis_in(axis, rank(x))
    if select_last_index:
        x = b.reverse(x, axis)
    index = b.op(cls, x, axis=axis, element=I64)
    if select_last_index:
        index = b.sub(dims(x)[axis] - 1, index)
    return b.reshape(index, with_size(dims(x), axis, 1)) if keepdims else index


converts("ArgMax", opset=13)(partial(arg_extreme, tosa.ArgMax))
converts("ArgMin", opset=13)(partial(arg_extreme, tosa.ArgMin))


@converts("Hardmax", opset=13)
def hardmax(b: NodeBuilder, x: Value, *, axis: int | None = None) -> Value:
    """1 at argmax(x), else 0."""
    axes, shape = row_axes(b, x, axis), dims(x)
    rows = b.reshape(x, (prod(shape[: axes[0]]), prod(shape[n] for n in axes), -1))
    is_first = b.equal(arg_extreme(tosa.ArgMax, b, rows, axis=1), b.positions(rows, 1))
    return b.reshape(b.cast(is_first, element(x)), shape)


def is_inclusive_and_forward(node: OnnxOp) -> bool:
    """Of a CumSum."""
    return not (node.attrs.get("exclusive") or node.attrs.get("reverse"))


@converts("CumSum", opset=14, in_float32=True)
def cumulative_sum(
    b: NodeBuilder, x: Value, axis: Value, *, exclusive: int = 0, reverse: int = 0
) -> Value:
    """x plus itself shifted by 1, that plus itself shifted by 2, then by 4, and so on."""
    along = axis_in(integer(axis, "axis"), rank(x))
    size = dims(x)[along]

    def shifted(x: Value, distance: int) -> Value:
        before, after = (0, distance) if reverse else (distance, 0)
        return b.slice_axis(b.pad_axis(x, along, before, after), along, after, size)

    x = shifted(x, 1) if exclusive else x
    for step in range((size - 1).bit_length()):
        x = wrapping(b, tosa.Add, x, shifted(x, 1 << step))
    return x
