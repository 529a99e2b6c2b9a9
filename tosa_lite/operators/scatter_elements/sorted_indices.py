"""A large scatter whose indices arrive at run time, in memory of the order of its operands.

The updates are sorted by their cell, a scan reduces each run of one cell into its last entry, and
those entries are written. Axes along which the indices repeat are moved as rows, and not sorted.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import prod

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.types import Shape
from tosa_lite.lowering import sorting
from tosa_lite.lowering.budget import Budget, check_addressable
from tosa_lite.lowering.operands import dims, element
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I32, Element
from tosa_lite.operators.scatter_elements.folds import Fold
from tosa_lite.rewriting import Builder

_FIELDS = 2  # of what is sorted: an index, and the position that it came from


@dataclass(frozen=True)
class Layout:
    """The data as [lanes, size, channels], and the updates as [lanes, count, channels]."""

    order: tuple[int, ...]  # of the operands' axes
    lanes: int
    size: int
    count: int
    channels: int

    @staticmethod
    def of(written: Shape, indices: Shape, axis: int, size: int) -> Layout:
        """`indices` is `written` with a 1 for each other axis along which they repeat."""
        others = [n for n in range(len(written)) if n != axis]
        lanes = [n for n in others if indices[n] > 1 or (written[n] == 1 and n < axis)]
        channels = [n for n in others if n not in lanes]
        lane_count, channel_count = (prod(written[n] for n in axes) for axes in (lanes, channels))
        return Layout((*lanes, axis, *channels), lane_count, size, written[axis], channel_count)

    @property
    def length(self) -> int:
        return sorting.power_of_two_from(self.count)

    @property
    def packed_run(self) -> int:
        """How many positions fit one i32 beside an index, or beside the filler's."""
        room = max(int(I32.highest) // (self.size + 1), 1)
        return min(self.length, 1 << (room.bit_length() - 1))

    @property
    def packs(self) -> bool:
        return self.packed_run == self.length

    @property
    def largest_tensor(self) -> int:
        sorted_entries = self.lanes * self.length * (1 if self.packs else _FIELDS)
        return max(sorted_entries, self.lanes * (self.size + 2 * self.count) * self.channels)

    def check(self, budget: Budget, widest: Element) -> None:
        budget.tensor("its sorted updates", self.largest_tensor, widest)
        budget.constant("its positions", max(self.length, self.lanes * self.count))
        check_addressable(self.largest_tensor)


def scatter_by_sorting(
    b: Builder,
    layout: Layout,
    data: SSAValue,
    indices: SSAValue,
    updates: SSAValue,
    fold: Fold | None,
    *,
    may_scatter: bool,
) -> SSAValue:
    """The indices are in range, and the data is no larger than the updates but along the axis."""
    data, updates = b.transpose(data, layout.order), b.transpose(updates, layout.order)
    shape = dims(data)
    data = b.reshape(data, (1, layout.lanes * layout.size, layout.channels))
    updates = b.reshape(updates, (1, layout.lanes * layout.count, layout.channels))
    cells, sources = _sorted(b, layout, b.transpose(indices, layout.order))
    if fold is not None:
        values = _scanned(b, cells, fold.widened(b, _rows(b, updates, sources)), fold, layout.count)
    else:
        if not layout.packs:  # equal indices have not kept their order
            sources = _scanned(b, cells, sources, Fold("MAX", I32, I32.bits), layout.count)
        values = _rows(b, updates, sources)
    write = _scattered if may_scatter else _looked_up
    result = b.reshape(write(b, data, cells, values, fold), shape)
    return b.transpose(result, np.argsort(layout.order).tolist())


def _rows(b: Builder, x: SSAValue, positions: SSAValue) -> SSAValue:
    return b.gather(x, b.reshape(positions, dims(positions)[:2]))


def _counting(b: Builder, start: int, count: int) -> SSAValue:
    return b.const(np.arange(start, start + count).reshape(1, count, 1), I32)


def _sorted(b: Builder, layout: Layout, indices: SSAValue) -> tuple[SSAValue, SSAValue]:
    """Columns of the updates' rows in the data, rising, and of the updates' own rows."""
    lanes, length = layout.lanes, layout.length
    indices = b.transpose(b.reshape(indices, (1, lanes, layout.count)), (0, 2, 1))
    indices = b.pad(indices, (0, 0, 0, length - layout.count, 0, 0), layout.size)
    indices, positions = _sorted_runs(b, indices, layout.packed_run)
    if not layout.packs:
        (fields,) = sorting.bitonic_sort(
            b,
            [b.concat([indices, positions], 0)],
            lambda tensors: [sorting.by_first_field(b, *tensors)],
            length,
            layout.packed_run,
        )
        indices, positions = (b.slice_axis(fields, 0, n, 1) for n in range(_FIELDS))

    def column(x: SSAValue, rows_in_a_lane: int) -> SSAValue:
        x = b.slice_axis(x, 1, 0, layout.count)
        if lanes > 1:
            x = b.add(x, b.const(np.arange(lanes).reshape(1, 1, lanes) * rows_in_a_lane, I32))
        return b.reshape(b.transpose(x, (0, 2, 1)), (1, lanes * layout.count, 1))

    return column(indices, layout.size), column(positions, layout.count)


def _sorted_runs(b: Builder, indices: SSAValue, run: int) -> tuple[SSAValue, SSAValue]:
    """The indices and their positions, sorted within runs, as one number that holds both."""
    _, length, lanes = dims(indices)
    runs = length // run
    packed = b.add(b.mul(b.reshape(indices, (1, run, runs * lanes)), run), _counting(b, 0, run))
    (packed,) = sorting.bitonic_sort(b, [packed], lambda xs: [sorting.by_value(b, *xs)], run)
    indices = b.intdiv(packed, run)
    positions = b.sub(packed, b.mul(indices, run))
    if runs > 1:
        starts = np.arange(runs).repeat(lanes).reshape(1, 1, -1)
        positions = b.add(b.mul(positions, runs), b.const(starts, I32))
    return b.reshape(indices, (1, length, lanes)), b.reshape(positions, (1, length, lanes))


def _scanned(b: Builder, cells: SSAValue, values: SSAValue, fold: Fold, longest: int) -> SSAValue:
    """Each value, combined with those before it in its run. Every step doubles the reach."""
    count = dims(cells)[1]
    earlier_cells = b.pad(cells, (0, 0, longest - 1, 0, 0, 0), -1)
    for step in range((longest - 1).bit_length()):
        distance = 1 << step
        is_same = b.equal(cells, b.slice_axis(earlier_cells, 1, longest - 1 - distance, count))
        earlier = b.slice_axis(b.pad(values, (0, 0, distance, 0, 0, 0), 0), 1, 0, count)
        values = b.select(is_same, fold.combined(b, earlier, values, 2 * distance), values)
    return values


def _onto(b: Builder, old: SSAValue, values: SSAValue, fold: Fold, terms: int) -> SSAValue:
    return b.cast(fold.combined(b, fold.widened(b, old), values, terms + 1), element(old))


def _scattered(
    b: Builder, data: SSAValue, cells: SSAValue, values: SSAValue, fold: Fold | None
) -> SSAValue:
    """The last entry of each run writes to its cell, and the others write to spare cells."""
    size, count = dims(data)[1], dims(cells)[1]
    if fold is not None:
        values = _onto(b, _rows(b, data, cells), values, fold, count)
    following = b.slice_axis(b.pad(cells, (0, 0, 0, 1, 0, 0), -1), 1, 1, count)
    targets = b.select(b.equal(cells, following), _counting(b, size, count), cells)
    roomy = b.pad(data, (0, 0, 0, count, 0, 0), 0)
    roomy = b.op(tosa.Scatter, roomy, b.reshape(targets, (1, count)), values)
    return b.slice_axis(roomy, 1, 0, size)


def _looked_up(
    b: Builder, data: SSAValue, cells: SSAValue, values: SSAValue, fold: Fold | None
) -> SSAValue:
    """Without a scatter: each cell finds the last entry of its run by a binary search."""
    size, count = dims(data)[1], dims(cells)[1]
    length = sorting.power_of_two_from(count)
    own, last = _counting(b, 0, size), b.splat(0, I32, (1, size, 1))
    table = b.pad(cells, (0, 0, 0, length - count, 0, 0), size)
    for bit in reversed(range((length - 1).bit_length())):
        probe = b.add(last, 1 << bit)
        last = b.select(b.greater(_rows(b, table, probe), own), last, probe)
    new = _rows(b, values, last)
    if fold is not None:
        new = _onto(b, data, new, fold, count)
    return b.select(b.equal(_rows(b, table, last), own), new, data)
