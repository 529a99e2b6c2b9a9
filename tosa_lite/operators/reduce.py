"""Sums, means and extremes over several axes at once."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from math import prod

from tosa_lite.dialects import tosa
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Enum, EnumAttr, Ints
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering import maths
from tosa_lite.lowering.operands import Value, dims, element, need, rank
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.arithmetic import divide_towards_zero
from tosa_lite.numerics.elements import BOOL, F16, F32, is_float_array, widened
from tosa_lite.operators.base import StaticOp, check_axes
from tosa_lite.rewriting import Rewrite


class Reducer(EnumAttr):
    name = "tosa_lite.reducer"
    CASES = ("SUM", "MEAN", "MAX", "MIN")


class Reduce(StaticOp):
    """Each of `axes` is left with one element. A mean of integers rounds towards zero."""

    name = "tosa_lite.reduce"
    TAKES_EMPTY = True
    input = Operand()
    reducer = Enum(Reducer)
    axes = Ints()
    output = Result()

    @property
    def effect(self) -> Effect:
        return Effect.SELECTS if self.reducer in ("MAX", "MIN") else Effect.SUMS

    def infer(self, x: Tensor) -> Tensor:
        check_axes(self.axes, x)
        shape = tuple(1 if axis in self.axes else size for axis, size in enumerate(x.dims))
        return Tensor(shape, x.element)

    def evaluate(self, x: Array) -> Array:
        values, count = widened(x), prod(x.shape[axis] for axis in self.axes)
        require(count or self.reducer == "SUM", "has nothing to reduce")
        if self.reducer == "MAX":
            return values.max(self.axes, keepdims=True)
        if self.reducer == "MIN":
            return values.min(self.axes, keepdims=True)
        if is_float_array(x):
            sums = values.sum(self.axes, np.float64, keepdims=True)
            return sums / count if self.reducer == "MEAN" else sums
        sums = values.sum(self.axes, keepdims=True)
        return divide_towards_zero(sums, np.array(count)) if self.reducer == "MEAN" else sums


def reduced(reducer: str, b: TensorBuilder, x: Value, axes: Sequence[int]) -> Value:
    if all(dims(x)[axis] == 1 for axis in axes):
        return x
    return b.op(Reduce, x, reducer=reducer, axes=tuple(axes))


total = partial(reduced, "SUM")
mean = partial(reduced, "MEAN")
largest = partial(reduced, "MAX")
smallest = partial(reduced, "MIN")


@lowering()
def lower_extreme(op: Reduce, b: TensorBuilder, x: Value) -> Rewrite:
    """A maximum or minimum = reduce_max or reduce_min along each axis in turn"""
    if op.reducer == "MAX":
        return b.reduce(tosa.ReduceAny if element(x) is BOOL else tosa.ReduceMax, x, *op.axes)
    if op.reducer == "MIN":
        return b.reduce(tosa.ReduceAll if element(x) is BOOL else tosa.ReduceMin, x, *op.axes)
    return None


@lowering(in_float32=True)
def lower_sum(op: Reduce, b: TensorBuilder, x: Value) -> Rewrite:
    """A sum = reduce_sum along each axis in turn, and a mean = that over the count"""
    if op.reducer == "MEAN":
        return maths.mean(b, x, op.axes)
    return b.reduce(tosa.ReduceSum, x, *op.axes) if op.reducer == "SUM" else None


@spelling
def spell_reduce(op: Reduce, b: SpellingBuilder, x: Value) -> Rewrite:
    need(op.axes and element(x) in (F16, F32), "a reduction is written for f32 and f16 only")
    return b.over_axes(f"Reduce{op.reducer.title()}", x, op.axes)


@spelling
def spell_global_pool(op: Reduce, b: SpellingBuilder, x: Value) -> Rewrite:
    op_type = {"MEAN": "GlobalAveragePool", "MAX": "GlobalMaxPool"}.get(op.reducer)
    if op_type is None or not op.axes or sorted(op.axes) != list(range(2, rank(x))):
        return None
    return b.float_node(op_type, x)
