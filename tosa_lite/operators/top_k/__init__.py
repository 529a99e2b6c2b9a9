"""TopK."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Flag, Int
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.shape_rules import check_axis
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering.budget import check_addressable
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, axis_in, dims, element, integer, known, need, rank
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import I32, I64, widened
from tosa_lite.numerics.shapes import with_size
from tosa_lite.operators.base import StaticOp
from tosa_lite.operators.top_k.plans import Search, at_positions
from tosa_lite.rewriting import Rewrite


class TopK(StaticOp):
    """The `k` largest or smallest values along an axis, in order, and their i32 positions.

    Of equal values the one at the lower position comes first. NaN is larger than any number.
    """

    name = "tosa_lite.top_k"
    EFFECT = Effect.SELECTS
    IS_STEPWISE = True
    input = Operand()
    k = Int()
    axis = Int()
    largest = Flag(True)
    values = Result()
    indices = Result()

    def infer(self, x: Tensor) -> Sequence[Tensor]:
        check_axis(self.axis, x)
        if not (x.element.is_float or x.element.is_integer):
            raise Invalid(f"orders floats and integers, not {x.element}")
        if not 1 <= self.k <= x.dims[self.axis]:
            raise Invalid(f"needs k from 1 to {x.dims[self.axis]}, not {self.k}")
        shape = with_size(x.dims, self.axis, self.k)
        return Tensor(shape, x.element), Tensor(shape, I32)

    def evaluate(self, x: Array) -> Sequence[Array]:
        if self.largest:  # backwards, a stable rising order has the later of two equals first
            rising = np.argsort(np.flip(widened(x), self.axis), self.axis, kind="stable")
            order = x.shape[self.axis] - 1 - np.flip(rising, self.axis)
        else:
            order = np.argsort(widened(x), self.axis, kind="stable")
        indices = np.take(order, np.arange(self.k), self.axis)
        return np.take_along_axis(x, indices, self.axis), indices


@converts("TopK", opset=24, takes_empty=True)
def top_k(
    b: NodeBuilder, x: Value, k: Value | int, *, axis: int = -1, largest: int = 1, sorted: int = 1
) -> Sequence[Value]:
    """Without `sorted` any order will do, so the sorted one does."""
    axis, count = axis_in(axis, rank(x)), integer(k, "k")
    need(0 <= count <= dims(x)[axis], f"k must be from 0 to {dims(x)[axis]}, not {count}")
    if 0 in (shape := with_size(dims(x), axis, count)):
        return b.splat(0, element(x), shape), b.splat(0, I64, shape)
    op = b.build(TopK, x, results=2, k=count, axis=axis, largest=bool(largest))
    if (constant := known(x)) is not None:
        values, indices = op.evaluate(constant)
        return b.tensor(values, element(x)), b.tensor(indices, I64)
    return op.results[0], b.cast(op.results[1], I64)


@lowering()
def lower_top_k(op: TopK, b: TensorBuilder, x: Value) -> Rewrite:
    """top_k(x) = x at the positions that repeated maxima, ranks or a sort find, the cheapest"""
    shape, axis = dims(x), op.axis
    outer, length, inner = prod(shape[:axis]), shape[axis], prod(shape[axis + 1 :])
    check_addressable(4 * prod(shape))
    rows = b.reshape(b.transpose(b.reshape(x, (outer, length, inner)), (0, 2, 1)), (-1, length))
    positions = Search(b, op.k, outer * inner, op.largest).positions(b.widened(rows))

    def restored(found: Value) -> Value:
        found = b.transpose(b.reshape(found, (outer, inner, op.k)), (0, 2, 1))
        return b.reshape(found, op.result_type.dims)

    return [restored(at_positions(b, rows, positions)), restored(positions)]
