"""Pools in forms that the HTP runs right. Tensors are channels last, with any number of axes."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

from xdsl.ir import SSAValue

from tosa_lite.dialects import qnn
from tosa_lite.ir.types import Shape
from tosa_lite.lowering.budget import Budget
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.elements import Element
from tosa_lite.numerics.shapes import with_size
from tosa_lite.numerics.windows import Ranges, Slide, outer_product
from tosa_lite.operators import dialect as lite
from tosa_lite.operators.pools.adaptive_pools import AdaptivePool
from tosa_lite.operators.pools.max_pool import NO_INDEX
from tosa_lite.rewriting import Decline
from tosa_lite.targets.qnn.images import window_fields
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, element_of, shape_of


def is_plain(slide: Slide) -> bool:
    return slide.span == slide.kernel and max(slide.before, slide.after) < slide.kernel


def native_pool(
    g: QnnBuilder, cls: type[qnn.Pool], x: SSAValue, window: Sequence[Slide], **fields: object
) -> SSAValue:
    """QNN's own op, on one or two axes."""
    images, *sizes, channels = shape_of(x)
    image = g.reshape(x, (images, *[1, *sizes][-2:], channels))
    kernel = (1, *(slide.kernel for slide in window))[-2:]
    pooled = g.op(cls, image, filter_size=kernel, **window_fields(window), **fields)
    return pooled if len(sizes) == 2 else g.reshape(pooled, (images, -1, channels))


