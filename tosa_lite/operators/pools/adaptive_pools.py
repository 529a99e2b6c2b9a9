"""The pools that are given their output size."""

from __future__ import annotations

from functools import cache
from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects.tosa.limits import LEVEL_8K
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Ints
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.quantized import stored_zero
from tosa_lite.ir.shape_rules import check_at_least
from tosa_lite.ir.types import Shape, Tensor, type_of
from tosa_lite.lowering.budget import Budget, check_addressable, static_shape
from tosa_lite.lowering.carrier import Carrier, has_pools, is_narrow
from tosa_lite.lowering.lowering_builder import LoweringBuilder
from tosa_lite.lowering.rules import strict_lowering
from tosa_lite.numerics import Array
from tosa_lite.numerics.bins import adaptive_bins
from tosa_lite.numerics.shapes import with_size
from tosa_lite.numerics.windows import Ranges, Slide
from tosa_lite.operators.base import LiteOp, check_poolable
from tosa_lite.operators.pools import averages, axes
from tosa_lite.operators.pools.axes import MAX, STILL, SUM, Combination
from tosa_lite.operators.pools.bins import as_slide, gather_bins, slice_bins
from tosa_lite.operators.pools.maxima import window_maxima
from tosa_lite.operators.pools.meanings import range_averages, range_maxima
from tosa_lite.rewriting import Builder, Rewrite

_MAX_SLICED_BINS = LEVEL_8K.list_size  # along one axis: what one concat joins
_MAX_POOLS = 256


class AdaptivePool(LiteOp):
    """Bin i of m, on an axis of n, is [floor(i * n / m), ceil((i + 1) * n / m))."""

    input = Operand(rank=4)
    output_size = Ints(2)
    output = Result()

    def infer(self, x: Tensor) -> Tensor:
        check_at_least("output_size", self.output_size, 1)
        check_poolable(x)
        return Tensor((x.dims[0], *self.output_size, x.dims[3]), x.element)

    def ranges(self, shape: Shape) -> list[Ranges]:
        return list(map(adaptive_bins, shape[1:3], self.output_size))


class AdaptiveMaxPool2d(AdaptivePool):
    """Cuts the image into `output_size` bins, and takes the maximum of each."""

    name = "tosa_lite.adaptive_max_pool2d"
    EFFECT = Effect.SELECTS

    def evaluate(self, x: Array) -> Array:
        return range_maxima(x, self.ranges(x.shape))


class AdaptiveAvgPool2d(AdaptivePool):
    """Cuts the image into `output_size` bins, and takes the average of each."""

    name = "tosa_lite.adaptive_avg_pool2d"

    def infer(self, x: Tensor) -> Tensor:
        stored_zero(x.element)
        return super().infer(x)

    def evaluate(self, x: Array) -> Array:
        ranges = self.ranges(x.shape)
        return range_averages(x, ranges, [axis.length for axis in ranges], self.result_type.element)


@strict_lowering(canonical=True)
def lower_adaptive_max_pool(op: AdaptiveMaxPool2d, b: LoweringBuilder) -> Rewrite:
    """adaptive_max_pool2d(x) = max_pool2d(x) where bins are uniform, else each bin's reduce_max"""
    budget, carrier = b.budget, Carrier.of(op.input, b.options.keep_types)
    bins = _bins(op, budget)
    window = list(map(as_slide, bins))
    if None not in window:
        carrier = carrier.for_plain_pool(b.options.pool_i16)
    poolable = has_pools(carrier.element)
    pooled = [
        slide if poolable and slide and axes.fits_tosa_pool(slide) else None for slide in window
    ]
    x = window_maxima(b, carrier.enter(b, op.input), [slide or STILL for slide in pooled], budget)
    for axis, (along, slide) in enumerate(zip(bins, pooled), start=1):
        if slide is None:
            x = _combine_bins(b, x, axis, along, MAX, budget)
    return carrier.leave(b, x)


@strict_lowering(canonical=True)
def lower_adaptive_avg_pool(op: AdaptiveAvgPool2d, b: LoweringBuilder) -> Rewrite:
    """adaptive_avg_pool2d(x) = avg_pool2d(x) where bins are uniform, else each bin's sum / size"""
    budget, carrier = b.budget, Carrier.of(op.input, b.options.keep_types)
    bins = _bins(op, budget)
    window = list(map(as_slide, bins))
    largest = [s or Slide(int(along.length.max())) for s, along in zip(window, bins)]
    pools = prod(1 if slide else count for slide, count in zip(window, op.output_size))
    # Integers round once, so their axes cannot be averaged in turn, and sums in i32 are slow.
    is_few = pools == 1 or (is_narrow(carrier.element) and pools <= _MAX_POOLS)
    plain = carrier.for_plain_pool(b.options.pool_i16)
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
        slide, each = as_slide(along), zip(along.start.tolist(), along.length.tolist())
        return [(0, size, slide)] if slide else [(at, n, Slide(n)) for at, n in each]

    @cache
    def pooled(rows: tuple[int, int, Slide], columns: tuple[int, int, Slide]) -> SSAValue:
        window = rows[2], columns[2]
        piece = b.slice(x, (0, rows[0], columns[0], 0), (images, rows[1], columns[1], channels))
        return piece if set(window) == {STILL} else b.avg_pool2d(piece, window, zero)

    downs, acrosses = map(pieces, bins, (height, width))
    return b.concat([b.concat([pooled(down, a) for a in acrosses], 2) for down in downs], 1)


def _bins(op: AdaptiveMaxPool2d | AdaptiveAvgPool2d, budget: Budget) -> list[Ranges]:
    shape = static_shape(op.input, but_batch=True)
    check_addressable(max(shape[1:3]))
    budget.constant("its bins", max(op.output_size))
    return op.ranges(shape)


def _combine_bins(
    b: Builder, x: SSAValue, axis: int, bins: Ranges, how: Combination, budget: Budget
) -> SSAValue:
    """Along one axis, without a pool, and in a number of ops that the bins' number bounds."""
    tensor, count, slide = type_of(x), len(bins.start), as_slide(bins)
    if slide and (axes.is_tiling(slide, count) or slide.kernel <= axes.FEW_TAPS):
        return axes.combine_windows(b, x, axis, slide, how, budget)
    budget.tensor("its bins", prod(with_size(tensor.dims, axis, count)), tensor.element)
    if count > _MAX_SLICED_BINS:
        return gather_bins(b, x, axis, bins, how, budget)
    return slice_bins(b, x, axis, bins, how.along_axis, empty=0)
