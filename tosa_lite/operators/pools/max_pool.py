"""MaxPool, with dilation and with indices."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import onnx, tosa
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.operands import Results
from tosa_lite.ir.types import DYNAMIC, Shape, Tensor, type_of
from tosa_lite.lowering.budget import Budget, check_addressable, static_shape
from tosa_lite.lowering.carrier import Carrier, has_pools
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.lowering_builder import LoweringBuilder
from tosa_lite.lowering.operands import Value, channels_first, channels_last, dims, need
from tosa_lite.lowering.rules import strict_lowering
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.elements import BOOL, I32, I64
from tosa_lite.numerics.shapes import with_size
from tosa_lite.numerics.windows import Ranges, Slide, outer_product
from tosa_lite.operators.pools import axes
from tosa_lite.operators.pools.axes import MAX, STILL, merged
from tosa_lite.operators.pools.meanings import range_first_maxima, range_maxima
from tosa_lite.operators.pools.onnx_indices import FIRST_OPSET_WITH_RANGE, numbered
from tosa_lite.operators.pools.window_pool import (
    WindowPool,
    as_pool_node,
    is_unusual,
    window_fields,
)
from tosa_lite.rewriting import Builder, Decline, Rewrite

NO_INDEX = "has a window of only padding, which has no index"
_MAX_VERIFIED_OUTPUTS = 1 << 20  # on one axis; past it, running or lowering the op finds the fault


class MaxPool(WindowPool):
    """The largest value in each window and, as a second result, where in its image the first is."""

    name = "tosa_lite.max_pool"
    EFFECT = Effect.SELECTS
    indices = Results()

    @property
    def used_indices(self) -> SSAValue | None:
        return next((value for value in self.indices if value.first_use is not None), None)

    @property
    def may_give_the_lowest_float(self) -> bool:
        shape = type_of(self.input).shape
        return shape is None or DYNAMIC in shape[1:-1] or self.has_empty_window()

    def infer(self, x: Tensor) -> Sequence[Tensor]:
        pooled = self.pooled_type(x)
        if not self.indices:
            return [pooled]
        if x.shape is not None and prod(x.shape[1:-1]) > I32.highest + 1:
            raise Invalid(f"cannot number the pixels of {x} in i32")
        return [pooled, Tensor(pooled.shape, I32)]

    def check(self) -> None:
        super().check()
        if self.used_indices is not None and self.has_empty_window():
            raise Invalid(NO_INDEX)

    def has_empty_window(self) -> bool:
        """Whether one is known to hold only padding."""
        shape = type_of(self.input).shape
        return shape is not None and any(
            (slide.before or slide.after)
            and 0 < outputs <= _MAX_VERIFIED_OUTPUTS
            and not slide.inside(size, outputs).length.all()
            for slide, size, outputs in zip(self.window, shape[1:-1], self.output_sizes(shape))
        )

    def evaluate(self, x: Array) -> Array | list[Array]:
        ranges, element = self.ranges(x.shape), self.result_type.element
        is_real = outer_product([axis.length > 0 for axis in ranges])
        require(self.used_indices is None or is_real.all(), NO_INDEX)
        lowest = -element.largest_finite if element.is_float else element.lowest
        maxima = range_maxima(x, ranges)
        maxima = np.where(is_real, maxima, maxima.dtype.type(lowest))
        return [maxima, range_first_maxima(x, ranges)] if self.indices else maxima


@converts("MaxPool", opset=22, takes_dynamic=True, npus_lack=is_unusual)
def max_pool(b: NodeBuilder, x: Value) -> list[Value]:
    node, shape, strict = b.verified(onnx.MaxPool), dims(x), b.strict
    fields, image = window_fields(node, x), channels_last(strict, x)
    if not b.is_used(1):
        return [channels_first(strict, strict.op(MaxPool, image, **fields))]
    can_count_images = shape[0] != DYNAMIC or node.opset >= FIRST_OPSET_WITH_RANGE
    is_static = can_count_images and DYNAMIC not in shape[1:]
    need(is_static, "Indices need static sizes")
    need(abs(prod(shape)) <= I32.highest + 1, "Indices need an input of at most 2^31 elements")
    pooled, places = strict.build(MaxPool, image, results=2, **fields).results
    indices = numbered(strict, channels_first(strict, places), shape, node.column_major)
    return [channels_first(strict, pooled), strict.cast(indices, I64)]


@strict_lowering()
def lower_max_pool(op: MaxPool, b: LoweringBuilder) -> Rewrite:
    """max_pool(x) = max_pool2d(x), or the maximum of its taps; an index is their argmax"""
    shape = static_shape(op.input, but_batch=True)
    budget, carrier = b.budget, Carrier.of(op.input, b.options.keep_types)
    outputs = op.output_sizes(shape)
    window = list(map(axes.trimmed, op.window, shape[1:-1], outputs))
    if op.used_indices is not None:
        maxima, indices = _maxima_and_indices(b, carrier.enter(b, op.input), window, budget)
        return carrier.leave(b, maxima), indices
    if all(map(axes.fits_tosa_pool, window)):
        carrier = carrier.for_plain_pool(b.options.pool_i16)
    maxima = window_maxima(b, carrier.enter(b, op.input), window, budget)
    declared = carrier.declared
    lowest = -declared.largest_finite if declared.is_float else declared.lowest - carrier.offset
    if lowest != carrier.element.lowest and any(map(_may_miss, window, shape[1:-1])):
        maxima = _fill_empty_windows(b, maxima, _real_taps(window, shape, budget), lowest)
    return carrier.leave(b, maxima), *[None] * len(op.indices)


def window_maxima(b: Builder, x: SSAValue, window: Sequence[Slide], budget: Budget) -> SSAValue:
    """For trimmed slides: TOSA's pool along the axes that it can do, and taps along the rest."""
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


@spelling
def spell_max_pool(op: MaxPool, b: SpellingBuilder, x: Value) -> Rewrite:
    return as_pool_node(op, b, "MaxPool", dilated_since=10)
