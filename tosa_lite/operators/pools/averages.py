"""Whether one `avg_pool2d` gives an average, and else the sum over the count, rounded once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.quantized import stored_zero
from tosa_lite.ir.types import type_of
from tosa_lite.lowering import maths
from tosa_lite.lowering.budget import Budget
from tosa_lite.lowering.carrier import Carrier, has_pools
from tosa_lite.lowering.decisions import feeds_a_decision
from tosa_lite.lowering.lowering_builder import LoweringBuilder
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import F32, I8, I32
from tosa_lite.numerics.windows import Slide, divisors_of
from tosa_lite.operators.pools import axes
from tosa_lite.rewriting import Builder, Decline

# `avg_pool2d` divides by a 30-bit reciprocal, which rounds right while count * 2**bits is below:
_EXACT_POOL_RANGE = 1 << 29

Summed = Callable[[SSAValue], SSAValue]


def fits_pool(window: Sequence[Slide], carrier: Carrier) -> bool:
    """Whether one `avg_pool2d` gives these averages."""
    element, taps = carrier.element, prod(slide.kernel for slide in window)
    has_offset = bool(carrier.zero) or element.kind == "uint"
    return (
        len(window) <= 2
        and has_pools(element)
        and element.is_float == carrier.declared.is_float  # floats would not round as integers do
        and all(axes.fits_tosa_pool(s) and max(s.before, s.after) < s.kernel for s in window)
        and (element.is_float or taps << element.bits <= _EXACT_POOL_RANGE)
        and (element.bits == 8 or not has_offset)  # TOSA has no wider zero points
    )


def by_sums(
    b: LoweringBuilder,
    x: SSAValue,
    summed: Summed,
    counts: Sequence[Array],
    most: int,
    carrier: Carrier,
    budget: Budget,
) -> SSAValue:
    """`summed` adds up at most `most` values. A divisor is a product of each axis's `counts`."""
    element, (images, *_, channels) = carrier.element, type_of(x).dims
    wide = I32 if element.is_integer else element if element.bits >= 32 else F32
    if wide != element:
        budget.tensor("its widened input", type_of(x).size, wide)
    x = b.cast(carrier.enter(b, x), wide)
    x = b.sub(x, carrier.zero) if carrier.zero else x
    divisors = divisors_of(counts)

    def flat_sums(x: SSAValue) -> SSAValue:
        return axes.flat_pixels(b, summed(x))

    if wide is F32 and type_of(x).is_static and feeds_a_decision(b.source.results[0]):
        folding = TensorBuilder(b, b.source, b.options)
        result = maths.quotient(folding, flat_sums(x), axes.by_output(b, divisors, wide))
    elif wide.is_float:
        result = b.mul(flat_sums(x), axes.by_output(b, 1 / divisors, wide))
    else:
        result = _integer_averages(b, x, flat_sums, divisors, most, carrier)
    result = b.add(result, carrier.zero) if carrier.zero else result
    return carrier.leave(b, b.reshape(result, (images, *map(len, counts), channels)))


def _integer_averages(
    b: Builder, x: SSAValue, summed: Summed, divisors: Array, most: int, carrier: Carrier
) -> SSAValue:
    """Where a sum could overflow, the high and the low halves of the values are summed apart."""
    declared, zero = carrier.declared, stored_zero(carrier.declared)
    largest = int(max(declared.highest - zero, zero - declared.lowest))
    if most * largest + divisors.max() <= I32.highest:
        return _rounded_quotients(b, summed(x), divisors.astype(np.int64), most * largest)
    half = declared.bits // 2
    largest_rest = 3 * max(most, int(divisors.max())) << half
    if largest_rest + divisors.max() > I32.highest or (zero and declared.bits >= 32):
        raise Decline(f"a sum of {most:,} values of {declared.storage} could overflow i32")
    high = summed(b.binary(tosa.ArithmeticRightShift, x, half, round=False))
    low = summed(b.binary(tosa.BitwiseAnd, x, (1 << half) - 1))
    # Most of the quotient is taken out of the high sum. What stays keeps the whole sum's sign.
    count = axes.by_output(b, divisors, I32)
    quotient = b.intdiv(high, count)
    taken = b.sub(quotient, b.minimum(b.maximum(quotient, -1), 1))
    rest = b.add(b.mul(b.sub(high, b.mul(taken, count)), 1 << half), low)
    rounded = _rounded_quotients(b, rest, divisors.astype(np.int64), largest_rest)
    return b.add(b.mul(taken, 1 << half), rounded)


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
