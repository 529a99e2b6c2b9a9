"""Ops whose results are known now, as TOSA's shapes are static. They leave only a constant."""

from __future__ import annotations

from math import ceil, isfinite, prod

from tosa_lite.ir.constants import Constant
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import (
    MAX_LISTED,
    Value,
    array,
    dims,
    element,
    ints,
    need,
    rank,
)
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import F32, I64
from tosa_lite.operators.cast import element_named
from tosa_lite.rewriting import Decline


@converts("Constant", opset=25)
def constant(b: NodeBuilder) -> Value:
    """const"""
    if b.node.constant is None:
        raise Decline("its value is not a dense tensor of numbers")
    return b.const(b.node.constant)


@converts("Shape", opset=25, takes_empty=True)
def shape(b: NodeBuilder, x: Value, *, start: int = 0, end: int | None = None) -> Value:
    """The sizes of the axes from `start` to `end`."""
    return b.tensor(dims(x)[start:end], I64)


@converts("Size", opset=25, takes_empty=True)
def size(b: NodeBuilder, x: Value) -> Value:
    """The number of elements."""
    return b.tensor(prod(dims(x)), I64)


@converts("ConstantOfShape", opset=25, takes_empty=True)
def constant_of_shape(b: NodeBuilder, shape: Value, *, value: Constant | None = None) -> Value:
    """A splat."""
    sizes = ints(shape, "shape")
    need(min(sizes, default=0) >= 0, f"{sizes} is not a shape")
    if value is None:
        return b.splat(0, F32, sizes)
    need(value.type.size == 1, "'value' must be one number")
    return b.splat(value.splat_value(), value.type.element, sizes)


@converts("Range", opset=27)
def number_range(
    b: NodeBuilder, start: Value, limit: Value, delta: Value, *, stash_type: int = 1
) -> Value:
    """start + n * delta, up to the limit."""
    parts = array(start, "start"), array(limit, "limit"), array(delta, "delta")
    need(all(part.size == 1 for part in parts), "its inputs must be scalars")
    first, stop, step = (part.item() for part in parts)
    need(step and all(map(isfinite, (first, stop, step))), "the range has no end")
    steps = (stop - first) / step
    need(isfinite(steps), "the range is too long")
    count = ceil(steps) if element(start).is_float else -((first - stop) // step)
    need(count <= MAX_LISTED, f"it would need a table of {count} numbers")
    return b.tensor(first + np.arange(max(count, 0)) * step, element(start))


@converts("EyeLike", opset=22)
def eye_like(b: NodeBuilder, x: Value, *, dtype: int | None = None, k: int = 0) -> Value:
    """column - row == k"""
    need(rank(x) == 2, "the input must be a matrix")
    diagonal = b.equal(b.sub(b.positions(x, 1), b.positions(x, 0)), k)
    return b.cast(diagonal, element(x) if dtype is None else element_named(dtype))


@converts("NonZero", opset=13)
def non_zero(b: NodeBuilder, x: Value) -> Value:
    """Only of a constant, since the values decide the shape."""
    need(rank(x), "the input must not be a scalar")
    return b.tensor(np.array(np.nonzero(array(x, "X"))), I64)
