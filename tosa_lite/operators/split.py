"""Split."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Int, Ints
from tosa_lite.ir.operands import Operand, Results
from tosa_lite.ir.shape_rules import check_at_least, check_axis
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.indexing import take_range
from tosa_lite.lowering.operands import (
    IntList,
    Value,
    axis_in,
    constant_behind,
    dims,
    ints,
    need,
    rank,
)
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.shapes import with_size
from tosa_lite.operators.base import StaticOp
from tosa_lite.rewriting import Rewrite


class Split(StaticOp):
    """Cuts an axis into parts of these `sizes`."""

    name = "tosa_lite.split"
    EFFECT = Effect.MOVES
    input = Operand()
    axis = Int()
    sizes = Ints()
    parts = Results()

    def infer(self, x: Tensor) -> Sequence[Tensor]:
        check_axis(self.axis, x)
        check_at_least("sizes", self.sizes, 1)
        if not self.sizes or sum(self.sizes) != x.dims[self.axis]:
            raise Invalid(f"cannot cut axis {self.axis} of {x} into {list(self.sizes)}")
        return [Tensor(with_size(x.dims, self.axis, size), x.element) for size in self.sizes]

    def evaluate(self, x: Array) -> list[Array]:
        return np.split(x, np.cumsum(self.sizes[:-1], dtype=int), self.axis)


@converts("Split", opset=18, takes_empty=True)
def split(
    b: NodeBuilder,
    x: Value,
    split: IntList | None = None,
    *,
    axis: int = 0,
    num_outputs: int | None = None,
) -> list[Value]:
    axis, count = axis_in(axis, rank(x)), len(b.node.results)
    size = dims(x)[axis]
    sizes = [] if split is None else ints(split, "split")
    if not sizes:
        need(num_outputs == count or size % count == 0, f"{size} has no {count} equal parts")
        sizes = [-(-size // count)] * (count - 1)
        sizes.append(size - sum(sizes))
    fits = len(sizes) == count and sum(sizes) == size and min(sizes) >= 0
    need(fits, f"{size} cannot be split into {count} parts of {sizes}")
    if constant_behind(x) is not None or 0 in sizes or count == 1:
        return _slices(b, x, axis, sizes)
    return list(b.build(Split, x, results=count, axis=axis, sizes=tuple(sizes)).results)


@lowering()
def lower_split(op: Split, b: TensorBuilder, x: Value) -> Rewrite:
    """split(x) = a slice for each part"""
    return _slices(b, x, op.axis, op.sizes)


def _slices(b: TensorBuilder, x: Value, axis: int, sizes: Sequence[int]) -> list[Value]:
    starts = accumulate(sizes, initial=0)
    return [take_range(b, x, axis, range(start, start + n)) for start, n in zip(starts, sizes)]


@spelling
def spell_split(op: Split, b: SpellingBuilder, x: Value) -> Rewrite:
    b.need_opset(13)
    b.need_usual_float("Split", x)
    parts = op.inferred_types()
    return b.nodes("Split", [x, b.ints(op.sizes)], parts, {"axis": op.axis}).results
