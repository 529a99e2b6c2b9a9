"""Slices with steps."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Ints
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.shape_rules import check_at_least
from tosa_lite.ir.types import Tensor
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.indexing import take_range
from tosa_lite.lowering.operands import IntList, Value, axes_in, dims, element, ints, need, rank
from tosa_lite.lowering.rules import lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import I64
from tosa_lite.operators.base import StaticOp
from tosa_lite.rewriting import Rewrite


class StridedSlice(StaticOp):
    """Along each axis, `size` elements from `start` on, `step` apart. A step may be negative."""

    name = "tosa_lite.strided_slice"
    EFFECT = Effect.MOVES
    input = Operand()
    start = Ints()
    step = Ints()
    size = Ints()
    output = Result()

    @property
    def spans(self) -> list[range]:
        return [
            range(at, at + n * step, step) for at, step, n in zip(self.start, self.step, self.size)
        ]

    def infer(self, x: Tensor) -> Tensor:
        if {len(self.start), len(self.step), len(self.size)} != {x.rank} or not all(self.step):
            raise Invalid(f"needs a start, a size and a step other than 0 for each axis of {x}")
        check_at_least("size", self.size, 1)
        for span, length in zip(self.spans, x.dims):
            if span[0] not in range(length) or span[-1] not in range(length):
                raise Invalid(f"reads outside {x}")
        return Tensor(self.size, x.element)

    def evaluate(self, x: Array) -> Array:
        return x[tuple(slice(s.start, None if s.stop < 0 else s.stop, s.step) for s in self.spans)]


def sliced(b: TensorBuilder, x: Value, spans: Sequence[range]) -> Value:
    start, size = tuple(span.start for span in spans), tuple(map(len, spans))
    step = tuple(span.step if len(span) > 1 else 1 for span in spans)
    if 0 in size:
        return b.splat(0, element(x), size)
    if set(step) <= {1}:
        return b.slice(x, start, size)
    return b.op(StridedSlice, x, start=start, step=step, size=size)


@converts("Slice", opset=13, takes_empty=True)
def strided_slice(
    b: NodeBuilder,
    x: Value,
    starts: IntList,
    ends: IntList,
    axes: IntList | None = None,
    steps: IntList | None = None,
) -> Value:
    firsts, stops = ints(starts, "starts"), ints(ends, "ends")
    chosen = axes_in(range(len(firsts)) if axes is None else axes, rank(x))
    strides = [1] * len(firsts) if steps is None else ints(steps, "steps")
    need(len(firsts) == len(stops) == len(chosen) == len(strides), "its lists differ in length")
    need(all(strides), "a step must not be 0")
    spans = [range(size) for size in dims(x)]
    for axis, first, stop, step in zip(chosen, firsts, stops, strides):
        # Unlike Python, ONNX starts a backward slice at 0 if its start lies before that.
        spans[axis] = spans[axis][max(first, -dims(x)[axis]) : stop : step]
    return sliced(b, x, spans)


@lowering()
def lower_strided_slice(op: StridedSlice, b: TensorBuilder, x: Value) -> Rewrite:
    """strided_slice(x) = a slice, and for each axis with a step a reshape and a slice"""
    boxed = [span if span.step == 1 else range(size) for span, size in zip(op.spans, dims(x))]
    x = b.slice(x, [span.start for span in boxed], [len(span) for span in boxed])
    for axis, span in enumerate(op.spans):
        if span.step != 1:
            x = take_range(b, x, axis, span)
    return x


@spelling
def spell_strided_slice(op: StridedSlice, b: SpellingBuilder, x: Value) -> Rewrite:
    """A negative end would count from the back, so one before the first element is far less."""
    b.need_opset(10)
    ends = [span.stop if span.stop >= 0 else int(I64.lowest) for span in op.spans]
    return b.node("Slice", x, *map(b.ints, (op.start, ends, range(rank(x)), op.step)))
