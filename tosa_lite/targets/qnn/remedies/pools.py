"""Pools as gathers. Tensors are channels last, with any number of axes.

The common lowerings pad and slice, which the HTP often gets wrong: see the table's rows on padding.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from xdsl.ir import SSAValue

from tosa_lite.dialects import qnn
from tosa_lite.ir.types import Shape
from tosa_lite.lowering.budget import Budget
from tosa_lite.lowering.operands import dims, element, need
from tosa_lite.numerics import Array, np, require
from tosa_lite.numerics.elements import Element
from tosa_lite.numerics.shapes import with_size
from tosa_lite.numerics.windows import Ranges, Slide, outer_product
from tosa_lite.operators import dialect as lite
from tosa_lite.operators.base import LiteOp
from tosa_lite.operators.pools.adaptive_pools import AdaptivePool
from tosa_lite.operators.pools.maxima import NO_INDEX
from tosa_lite.operators.pools.window_pool import WindowPool
from tosa_lite.quantization.groups import group_of
from tosa_lite.rewriting import Rewrite
from tosa_lite.targets.qnn.elements import channel_axis, is_bare
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, qnn_rule
from tosa_lite.targets.qnn.translation.images import window_fields


def _native_pool(
    g: QnnBuilder, cls: type[qnn.Pool], x: SSAValue, window: Sequence[Slide], **fields: object
) -> SSAValue:
    """QNN's own op, on one or two axes."""
    images, *sizes, channels = dims(x)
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
    kind, ranges = element(x), list(map(Slide.inside, window, dims(x)[1:-1], outputs))
    for axis, own in enumerate(ranges, start=1):
        shape, members = dims(x), own.members()
        if np.array_equal(members, np.arange(shape[axis])[:, None]):
            continue
        budget.tensor("its windows", prod(shape) // shape[axis] * members.size, kind)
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
    lowest = -kind.largest_finite if kind.is_float else kind.lowest
    return g.op(qnn.Select, g.const(is_real), x, g.const(np.array([lowest]), kind))


def _as_rows(g: QnnBuilder, x: SSAValue) -> SSAValue:
    """[pixels, N * C], so that one list of pixels serves all images."""
    images, *_, channels = dims(x)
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
    images, *sizes, channels = dims(x)
    count = prod(len(axis.start) * max(int(axis.length.max()), 1) for axis in ranges)
    budget.constant("its windows", count)
    budget.tensor("its windows", count * images * channels, element(x))
    return np.ravel_multi_index(_by_window([axis.members() for axis in ranges]), sizes)


def max_by_gather(
    g: QnnBuilder,
    x: SSAValue,
    ranges: Sequence[Ranges],
    budget: Budget,
    *,
    with_indices: bool = False,
) -> list[SSAValue]:
    """Gathers each window's real pixels, so padding can never win.

    A second result, `with_indices`, is the row-major number of the first maximum's pixel.
    """
    require(all(axis.length.all() for axis in ranges), NO_INDEX)
    shape, members = dims(x), _members(x, ranges, budget)
    windows = g.reshape(g.take(_as_rows(g, x), members.ravel()), (*members.shape, -1))
    results = [g.reduce(qnn.ReduceMax, windows, 1)]
    if with_indices:
        tap = g.op(qnn.Argmax, windows, axis=1, keep_dims=True)
        is_first = g.op(qnn.Equal, tap, g.indices(np.arange(members.shape[1])[None, :, None]))
        found = g.op(qnn.Select, is_first, g.indices(members[..., None]), 0)
        results.append(g.reduce(qnn.ReduceMax, found, 1))
    return [_as_images(g, rows, shape, ranges) for rows in results]


def average_by_gather(
    g: QnnBuilder,
    x: SSAValue,
    ranges: Sequence[Ranges],
    counts: Sequence[Array],
    kind: Element,
    budget: Budget,
) -> SSAValue:
    """Windows with the same divisor are gathered, filled up with zeros, and pooled together.

    Each mean is rounded once. The HTP's PoolAvg2d is more exact than its ReduceMean.
    """
    members, shape = _members(x, ranges, budget), dims(x)
    is_member = np.all(_by_window([axis.is_member() for axis in ranges]), axis=0)
    divisors, zero_row = np.maximum(outer_product(counts).ravel(), 1), prod(shape[1:-1])
    budget.tensor("its windows", int(divisors.sum()) * shape[0] * shape[-1], element(x))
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
        mean = g.op(qnn.PoolAvg2d, windows, filter_size=(1, divisor), element=kind)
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
    sizes = dims(x)[1:-1]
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
    mean = _native_pool(g, qnn.PoolAvg2d, x, unpadded, element=element)
    return mean if (excess == 1).all() else g.op(qnn.Multiply, mean, g.real(excess, element))


class _Pooling(NamedTuple):
    """A sliding pool of either dialect."""

    x: SSAValue
    window: Sequence[Slide]
    outputs: Shape

    @property
    def ranges(self) -> list[Ranges]:
        return list(map(Slide.inside, self.window, dims(self.x)[1:-1], self.outputs))

    @staticmethod
    def of(op: qnn.Pool | WindowPool, x: SSAValue, budget: Budget) -> _Pooling:
        outputs = op.result_type.dims[1:-1]
        taps = sum(count * slide.kernel for count, slide in zip(outputs, op.window))
        budget.constant("its windows", taps)
        return _Pooling(x, op.window, outputs)


@qnn_rule
def pool_by_gather(op: qnn.Pool, g: QnnBuilder) -> Rewrite:
    pooling, kind = _Pooling.of(op, op.input, g.budget), op.result_type.element
    if isinstance(op, qnn.PoolAvg2d):
        return average(g, *pooling, op.count_pad_for_edges, kind, g.budget)
    return g.convert(maximum(g, *pooling, g.budget), kind)


@qnn_rule
def max_pool_by_gather(op: lite.MaxPool, g: QnnBuilder) -> Rewrite:
    pooling = _Pooling.of(op, g.with_scale(op.input), g.budget)
    if op.used_indices is None:
        maxima, places = maximum(g, *pooling, g.budget), None
    else:
        maxima, places = max_by_gather(g, pooling.x, pooling.ranges, g.budget, with_indices=True)
    return [g.cast(maxima, op.result_type.element), places][: len(op.results)]


def _averaged(op: LiteOp) -> tuple[SSAValue, Element]:
    """The input and the type of the means, both quantized if the op is a Q/DQ group."""
    x, group = op.operands[0], group_of(op)
    need(not is_bare(element(x)), "QNN's average of integers rounds otherwise")
    kind = None if group is None else group.result_element()
    if group is not None and kind is not None and channel_axis(element(group.data[0])) is None:
        return group.data[0], kind
    return x, element(x)


@qnn_rule
def average_pool_by_gather(op: lite.AvgPool, g: QnnBuilder) -> Rewrite:
    x, kind = _averaged(op)
    means = average(g, *_Pooling.of(op, x, g.budget), op.count_include_pad, kind, g.budget)
    return g.convert(means, op.result_type.element)


@qnn_rule
def adaptive_pool_by_gather(op: AdaptivePool, g: QnnBuilder) -> Rewrite:
    """Bins of one size are a plain pool."""
    sizes, declared = dims(op.input)[1:3], op.result_type.element
    if not any(size % count for size, count in zip(sizes, op.output_size)):
        kernel = tuple(size // count for size, count in zip(sizes, op.output_size))
        plain = lite.MaxPool if isinstance(op, lite.AdaptiveMaxPool2d) else lite.AvgPool
        return g.base.op(plain, op.input, kernel=kernel, stride=kernel)
    g.budget.constant("its bins", prod(op.output_size))
    ranges = op.ranges(dims(op.input))
    if isinstance(op, lite.AdaptiveMaxPool2d):
        return g.cast(max_by_gather(g, g.with_scale(op.input), ranges, g.budget)[0], declared)
    x, kind = _averaged(op)
    counts = [axis.length for axis in ranges]
    return g.convert(average_by_gather(g, x, ranges, counts, kind, g.budget), declared)
