"""Lowers `tosa_lite.max_pool`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import lite, tosa
from tosa_lite.dialects.lite.pooling import NO_INDEX
from tosa_lite.ir.types import Shape, type_of
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import BOOL, I32
from tosa_lite.numerics.windows import Ranges, Slide, outer_product
from tosa_lite.passes.decompose import axes
from tosa_lite.passes.decompose.axes import MAX, STILL, merged
from tosa_lite.passes.decompose.carrier import Carrier, has_pools
from tosa_lite.passes.decompose.guards import Budget, check_addressable, static_shape
from tosa_lite.passes.decompose.options import MAX_BINS, MAX_BYTES, PoolType
from tosa_lite.rewriting import Builder, Decline, Rewrite, rule


@rule
def lower_max_pool(
    op: lite.MaxPool,
    b: Builder,
    *,
    max_bins: int = MAX_BINS,
    max_bytes: int = MAX_BYTES,
    keep_types: bool = False,
    pool_i16: PoolType = "f32",
) -> Rewrite:
    """max_pool(x) = max_pool2d(x), or the maximum of its taps; an index is their argmax"""
    shape = static_shape(op.input, but_batch=True)
    budget, carrier = Budget(max_bytes, max_bins), Carrier.of(op.input, keep_types)
    outputs = op.output_sizes(shape)
    window = list(map(axes.trimmed, op.window, shape[1:-1], outputs))
    if op.used_indices is not None:
        maxima, indices = _maxima_and_indices(b, carrier.enter(b, op.input), window, budget)
        return carrier.leave(b, maxima), indices
    if all(map(axes.is_plain, window)):
        carrier = carrier.for_plain_pool(pool_i16)
    maxima = window_maxima(b, carrier.enter(b, op.input), window, budget)
    declared = carrier.declared
    lowest = -declared.largest_finite if declared.is_float else declared.lowest - carrier.offset
    if lowest != carrier.element.lowest and any(map(_may_miss, window, shape[1:-1])):
        maxima = _fill_empty_windows(b, maxima, _real_taps(window, shape, budget), lowest)
    return carrier.leave(b, maxima), *[None] * len(op.indices)


def window_maxima(b: Builder, x: SSAValue, window: Sequence[Slide], budget: Budget) -> SSAValue:
    """For trimmed slides: TOSA's pool along the axes that it can do, and taps along the rest."""
    poolable = has_pools(type_of(x).element)
    pooled = [slide if poolable and axes.is_plain(slide) else STILL for slide in window]
    if set(pooled) != {STILL}:
        x = _pool_axes(b, x, pooled, budget)
    for axis, (slide, done) in enumerate(zip(window, pooled), start=1):
        if slide != done:
            x = axes.combine_windows(b, x, axis, slide, MAX, budget)
    return x


def _pool_axes(b: Builder, x: SSAValue, window: Sequence[Slide], budget: Budget) -> SSAValue:
    """Of three axes, each plane is pooled first and then the depth."""
    images, *sizes, channels = shape = axes.pooled_shape(x, window)
    if len(window) < 3:
        return b.reshape(_pool(b, *axes.as_image(b, x, window), budget), shape)
    depth, height, width = type_of(x).dims[1:-1]
    x = b.reshape(x, (merged((images, depth)), height, width, channels))
    x = b.reshape(_pool(b, x, window[1:], budget), (images, depth, prod(sizes[1:]), channels))
    return b.reshape(_pool(b, x, [window[0], STILL], budget), shape)


def _pool(b: Builder, x: SSAValue, window: Sequence[Slide], budget: Budget) -> SSAValue:
    """Padding that `max_pool2d` does not allow is done before it."""
    inner = [
        slide._replace(
            before=slide.before if slide.before < slide.kernel else 0,
            after=slide.after if 0 <= slide.after < slide.kernel else 0,
        )
        for slide in window
    ]
    margins = [(s.before - i.before, s.after - i.after) for s, i in zip(window, inner)]
    x = axes.extend(b, x, margins, type_of(x).element.lowest, budget)
    return x if inner == [STILL, STILL] else b.max_pool2d(x, inner)


def _may_miss(slide: Slide, size: int) -> bool:
    """Whether a window could hold only padding: at an end, or with the input between two taps."""
    return max(slide.before, slide.after) >= slide.span or slide.dilation > size


