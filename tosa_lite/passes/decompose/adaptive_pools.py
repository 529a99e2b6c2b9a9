"""Lowers the pools that are given their output size."""

from __future__ import annotations

from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import lite
from tosa_lite.ir.types import type_of
from tosa_lite.numerics.windows import Ranges
from tosa_lite.passes.decompose import avg_pool, axes
from tosa_lite.passes.decompose.axes import MAX, STILL, SUM, Combination
from tosa_lite.passes.decompose.carrier import Carrier
from tosa_lite.passes.decompose.guards import Budget, check_addressable, static_shape
from tosa_lite.passes.decompose.max_pool import window_maxima
from tosa_lite.passes.decompose.options import MAX_BINS, MAX_BYTES
from tosa_lite.rewriting import Builder, Rewrite, rule

_MAX_SLICED_BINS = 64  # along one axis: what one concat joins


@rule
def lower_adaptive_max_pool(
    op: lite.AdaptiveMaxPool2d,
    b: Builder,
    *,
    max_bins: int = MAX_BINS,
    max_bytes: int = MAX_BYTES,
    keep_types: bool = False,
) -> Rewrite:
    """adaptive_max_pool2d(x) = max_pool2d(x) where bins are uniform, else each bin's reduce_max"""
    budget, carrier = Budget(max_bytes, max_bins), Carrier.of(op.input, keep_types)
    bins = _bins(op, budget)
    window = list(map(axes.as_slide, bins))
    x = window_maxima(b, carrier.enter(b, op.input), [s or STILL for s in window], budget)
    for axis in (1, 2):
        if window[axis - 1] is None:
            x = _uneven(b, x, axis, bins[axis - 1], MAX, budget)
    return carrier.leave(b, x)


@rule
def lower_adaptive_avg_pool(
    op: lite.AdaptiveAvgPool2d,
    b: Builder,
    *,
    max_bins: int = MAX_BINS,
    max_bytes: int = MAX_BYTES,
    keep_types: bool = False,
) -> Rewrite:
    """adaptive_avg_pool2d(x) = avg_pool2d(x) where bins are uniform, else each bin's sum / size"""
    budget, carrier = Budget(max_bytes, max_bins), Carrier.of(op.input, keep_types)
    bins = _bins(op, budget)
    rows, columns = window = list(map(axes.as_slide, bins))
    x = carrier.enter(b, op.input)
    if rows and columns:
        averages = avg_pool.by_pool(b, x, [rows, columns], [(0, 0)] * 2, carrier, budget)
        if averages is not None:
            return carrier.leave(b, averages)
    budget.constant("its divisors", prod(op.output_size))
    x = avg_pool.summands(b, x, carrier, budget)
    for axis, slide in enumerate(window, start=1):
        if slide is None:
            x = _uneven(b, x, axis, bins[axis - 1], SUM, budget)
        else:
            x = axes.combine_windows(b, x, axis, slide, SUM, budget)
    counts = [along.length for along in bins]
    most = prod(int(count.max()) for count in counts)
    return carrier.leave(b, avg_pool.divided(b, x, counts, most, carrier))


def _bins(op: lite.AdaptiveMaxPool2d | lite.AdaptiveAvgPool2d, budget: Budget) -> list[Ranges]:
    shape = static_shape(op.input, but_batch=True)
    check_addressable(max(shape[1:3]))
    budget.constant("its bins", max(op.output_size))
    return op.ranges(shape)


def _uneven(
    b: Builder, x: SSAValue, axis: int, bins: Ranges, how: Combination, budget: Budget
) -> SSAValue:
    tensor, count = type_of(x), len(bins.start)
    budget.tensor("its bins", prod(axes.resized(tensor.dims, axis, count)), tensor.element)
    if count > _MAX_SLICED_BINS:
        return axes.gather_bins(b, x, axis, bins, how, budget)
    return axes.slice_bins(b, x, axis, bins, how.along_axis, empty=0)
