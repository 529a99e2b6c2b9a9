"""AveragePool, with dilation, `ceil_mode` and counted padding."""

from __future__ import annotations

from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import onnx
from tosa_lite.ir.fields import Flag
from tosa_lite.ir.quantized import stored_zero
from tosa_lite.ir.types import Shape, Tensor
from tosa_lite.lowering.budget import static_shape
from tosa_lite.lowering.carrier import Carrier
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.lowering_builder import LoweringBuilder
from tosa_lite.lowering.operands import Value, channels_first, channels_last
from tosa_lite.lowering.rules import strict_lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.numerics import Array
from tosa_lite.operators.pools import averages, axes
from tosa_lite.operators.pools.axes import STILL, SUM
from tosa_lite.operators.pools.meanings import range_averages
from tosa_lite.operators.pools.window_pool import (
    WindowPool,
    as_pool_node,
    is_unusual,
    window_fields,
)
from tosa_lite.rewriting import Rewrite


class AvgPool(WindowPool):
    """The average of each window. Integers round to nearest, with halves away from zero."""

    name = "tosa_lite.avg_pool"
    count_include_pad = Flag(False)

    def infer(self, x: Tensor) -> Tensor:
        stored_zero(x.element)
        return self.pooled_type(x)

    def counts(self, shape: Shape) -> list[Array]:
        """Along each axis of an input of this shape: how many taps count in each window."""
        along = zip(self.window, shape[1:-1], self.output_sizes(shape))
        return [slide.counts(size, n, self.count_include_pad) for slide, size, n in along]

    def evaluate(self, x: Array) -> Array:
        ranges, counts = self.ranges(x.shape), self.counts(x.shape)
        return range_averages(x, ranges, counts, self.result_type.element)


@converts("AveragePool", opset=22, takes_dynamic=True, npus_lack=is_unusual)
def average_pool(b: NodeBuilder, x: Value) -> Value:
    node, strict = b.verified(onnx.AveragePool), b.strict
    fields = window_fields(node, x) | {"count_include_pad": node.count_include_pad}
    return channels_first(strict, strict.op(AvgPool, channels_last(strict, x), **fields))


@strict_lowering()
def lower_avg_pool(op: AvgPool, b: LoweringBuilder) -> Rewrite:
    """avg_pool(x) = avg_pool2d(x), or the sum of its taps over their count"""
    shape = static_shape(op.input, but_batch=True)
    budget, carrier = b.budget, Carrier.of(op.input, b.options.keep_types)
    sizes, outputs = shape[1:-1], op.output_sizes(shape)
    window = list(map(axes.trimmed, op.window, sizes, outputs))
    counted = [
        (slide.before, min(slide.after, declared.after))
        if op.count_include_pad
        else (0, min(slide.after, 0))
        for slide, declared in zip(window, op.window)
    ]
    uncounted = [
        slide._replace(before=slide.before - before, after=slide.after - after)
        for slide, (before, after) in zip(window, counted)
    ]
    plain = carrier.for_plain_pool(b.options.pool_i16)
    if averages.fits_pool(uncounted, plain):
        # TOSA's pool counts no padding, so what does count is padded before it.
        x = axes.extend(b, plain.enter(b, op.input), counted, plain.zero, budget)
        if set(uncounted) != {STILL}:
            x = b.avg_pool2d(*axes.as_image(b, x, uncounted), plain.zero)
        return plain.leave(b, b.reshape(x, (shape[0], *outputs, shape[-1])))

    def summed(x: SSAValue) -> SSAValue:
        for axis, slide in enumerate(window, start=1):
            x = axes.combine_windows(b, x, axis, slide, SUM, budget)
        return x

    budget.constant("its divisors", prod(outputs))
    most = prod(min(slide.kernel, size) for slide, size in zip(window, sizes))
    return averages.by_sums(b, op.input, summed, op.counts(shape), most, carrier, budget)


@spelling
def spell_avg_pool(op: AvgPool, b: SpellingBuilder, x: Value) -> Rewrite:
    counts_pad = int(op.count_include_pad)
    return as_pool_node(op, b, "AveragePool", dilated_since=19, count_include_pad=counts_pad)