def maximum(
    g: QnnBuilder, x: SSAValue, window: Sequence[Slide], outputs: Shape, budget: Budget
) -> SSAValue:
    """A maximum is separable, so it gathers and reduces one axis at a time.

    Maxima of padded slices would take fewer ops, but the HTP often gets those wrong in 8 bits.
    """
    element, ranges = element_of(x), list(map(Slide.inside, window, shape_of(x)[1:-1], outputs))
    for axis, own in enumerate(ranges, start=1):
        shape, members = shape_of(x), own.members()
        if np.array_equal(members, np.arange(shape[axis])[:, None]):
            continue
        budget.tensor("its windows", prod(shape) // shape[axis] * members.size, element)
        outer = prod(shape[:axis])
        rows = g.reshape(
            g.move_axis(g.reshape(x, (outer, shape[axis], -1)), 1, 0), (shape[axis], -1)
        )
        windows = g.reshape(g.take(rows, members.ravel()), (*members.shape, -1))
        maxima = g.reshape(g.reduce(qnn.ReduceMax, windows, 1), (len(members), outer, -1))
        x = g.reshape(g.move_axis(maxima, 0, 1), with_size(shape, axis, len(members)))
    is_real = outer_product([own.length > 0 for own in ranges])
    if is_real.all():
        return x
    lowest = -element.largest_finite if element.is_float else element.lowest
    return g.op(qnn.Select, g.const(is_real), x, g.const(np.array([lowest]), element))


def _as_rows(g: QnnBuilder, x: SSAValue) -> SSAValue:
    """[pixels, N * C], so that one list of pixels serves all images."""
    images, *_, channels = shape_of(x)
    return g.reshape(
        g.move_axis(g.reshape(x, (images, -1, channels)), 0, 1), (-1, images * channels)
    )


def _as_images(g: QnnBuilder, rows: SSAValue, shape: Shape, ranges: Sequence[Ranges]) -> SSAValue:
    pixels = g.move_axis(g.reshape(rows, (-1, shape[0], shape[-1])), 1, 0)
    return g.reshape(pixels, (shape[0], *(len(axis.start) for axis in ranges), shape[-1]))


def _by_window(per_axis: Sequence[Array]) -> list[Array]:
    """Spreads an [outputs, taps] array for each axis to [all outputs, all taps], row-major both."""
    rank, spread = len(per_axis), []
    for axis, array in enumerate(per_axis):
        spread.append(np.expand_dims(array, [n for n in range(2 * rank) if n % rank != axis]))
    return [a.reshape(prod(a.shape[:rank]), -1) for a in np.broadcast_arrays(*spread)]


def _members(x: SSAValue, ranges: Sequence[Ranges], budget: Budget) -> Array:
    """[outputs, taps]: each window's pixels. A short window repeats some."""
    images, *sizes, channels = shape_of(x)
    count = prod(len(axis.start) * max(int(axis.length.max()), 1) for axis in ranges)
    budget.constant("its windows", count)
    budget.tensor("its windows", count * images * channels, element_of(x))
    return np.ravel_multi_index(_by_window([axis.members() for axis in ranges]), sizes)


def max_by_gather(
    g: QnnBuilder, x: SSAValue, ranges: Sequence[Ranges], budget: Budget, order: str | None = None
) -> list[SSAValue]:
    """Gathers each window's real pixels, so padding can never win.

    With `order`, "C" or "F", the second result numbers the first maximum's pixel in that order.
    """
    require(all(axis.length.all() for axis in ranges), NO_INDEX)
    shape, members = shape_of(x), _members(x, ranges, budget)
    windows = g.reshape(g.take(_as_rows(g, x), members.ravel()), (*members.shape, -1))
    results = [g.reduce(qnn.ReduceMax, windows, 1)]
    if order is not None:
        numbers = np.arange(prod(shape[1:-1])).reshape(shape[1:-1], order=order).ravel()  # type: ignore[call-overload]
        tap = g.op(qnn.Argmax, windows, axis=1, keep_dims=True)
        is_first = g.op(qnn.Equal, tap, g.indices(np.arange(members.shape[1])[None, :, None]))
        found = g.op(qnn.Select, is_first, g.indices(numbers[members][..., None]), 0)
        results.append(g.reduce(qnn.ReduceMax, found, 1))
    return [_as_images(g, rows, shape, ranges) for rows in results]


def average_by_gather(
    g: QnnBuilder,
    x: SSAValue,
    ranges: Sequence[Ranges],
    counts: Sequence[Array],
    element: Element,
    budget: Budget,
) -> SSAValue:
    """Windows with the same divisor are gathered, filled up with zeros, and pooled together.

    Each mean is rounded once. The HTP's PoolAvg2d is more exact than its ReduceMean.
    """
    members, shape = _members(x, ranges, budget), shape_of(x)
    is_member = np.all(_by_window([axis.is_member() for axis in ranges]), axis=0)
    divisors, zero_row = np.maximum(outer_product(counts).ravel(), 1), prod(shape[1:-1])
    budget.tensor("its windows", int(divisors.sum()) * shape[0] * shape[-1], element_of(x))
    members = np.sort(np.where(is_member, members, zero_row))
    spare = max(int(divisors.max()) - members.shape[1], 0)
    members = np.pad(members, ((0, 0), (0, spare)), constant_values=zero_row)
    rows, means = _as_rows(g, x), []
    if (is_member.sum(axis=1) < divisors).any():
        rows = g.bordered(rows, [(0, 1), (0, 0)], 0)
    order = np.argsort(divisors, kind="stable")
    pixels = [members[divisors == n, :n].ravel() for n in np.unique(divisors)]
    gathered, start = g.take(rows, np.concatenate(pixels)), 0
    for divisor, own in zip(np.unique(divisors).tolist(), pixels):
        windows = g.slice_axis(gathered, 0, range(start, start := start + len(own)))
        windows = g.reshape(windows, (1, len(own) // divisor, divisor, -1))
        mean = g.op(qnn.PoolAvg2d, windows, filter_size=(1, divisor), element=element)
        means.append(g.reshape(mean, (len(own) // divisor, -1)))
    result = g.concat(means, 0)
    if (np.diff(order) < 0).any():
        result = g.take(result, np.argsort(order))
    return _as_images(g, result, shape, ranges)


def average(
    g: QnnBuilder,
    x: SSAValue,
    window: Sequence[Slide],
    outputs: Shape,
    include_pad: bool,
    element: Element,
    budget: Budget,
) -> SSAValue:
    """A pool without padding, of the tensor with zeros around it, where one will do."""
    sizes = shape_of(x)[1:-1]
    counts = [slide.counts(size, n, include_pad) for slide, size, n in zip(window, sizes, outputs)]
    excess = prod(slide.kernel for slide in window) / np.maximum(outer_product(counts), 1)
    is_dense = len(window) < 3 and all(slide.dilation == 1 for slide in window)
    covering = list(map(qnn.reaching, window, sizes, outputs))
    is_padded = any(slide.before or slide.after for slide in covering)
    if not (is_dense and is_padded) or (element.quantization and (excess != 1).any()):
        ranges = list(map(Slide.inside, window, sizes, outputs))
        return average_by_gather(g, x, ranges, counts, element, budget)
    x = g.framed(x, covering)
    unpadded = [Slide(slide.kernel, slide.stride) for slide in window]
    mean = native_pool(g, qnn.PoolAvg2d, x, unpadded, element=element)
    return mean if (excess == 1).all() else g.op(qnn.Multiply, mean, g.real(excess, element))


class Pooling(NamedTuple):
    """A sliding pool from any dialect, channels last."""

    x: SSAValue
    window: Sequence[Slide]
    ceil_mode: bool
    include_pad: bool | None  # None for a maximum
    element: Element | None = None  # of an average, if not that of x
    index_order: str | None = None

    @property
    def outputs(self) -> Shape:
        sizes = zip(self.window, shape_of(self.x)[1:-1])
        return tuple(slide.outputs(size, self.ceil_mode) for slide, size in sizes)

    def native(self, g: QnnBuilder) -> list[SSAValue]:
        if self.index_order or len(self.window) > 2 or not all(map(is_plain, self.window)):
            raise Decline("QNN's pools have no indices, third axis, dilation or window of padding")
        fields: dict[str, Any] = {"rounding_mode": "CEIL" if self.ceil_mode else "FLOOR"}
        if self.include_pad is not None:
            fields |= {"count_pad_for_edges": self.include_pad, "element": self.element}
        cls = qnn.PoolMax2d if self.include_pad is None else qnn.PoolAvg2d
        return [native_pool(g, cls, self.x, self.window, **fields)]

    def decomposed(self, g: QnnBuilder, budget: Budget) -> list[SSAValue]:
        x, sizes = self.x, zip(self.outputs, self.window)
        budget.constant("its windows", sum(count * slide.kernel for count, slide in sizes))
        if self.include_pad is not None:
            element = self.element or element_of(x)
            return [average(g, x, self.window, self.outputs, self.include_pad, element, budget)]
        if self.index_order is None:
            return [maximum(g, x, self.window, self.outputs, budget)]
        ranges = list(map(Slide.inside, self.window, shape_of(x)[1:-1], self.outputs))
        return max_by_gather(g, x, ranges, budget, self.index_order)


def adaptive(g: QnnBuilder, op: AdaptivePool, x: SSAValue, budget: Budget) -> SSAValue:
    is_max, sizes = isinstance(op, lite.AdaptiveMaxPool2d), shape_of(x)[1:3]
    if not any(size % count for size, count in zip(sizes, op.output_size)):
        window = [Slide(size // n, size // n) for size, n in zip(sizes, op.output_size)]
        return Pooling(x, window, False, None if is_max else False).native(g)[0]
    budget.constant("its bins", prod(op.output_size))
    ranges = op.ranges(shape_of(x))
    if is_max:
        return max_by_gather(g, x, ranges, budget)[0]
    counts = [axis.length for axis in ranges]
    return average_by_gather(g, x, ranges, counts, element_of(x), budget)
