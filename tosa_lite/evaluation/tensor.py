"""The meanings of `tensor`'s casts and reshapes, and of the ops that go with them."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from xdsl.dialects import tensor
from xdsl.dialects.builtin import DYNAMIC_INDEX
from xdsl.ir import Operation

from tosa_lite.evaluation.meanings import Meaning
from tosa_lite.ir.types import DYNAMIC, Shape, type_of
from tosa_lite.numerics import Array, require


def _reshaped(x: Array, shape: Sequence[int]) -> Array:
    fits = min(shape, default=0) >= 0 and prod(shape) == x.size
    require(fits, f"cannot reshape {list(x.shape)} to {list(shape)}")
    return x.reshape(shape)


def _filled_in(sizes: Sequence[int], gap: int, given: Sequence[Any]) -> Shape:
    """The sizes, with the next of `given` for each that is `gap`."""
    gaps = sizes.count(gap)
    require(gaps == len(given), f"has {len(given)} sizes for {gaps} dynamic dimensions")
    remaining = map(int, given)
    return tuple(next(remaining) if size == gap else size for size in sizes)


def _collapse_shape(op: tensor.CollapseShapeOp, x: Array) -> Array:
    groups = [[axis.value.data for axis in group] for group in op.reassociation]
    is_known = all(0 <= axis < x.ndim for group in groups for axis in group)
    require(is_known, f"groups axes that {list(x.shape)} lacks")
    return _reshaped(x, [prod(x.shape[axis] for axis in group) for group in groups])


def _expand_shape(op: tensor.ExpandShapeOp, x: Array, *sizes: Any) -> Array:
    return _reshaped(x, _filled_in(op.static_output_shape.get_values(), DYNAMIC_INDEX, sizes))


def _dim(op: tensor.DimOp, x: Array, axis: Any) -> Array:
    require(0 <= axis < x.ndim, f"asks for axis {axis} of {list(x.shape)}")
    return np.array(x.shape[axis], np.int64)


def _empty(op: tensor.EmptyOp, *sizes: Any) -> Array:
    """Any values are right, so these are zeros, which take no memory."""
    result = type_of(op.tensor)
    shape = _filled_in(result.dims, DYNAMIC, sizes)
    require(min(shape, default=0) >= 0, f"has a negative size in {list(shape)}")
    return np.broadcast_to(np.zeros((), result.element.dtype), shape)


def _from_elements(op: tensor.FromElementsOp, *elements: Any) -> Array:
    return _reshaped(np.array(elements), type_of(op.result).dims)


MEANINGS: dict[type[Operation], Meaning] = {
    tensor.CastOp: lambda op, x: x,
    tensor.ReshapeOp: lambda op, x, shape: _reshaped(x, shape.tolist()),
    tensor.CollapseShapeOp: _collapse_shape,
    tensor.ExpandShapeOp: _expand_shape,
    tensor.DimOp: _dim,
    tensor.EmptyOp: _empty,
    tensor.FromElementsOp: _from_elements,
}
