"""Maxima and sums over bins of any lengths, one axis at a time. The batch may be dynamic."""

from __future__ import annotations

from functools import cache

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.budget import Budget
from tosa_lite.numerics import np
from tosa_lite.numerics.shapes import with_size
from tosa_lite.numerics.windows import Ranges, Slide
from tosa_lite.operators.pools.axes import SUM, Combination, as_lines, merged
from tosa_lite.rewriting import Builder


def as_slide(bins: Ranges) -> Slide | None:
    """The window that bins are, if they have one length and one distance. It is not padded."""
    steps = np.diff(bins.start)
    kernel = int(bins.length[0])
    stride = int(steps[0]) if len(steps) else 1
    is_uniform = (bins.length == kernel).all() and (steps == stride).all()
    return Slide(kernel, stride) if is_uniform and min(kernel, stride) > 0 else None


def slice_bins(
    b: Builder, x: SSAValue, axis: int, bins: Ranges, along_axis: type[tosa.Reduce], empty: float
) -> SSAValue:
    """A slice and a reduction for each bin along one axis. Equal bins share them."""
    tensor = type_of(x)

    @cache
    def combined(start: int, length: int) -> SSAValue:
        if not length:
            return b.splat(empty, tensor.element, with_size(tensor.dims, axis, 1))
        return b.reduce(along_axis, b.slice_axis(x, axis, start, length), axis)

    return b.concat(list(map(combined, bins.start.tolist(), bins.length.tolist())), axis)


def gather_bins(
    b: Builder, x: SSAValue, axis: int, bins: Ranges, how: Combination, budget: Budget
) -> SSAValue:
    """One gather and one reduction for all bins along one axis, which is moved to the front."""
    dims, element = type_of(x).dims, type_of(x).element
    x = as_lines(b, x, axis)
    outer, size, inner = type_of(x).dims
    count, longest = len(bins.start), int(bins.length.max())
    budget.constant("its bins", count * longest)
    budget.tensor("its gathered bins", outer * count * longest * inner, element)
    lanes = merged((outer, inner))
    table, rows = b.reshape(b.transpose(x, (1, 0, 2)), (1, size, lanes)), bins.members()
    if how is SUM:  # a short bin is filled up with zeros, not with repeats
        table, rows = b.pad(table, (0, 0, 0, 1, 0, 0), 0), np.where(bins.is_member(), rows, size)
    x = b.reduce(how.along_axis, b.reshape(b.gather(table, rows.T), (longest, count, lanes)), 0)
    x = b.transpose(b.reshape(x, (count, outer, inner)), (1, 0, 2))
    return b.reshape(x, with_size(dims, axis, count))
