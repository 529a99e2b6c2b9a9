"""Lowers `tosa_lite.avg_pool`."""

from __future__ import annotations

from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import lite
from tosa_lite.passes.decompose import averages, axes
from tosa_lite.passes.decompose.axes import STILL, SUM
from tosa_lite.passes.decompose.carrier import Carrier
from tosa_lite.passes.decompose.guards import Budget, static_shape
from tosa_lite.passes.decompose.options import MAX_BINS, MAX_BYTES, PoolType
from tosa_lite.rewriting import Builder, Rewrite, rule


@rule
def lower_avg_pool(
    op: lite.AvgPool,
    b: Builder,
    *,
    max_bins: int = MAX_BINS,
    max_bytes: int = MAX_BYTES,
    keep_types: bool = False,
    pool_i16: PoolType = "f32",
) -> Rewrite:
    """avg_pool(x) = avg_pool2d(x), or the sum of its taps over their count"""
    shape = static_shape(op.input, but_batch=True)
    budget, carrier = Budget(max_bytes, max_bins), Carrier.of(op.input, keep_types)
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
    plain = carrier.for_plain_pool(pool_i16)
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
    along = zip(op.window, sizes, outputs)
    counts = [slide.counts(size, n, op.count_include_pad) for slide, size, n in along]
    most = prod(min(slide.kernel, size) for slide, size in zip(window, sizes))
    return averages.by_sums(b, op.input, summed, counts, most, carrier, budget)
