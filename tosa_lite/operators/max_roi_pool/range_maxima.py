"""A table that gives the maximum of any box of an image in at most four look-ups.

The maxima of all ranges of length k answer any range of length k to 2k, from its two ends. So the
table holds the image pooled at stride 1 with a few sizes, such as 1, 3, 7, 15, along each axis:
widths side by side, and heights below one another. It is then flattened to [1, rows, C].
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.limits import LEVEL_8K
from tosa_lite.ir.types import DYNAMIC, type_of
from tosa_lite.lowering.budget import Budget, check_addressable
from tosa_lite.lowering.carrier import is_narrow
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.windows import Slide
from tosa_lite.operators.pools.axes import STILL, flat_pixels, largest
from tosa_lite.rewriting import Builder


class Levels(NamedTuple):
    """The sizes with which an axis of `extent` pixels is pooled."""

    extent: int
    sizes: Sequence[int]

    @staticmethod
    def up_to(extent: int, longest: int) -> Levels:
        """The fewest that answer every length. The last is no larger than it must be."""
        sizes = [1]
        while 2 * sizes[-1] < longest:
            sizes.append(min(2 * sizes[-1] + 1, (longest + 1) // 2))
        return Levels(extent, sizes)

    def used_by(self, lengths: Array) -> Levels:
        return self._replace(sizes=np.array(self.sizes)[np.unique(self._level(lengths))].tolist())

    def _level(self, lengths: Array) -> Array:
        return np.searchsorted(self.sizes, lengths, side="right") - 1

    @property
    def total(self) -> int:
        return sum(self.extent - size + 1 for size in self.sizes)

    def ends(self, lengths: Array) -> Array:
        """[2, ...]: where the two look-ups for a range of each length lie, if it starts at 0."""
        sizes, level = np.array(self.sizes), self._level(lengths)
        first = np.cumsum([0, *(self.extent - sizes + 1)])[level]
        return np.stack([first, first + lengths - sizes[level]])

    def steps(self) -> Iterator[tuple[int, list[int]]]:
        """Each size on the way up, and the shifts of the one before whose maximum it is."""
        size = 1
        for wanted in self.sizes:
            while size < wanted:
                grown = min(2 * size + 1, wanted)
                yield grown, sorted({0, min(size, grown - size), grown - size})
                size = grown

    @property
    def op_count(self) -> int:
        return sum(2 * len(shifts) - 1 for _, shifts in self.steps())


def build_table(
    b: Builder, x: SSAValue, heights: Levels, widths: Levels, empty: float | None, budget: Budget
) -> SSAValue:
    """From [N, H, W, C], its images below one another. One more row holds `empty`, if given.

    For a dynamic N, `heights` is of one image, and their tables follow one another.
    """
    (images, *_, channels), element = type_of(x).dims, type_of(x).element
    rows = heights.total * widths.total + 1
    budget.tensor("its table of range maxima", rows * channels, element)
    check_addressable(4 * rows)  # the parts of an empty bin's look-up each lie past the table
    batch = DYNAMIC if images == DYNAMIC else 1
    x = b.reshape(x, (batch, heights.extent, widths.extent, channels))
    strips = _pooled(b, b.concat(_pooled(b, x, 2, widths), 2), 1, heights)
    if images == DYNAMIC:
        tables = b.concat([flat_pixels(b, strip) for strip in strips], 1)
        return b.reshape(b.pad(tables, (0, 0, 0, 1, 0, 0), empty or 0), (1, DYNAMIC, channels))
    spare = [] if empty is None else [b.splat(empty, element, (1, 1, channels))]
    return b.concat([flat_pixels(b, strip) for strip in strips] + spare, 1)


def _pooled(b: Builder, x: SSAValue, axis: int, levels: Levels) -> list[SSAValue]:
    if is_narrow(type_of(x).element) and levels.sizes[-1] <= LEVEL_8K.kernel:
        # Such integers have no `maximum`, and an NPU pools them in one pass.
        windows = [[Slide(n), STILL] if axis == 1 else [STILL, Slide(n)] for n in levels.sizes]
        return [x if window == [STILL, STILL] else b.max_pool2d(x, window) for window in windows]
    by_size = {1: x}
    for size, shifts in levels.steps():
        parts = [b.slice_axis(x, axis, shift, levels.extent - size + 1) for shift in shifts]
        x = by_size[size] = largest(b, parts)
    return [by_size[size] for size in levels.sizes]


def look_up(b: Builder, table: SSAValue, rows: Sequence[SSAValue], budget: Budget) -> SSAValue:
    """The maximum of the entries that several [1, bins] index tensors name: [1, bins, C]."""
    if len(rows) == 1 or not is_narrow(type_of(table).element):
        return largest(b, [b.gather(table, indices) for indices in rows])
    shape = type_of(rows[0]).dims[1], type_of(table).dims[2]
    budget.tensor("its look-ups", len(rows) * prod(shape), type_of(table).element)
    stack = b.reshape(b.gather(table, b.concat(rows, 1)), (1, len(rows), *shape))
    return b.reshape(b.reduce(tosa.ReduceMax, stack, 1), (1, *shape))
