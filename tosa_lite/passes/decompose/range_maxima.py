"""A table that gives the maximum of any box of an image in four look-ups.

The maxima of all ranges of length k answer any range of length k to 2k, from its two ends. So the
table holds the image pooled at stride 1 with sizes 1, 3, 7, 15, ... along each axis. It is flat,
[1, rows, C]: a step down the image is a step of one image row, and entries that run over an edge
are never looked up.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.types import type_of
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.windows import Slide
from tosa_lite.passes.decompose.axes import MAX_POOL_EXTENT, STILL, flat_pixels, largest
from tosa_lite.passes.decompose.carrier import is_narrow
from tosa_lite.passes.decompose.guards import Budget, check_addressable
from tosa_lite.rewriting import Builder


class Levels(NamedTuple):
    """The pooled sizes along one axis, and the row of the table at which each begins."""

    sizes: Sequence[int]
    offsets: Sequence[int]
    pitch: int

    def ends(self, lengths: Array) -> Array:
        """[..., 2]: what the two look-ups for a range of each length add to `start * pitch`."""
        sizes, offsets = np.array(self.sizes), np.array(self.offsets)
        level = np.searchsorted(2 * sizes[:-1], lengths)
        last = offsets[level] + (lengths - sizes[level]) * self.pitch
        return np.stack([offsets[level], last], axis=-1)


class RangeMaxima(NamedTuple):
    """A look-up is the sum of a vertical part, a horizontal part and its image's first row."""

    table: SSAValue
    vertical: Levels
    horizontal: Levels
    empty_row: int


def level_sizes(longest: int) -> list[int]:
    """Sizes that answer every length up to `longest`. The last is no larger than it must be."""
    sizes = [1]
    while 2 * sizes[-1] < longest:
        sizes.append(min(2 * sizes[-1] + 1, (longest + 1) // 2))
    return sizes


def needed_sizes(lengths: Array) -> list[int]:
    """Those of `level_sizes` that answer one of these lengths."""
    sizes = np.array(level_sizes(int(lengths.max())))
    return sizes[np.unique(np.searchsorted(2 * sizes, lengths))].tolist()


def build_table(
    b: Builder,
    x: SSAValue,
    heights: Sequence[int],
    widths: Sequence[int],
    empty: float | None,
    budget: Budget,
) -> RangeMaxima:
    """Pools [N, H, W, C] with every pair of sizes. A last row holds `empty`, if that is given."""
    images, height, width, channels = type_of(x).dims
    element, pixels = type_of(x).element, images * height * width
    rows = pixels * len(heights) * len(widths) + 1
    budget.tensor("its table of range maxima", rows * channels, element)
    check_addressable(4 * rows)  # the parts of an empty bin's look-up each lie past the table
    across = _pooled(b, b.reshape(x, (1, pixels, channels)), widths, width, vertical=False)
    down = _pooled(b, b.concat(across, 1), heights, width, vertical=True)
    *lefts, _ = accumulate((type_of(level).dims[1] for level in across), initial=0)
    *tops, end = accumulate((type_of(level).dims[1] for level in down), initial=0)
    spare = [] if empty is None else [b.splat(empty, element, (1, 1, channels))]
    table = b.concat(down + spare, 1)
    return RangeMaxima(table, Levels(heights, tops, width), Levels(widths, lefts, 1), end)


def _pooled(
    b: Builder, x: SSAValue, sizes: Sequence[int], width: int, *, vertical: bool
) -> list[SSAValue]:
    _, rows, channels = type_of(x).dims
    if is_narrow(type_of(x).element) and sizes[-1] <= MAX_POOL_EXTENT and rows % width == 0:
        # Such integers have no `maximum`, and an NPU pools them in one pass.
        image = b.reshape(x, (1, rows // width, width, channels))

        def pool(size: int) -> SSAValue:
            window = [Slide(size), STILL] if vertical else [STILL, Slide(size, after=size - 1)]
            return flat_pixels(b, b.max_pool2d(image, window))

        return [x if size == 1 else pool(size) for size in sizes]
    pitch, levels, size = width if vertical else 1, [], 1
    for wanted in sizes:
        while size < wanted:
            grown = min(2 * size + 1, wanted)
            rows -= (grown - size) * pitch
            shifts = sorted({0, min(size, grown - size), grown - size})
            x, size = largest(b, [b.slice_axis(x, 1, n * pitch, rows) for n in shifts]), grown
        levels.append(x)
    return levels


def look_up(b: Builder, table: SSAValue, rows: Sequence[SSAValue]) -> SSAValue:
    """The maximum of the entries that several [1, bins] index tensors name: [1, bins, C]."""
    if not is_narrow(type_of(table).element):
        return largest(b, [b.gather(table, indices) for indices in rows])
    shape = type_of(rows[0]).dims[1], type_of(table).dims[2]
    stack = b.reshape(b.gather(table, b.concat(rows, 1)), (1, len(rows), *shape))
    return b.reshape(b.reduce(tosa.ReduceMax, stack, 1), (1, *shape))
