"""The maxima of sliding windows, and where they lie, from TOSA's ops. All slides are trimmed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.types import Shape, type_of
from tosa_lite.lowering.budget import Budget, check_addressable
from tosa_lite.lowering.carrier import has_pools
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import BOOL, I32
from tosa_lite.numerics.shapes import with_size
from tosa_lite.numerics.windows import Ranges, Slide, outer_product
from tosa_lite.operators.pools import axes
from tosa_lite.operators.pools.axes import MAX, STILL, merged
from tosa_lite.rewriting import Builder, Decline

NO_INDEX = "has a window of only padding, which has no index"


def window_maxima(b: Builder, x: SSAValue, window: Sequence[Slide], budget: Budget) -> SSAValue:
    """TOSA's pool along the axes that it can do, and taps along the rest."""
    poolable = has_pools(type_of(x).element)
    pooled = [slide if poolable and axes.fits_tosa_pool(slide) else STILL for slide in window]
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


def fill_empty_windows(
    b: Builder,
    maxima: SSAValue,
    window: Sequence[Slide],
    shape: Shape,
    value: float,
    budget: Budget,
) -> SSAValue:
    """Padding is -inf so that it never wins, but a window of nothing else has another value.

    `shape` is that of the pool's input.
    """
    if not any(map(_may_miss, window, shape[1:-1])):
        return maxima
    is_real = outer_product([taps.length > 0 for taps in _real_taps(window, shape, budget)])
    if is_real.all():
        return maxima
    filled = b.select(axes.by_output(b, is_real, BOOL), axes.flat_pixels(b, maxima), value)
    return b.reshape(filled, type_of(maxima).dims)


def maxima_and_indices(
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
        slide, stacked = window[axis - 1], with_size(type_of(x).dims, axis, outputs[axis - 1])
        x = b.concat(axes.taps(b, x, axis, slide, element.lowest, budget), 0)
        x = b.reshape(x, with_size(stacked, 0, merged((stacked[0], slide.kernel))))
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
