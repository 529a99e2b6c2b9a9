"""Softmax, and its logarithm."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_lite.dialects import tosa
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Ints
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering import maths
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, axis_in, need, need_float, rank
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import widened
from tosa_lite.operators.base import StaticOp, check_axes, check_floats
from tosa_lite.rewriting import Rewrite

FIRST_OPSET_WITH_ONE_AXIS = 13  # before it, a row is all the axes from `axis` on


class OverAxes(StaticOp):
    """The elements along `axes` count as one row."""

    input = Operand()
    axes = Ints()
    output = Result()

    def infer(self, x: Tensor) -> Tensor:
        check_floats(x)
        check_axes(self.axes, x)
        if not self.axes:
            raise Invalid("needs at least one axis")
        return x

    def below_maximum(self, x: Array) -> Array:
        return widened(x) - widened(x).max(self.axes, keepdims=True, initial=-np.inf)


class Softmax(OverAxes):
    """exp(x) / sum(exp(x))"""

    name = "tosa_lite.softmax"

    def evaluate(self, x: Array) -> Array:
        exponentials = np.exp(self.below_maximum(x))
        return exponentials / exponentials.sum(self.axes, keepdims=True)


class LogSoftmax(OverAxes):
    """x - log(sum(exp(x)))"""

    name = "tosa_lite.log_softmax"

    def evaluate(self, x: Array) -> Array:
        shifted = self.below_maximum(x)
        return shifted - np.log(np.exp(shifted).sum(self.axes, keepdims=True))


def row_axes(b: NodeBuilder, x: Value, axis: int | None) -> Sequence[int]:
    """The axes that a node's `axis` stands for."""
    need_float(x)
    if b.node.opset >= FIRST_OPSET_WITH_ONE_AXIS:
        return [axis_in(-1 if axis is None else axis, rank(x))]
    return range(axis_in(1 if axis is None else axis, rank(x)), rank(x))


@converts("Softmax", opset=13)
def softmax(b: NodeBuilder, x: Value, *, axis: int | None = None) -> Value:
    return b.op(Softmax, x, axes=tuple(row_axes(b, x, axis)))


@converts("LogSoftmax", opset=13)
def log_softmax(b: NodeBuilder, x: Value, *, axis: int | None = None) -> Value:
    return b.op(LogSoftmax, x, axes=tuple(row_axes(b, x, axis)))


@lowering(in_float32=True)
def lower_softmax(op: Softmax, b: TensorBuilder, x: Value) -> Rewrite:
    """softmax(x) = e / sum(e), where e = exp(x - max(x))"""
    exponentials = b.op(tosa.Exp, b.sub(x, b.reduce(tosa.ReduceMax, x, *op.axes)))
    return maths.divide(b, exponentials, b.reduce(tosa.ReduceSum, exponentials, *op.axes))


@lowering(in_float32=True)
def lower_log_softmax(op: LogSoftmax, b: TensorBuilder, x: Value) -> Rewrite:
    """log_softmax(x) = s - log(sum(exp(s))), where s = x - max(x)"""
    shifted = b.sub(x, b.reduce(tosa.ReduceMax, x, *op.axes))
    sums = b.reduce(tosa.ReduceSum, b.op(tosa.Exp, shifted), *op.axes)
    return b.sub(shifted, b.op(tosa.Log, sums))


@spelling
def spell_softmax(op: Softmax | LogSoftmax, b: SpellingBuilder, x: Value) -> Rewrite:
    first = min(op.axes)
    row = [first] if b.opset >= FIRST_OPSET_WITH_ONE_AXIS else range(first, rank(x))
    need(sorted(op.axes) == list(row), "no `axis` stands for its axes")
    return b.float_node("Softmax" if isinstance(op, Softmax) else "LogSoftmax", x, axis=first)