def _real_taps(window: Sequence[Slide], shape: Shape, budget: Budget) -> list[Ranges]:
    outputs = list(map(Slide.outputs, window, shape[1:-1]))
    budget.constant("its windows", prod(outputs))
    return list(map(Slide.inside, window, shape[1:-1], outputs))


def _fill_empty_windows(
    b: Builder, maxima: SSAValue, real: Sequence[Ranges], value: float
) -> SSAValue:
    """Padding is -inf so that it never wins, but a window of nothing else has another value."""
    is_real = outer_product([taps.length > 0 for taps in real])
    if is_real.all():
        return maxima
    filled = b.select(axes.by_output(b, is_real, BOOL), axes.flat_pixels(b, maxima), value)
    return b.reshape(filled, type_of(maxima).dims)


def _maxima_and_indices(
    b: Builder, x: SSAValue, window: Sequence[Slide], budget: Budget
) -> tuple[SSAValue, SSAValue]:
    dims, element = type_of(x).dims, type_of(x).element
    images, *outputs, channels = shape = axes.pooled_shape(x, window)
    count = prod(slide.kernel for slide in window)
    budget.tensor("its stacked taps", count * prod(shape), element)
    check_addressable(prod(n + s.before + s.span for n, s in zip(dims[1:-1], window)))
    real = _real_taps(window, dims, budget)
    if not all(taps.length.all() for taps in real):
        raise Decline(f"it {NO_INDEX}")

    for axis in range(len(window), 0, -1):  # so that the taps end up in row-major order
        slide, stacked = window[axis - 1], axes.resized(type_of(x).dims, axis, outputs[axis - 1])
        x = b.concat(axes.taps(b, x, axis, slide, element.lowest, budget), 0)
        x = b.reshape(x, axes.resized(stacked, 0, merged((stacked[0], slide.kernel))))
    stack = b.reshape(x, (count, images, prod(outputs), channels))
    maxima = b.reduce(tosa.ReduceMax, stack, 0)
    tap = _first_tap(b, stack, maxima)

    # Padding wins only a tie of lowest values, as tap 0. The first real tap is then the answer.
    starts = list(map(Slide.starts, window, outputs))
    skipped = [(taps.start - start) // taps.step for taps, start in zip(real, starts)]
    first_real = _row_major(skipped, [slide.kernel for slide in window])
    if first_real.any():
        tap = b.maximum(tap, axes.by_output(b, first_real, I32))
    origins = axes.by_output(b, _row_major(starts, dims[1:-1]), I32)
    indices = b.add(_tap_offset(b, tap, window, dims[1:-1]), origins)
    return b.reshape(maxima, shape), b.reshape(indices, shape)


def _first_tap(b: Builder, stack: SSAValue, maxima: SSAValue) -> SSAValue:
    """`argmax` along the first axis, which TOSA does not have for wide integers."""
    count, *shape = type_of(stack).dims
    if has_pools(type_of(stack).element):
        return b.op(tosa.ArgMax, stack, axis=0)
    numbers = b.const(np.arange(count).reshape(-1, 1, 1, 1), I32)
    candidates = b.select(b.equal(stack, maxima), numbers, count)
    return b.reshape(b.reduce(tosa.ReduceMin, candidates, 0), shape)


def _row_major(coordinates: Sequence[Array], sizes: Sequence[int]) -> Array:
    """The flat position of every combination of one coordinate for each axis."""
    return reduce(np.add.outer, [at * prod(sizes[n + 1 :]) for n, at in enumerate(coordinates)])


def _tap_offset(b: Builder, tap: SSAValue, window: Sequence[Slide], sizes: Shape) -> SSAValue:
    """How far a tap lies from its window's first: a step for each tap, and a jump for each row."""
    terms, taps_per_step, covered = [], 1, 0
    for axis in reversed(range(len(window))):
        slide = window[axis]
        if slide.kernel > 1:
            step = slide.dilation * prod(sizes[axis + 1 :])
            steps = tap if taps_per_step == 1 else b.intdiv(tap, taps_per_step)
            terms.append(steps if step - covered == 1 else b.mul(steps, step - covered))
            taps_per_step, covered = taps_per_step * slide.kernel, step * slide.kernel
    return reduce(b.add, terms) if terms else tap
