"""Lowers the pools that are given their output size."""

from __future__ import annotations

from functools import cache
from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import lite
from tosa_lite.ir.types import type_of
from tosa_lite.numerics.windows import Ranges, Slide
from tosa_lite.passes.decompose import averages, axes
from tosa_lite.passes.decompose.axes import MAX, STILL, SUM, Combination
from tosa_lite.passes.decompose.carrier import Carrier, has_pools, is_narrow
from tosa_lite.passes.decompose.guards import Budget, check_addressable, static_shape
from tosa_lite.passes.decompose.max_pool import window_maxima
from tosa_lite.passes.decompose.options import MAX_BINS, MAX_BYTES, PoolType
from tosa_lite.rewriting import Builder, Rewrite, rule

_MAX_SLICED_BINS = 64  # along one axis: what one concat joins
_MAX_POOLS = 256


@rule
def lower_adaptive_max_pool(
    op: lite.AdaptiveMaxPool2d,
    b: Builder,
    *,
    max_bins: int = MAX_BINS,
    max_bytes: int = MAX_BYTES,
    keep_types: bool = False,
    pool_i16: PoolType = "f32",
) -> Rewrite:
    """adaptive_max_pool2d(x) = max_pool2d(x) where bins are uniform, else each bin's reduce_max"""
    budget, carrier = Budget(max_bytes, max_bins), Carrier.of(op.input, keep_types)
    bins = _bins(op, budget)
    window = list(map(axes.as_slide, bins))
    if None not in window:
        carrier = carrier.for_plain_pool(pool_i16)
    poolable = has_pools(carrier.element)
    pooled = [slide if poolable and slide and axes.is_plain(slide) else None for slide in window]
    x = window_maxima(b, carrier.enter(b, op.input), [slide or STILL for slide in pooled], budget)
    for axis, (along, slide) in enumerate(zip(bins, pooled), start=1):
        if slide is None:
            x = _combine_bins(b, x, axis, along, MAX, budget)
    return carrier.leave(b, x)


@rule
def lower_adaptive_avg_pool(
    op: lite.AdaptiveAvgPool2d,
    b: Builder,
    *,
    max_bins: int = MAX_BINS,
    max_bytes: int = MAX_BYTES,
    keep_types: bool = False,
    pool_i16: PoolType = "f32",
) -> Rewrite:
    """adaptive_avg_pool2d(x) = avg_pool2d(x) where bins are uniform, else each bin's sum / size"""
    budget, carrier = Budget(max_bytes, max_bins), Carrier.of(op.input, keep_types)
    bins = _bins(op, budget)
    window = list(map(axes.as_slide, bins))
    largest = [s or Slide(int(along.length.max())) for s, along in zip(window, bins)]
    pools = prod(1 if slide else count for slide, count in zip(window, op.output_size))
    # Integers round once, so their axes cannot be averaged in turn, and sums in i32 are slow.
    is_few = pools == 1 or (is_narrow(carrier.element) and pools <= _MAX_POOLS)
    plain = carrier.for_plain_pool(pool_i16)
    if is_few and averages.fits_pool(largest, plain):
        return plain.leave(b, _pool_by_pool(b, plain.enter(b, op.input), bins, plain.zero))

    def summed(x: SSAValue) -> SSAValue:
        for axis, along in enumerate(bins, start=1):
            x = _combine_bins(b, x, axis, along, SUM, budget)
        return x

    budget.constant("its divisors", prod(op.output_size))
    counts, most = [along.length for along in bins], prod(slide.kernel for slide in largest)
    return averages.by_sums(b, op.input, summed, counts, most, carrier, budget)


def _pool_by_pool(b: Builder, x: SSAValue, bins: list[Ranges], zero: int) -> SSAValue:
    """An `avg_pool2d` for each bin, or for a whole axis of them if they are uniform."""
    images, height, width, channels = type_of(x).dims

    def pieces(along: Ranges, size: int) -> list[tuple[int, int, Slide]]:
        """The start and length of each slice, and the window on it."""
        slide, each = axes.as_slide(along), zip(along.start.tolist(), along.length.tolist())
        return [(0, size, slide)] if slide else [(at, n, Slide(n)) for at, n in each]

    @cache
    def pooled(rows: tuple[int, int, Slide], columns: tuple[int, int, Slide]) -> SSAValue:
        window = rows[2], columns[2]
        piece = b.slice(x, (0, rows[0], columns[0], 0), (images, rows[1], columns[1], channels))
        return piece if set(window) == {STILL} else b.avg_pool2d(piece, window, zero)

    downs, acrosses = map(pieces, bins, (height, width))
    return b.concat([b.concat([pooled(down, a) for a in acrosses], 2) for down in downs], 1)


def _bins(op: lite.AdaptiveMaxPool2d | lite.AdaptiveAvgPool2d, budget: Budget) -> list[Ranges]:
    shape = static_shape(op.input, but_batch=True)
    check_addressable(max(shape[1:3]))
    budget.constant("its bins", max(op.output_size))
    return op.ranges(shape)


def _combine_bins(
    b: Builder, x: SSAValue, axis: int, bins: Ranges, how: Combination, budget: Budget
) -> SSAValue:
    """Along one axis, without a pool, and in a number of ops that the bins' number bounds."""
    tensor, count, slide = type_of(x), len(bins.start), axes.as_slide(bins)
    if slide and (axes.is_tiling(slide, count) or slide.kernel <= axes.FEW_TAPS):
        return axes.combine_windows(b, x, axis, slide, how, budget)
    budget.tensor("its bins", prod(axes.resized(tensor.dims, axis, count)), tensor.element)
    if count > _MAX_SLICED_BINS:
        return axes.gather_bins(b, x, axis, bins, how, budget)
    return axes.slice_bins(b, x, axis, bins, how.along_axis, empty=0)
