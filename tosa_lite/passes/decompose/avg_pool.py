"""Lowers `tosa_lite.avg_pool`."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import lite, tosa
from tosa_lite.dialects.lite.base import stored_zero
from tosa_lite.ir.types import type_of
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import F32, I8, I32, Element
from tosa_lite.numerics.windows import Slide, outer_product
from tosa_lite.passes.decompose import axes
from tosa_lite.passes.decompose.axes import STILL, SUM
from tosa_lite.passes.decompose.carrier import Carrier, has_pools
from tosa_lite.passes.decompose.guards import Budget, static_shape
from tosa_lite.passes.decompose.options import MAX_BINS, MAX_BYTES
from tosa_lite.rewriting import Builder, Decline, Rewrite, rule

# `avg_pool2d` divides by a 30-bit reciprocal, which rounds right while count * 2**bits is below:
_EXACT_POOL_RANGE = 1 << 29


@rule
def lower_avg_pool(
    op: lite.AvgPool,
    b: Builder,
    *,
    max_bins: int = MAX_BINS,
    max_bytes: int = MAX_BYTES,
    keep_types: bool = False,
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
    x = carrier.enter(b, op.input)
    if fits_pool(uncounted, carrier.element):
        # TOSA's pool counts no padding, so what does count is padded before it.
        x = axes.extend(b, x, counted, carried_zero(carrier), budget)
        if set(uncounted) != {STILL}:
            x = b.avg_pool2d(*axes.as_image(b, x, uncounted), carried_zero(carrier))
        return carrier.leave(b, b.reshape(x, (shape[0], *outputs, shape[-1])))
    budget.constant("its divisors", prod(outputs))
    x = summands(b, x, carrier, budget)
    for axis, slide in enumerate(window, start=1):
        x = axes.combine_windows(b, x, axis, slide, SUM, budget)
    along = zip(op.window, sizes, outputs)
    counts = [slide.counts(size, n, op.count_include_pad) for slide, size, n in along]
    most = prod(min(slide.kernel, size) for slide, size in zip(window, sizes))
    return carrier.leave(b, divided(b, x, counts, most, carrier))


def fits_pool(window: Sequence[Slide], element: Element) -> bool:
    """Whether one `avg_pool2d` gives these averages."""
    taps = prod(slide.kernel for slide in window)
    return (
        len(window) <= 2
        and has_pools(element)
        and all(axes.is_plain(s) and max(s.before, s.after) < s.kernel for s in window)
        and (element.is_float or taps << element.bits <= _EXACT_POOL_RANGE)
    )


def carried_zero(carrier: Carrier) -> int:
    return stored_zero(carrier.declared) - carrier.offset


def summands(b: Builder, x: SSAValue, carrier: Carrier, budget: Budget) -> SSAValue:
    """Carried values in the type that sums them, and less their zero point."""
    element, zero = carrier.element, carried_zero(carrier)
    wide = I32 if element.is_integer else element if element.bits >= 32 else F32
    if wide != element:
        budget.tensor("its widened input", type_of(x).size, wide)
    x = b.cast(x, wide)
    return b.sub(x, zero) if zero else x


def divided(
    b: Builder, sums: SSAValue, counts: Sequence[Array], most: int, carrier: Carrier
) -> SSAValue:
    """Sums of at most `most` summands, over the product of a count for each axis."""
    dims, element = type_of(sums).dims, type_of(sums).element
    divisors = np.maximum(outer_product([count.astype(np.float64) for count in counts]), 1)
    sums = axes.flat_pixels(b, sums)
    if element.is_float:
        return b.reshape(b.mul(sums, axes.by_output(b, 1 / divisors, element)), dims)
    declared, zero = carrier.declared, stored_zero(carrier.declared)
    largest_sum = most * int(max(declared.highest - zero, zero - declared.lowest))
    if largest_sum + divisors.max() > I32.highest:
        raise Decline(f"a sum of {most:,} values of {declared.storage} could overflow i32")
    averages = _rounded_quotients(b, sums, divisors.astype(np.int64), largest_sum)
    return b.reshape(
        b.add(averages, carried_zero(carrier)) if carried_zero(carrier) else averages, dims
    )


def _rounded_quotients(b: Builder, sums: SSAValue, divisors: Array, largest_sum: int) -> SSAValue:
    """Halves go away from zero: a reciprocal that is a little too large sends them there."""
    shift = 29 + int(divisors.min()).bit_length()
    # Its error must stay under 1 / (2 * divisor), the least that another quotient is from a half.
    if 2 * largest_sum * int(divisors.max()) < 1 << shift:
        reciprocals = axes.by_output(b, (1 << shift) // divisors + 1, I32)
        return b.op(tosa.Mul, sums, reciprocals, b.splat(shift, I8))
    up, down = (axes.by_output(b, sign * (divisors // 2), I32) for sign in (1, -1))
    rounded = b.add(sums, b.select(b.greater_equal(sums, 0), up, down))
    return b.intdiv(rounded, axes.by_output(b, divisors, I32))
