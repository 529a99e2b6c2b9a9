"""Lowers `tosa_lite.max_roi_pool` with ROIs that are constant."""

from __future__ import annotations

from functools import cache
from math import prod
from typing import NamedTuple

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.buckets import Bucket, buckets_for, reduce_buckets
from tosa_lite.lowering.budget import Budget, check_addressable, static_shape
from tosa_lite.lowering.carrier import Carrier, has_pools
from tosa_lite.lowering.lowering_builder import LoweringBuilder
from tosa_lite.lowering.rules import strict_lowering
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.bins import RoiBins, roi_bins
from tosa_lite.numerics.elements import I32
from tosa_lite.numerics.windows import Ranges
from tosa_lite.operators.max_roi_pool import MaxRoiPool
from tosa_lite.operators.max_roi_pool.range_maxima import Levels, build_table, look_up
from tosa_lite.operators.pools import axes
from tosa_lite.operators.pools.bins import as_slide, slice_bins
from tosa_lite.rewriting import Builder, Decline, Rewrite

FEW_BINS = 64  # one ROI of 7x7
_MAX_LEVEL_OPS = 18  # along one axis, so that a table with a level for every length stays small


@strict_lowering(canonical=True)
def lower_constant_rois(op: MaxRoiPool, b: LoweringBuilder) -> Rewrite:
    """max_roi_pool(x, const rois) = the reduce_max of a slice, or of gathered rows, for each bin"""
    rois = constant_of(op.rois)
    if rois is None:
        return Decline("its ROIs are not constant")
    shape = static_shape(op.input)
    pooled = (static_shape(op.rois)[0], *op.pooled_shape, shape[3])
    budget, carrier, count = b.budget, Carrier.of(op.input, b.options.keep_types), prod(pooled[:3])
    if b.options.roi_strategy == "slice" and count > b.options.max_bins:
        return Decline(
            f"its {count} bins exceed max-bins={b.options.max_bins}; "
            "roi-strategy=gather has no such cap"
        )
    budget.constant("its bins", count)
    budget.tensor("its bins", prod(pooled), carrier.element)
    check_addressable(prod(shape[:3]))
    bins = roi_bins(rois.array(), shape, op.pooled_shape, op.spatial_scale, op.bin_edges)
    x, empty = carrier.enter(b, op.input), op.zero_point - carrier.offset
    if b.options.roi_strategy == "slice" or (
        b.options.roi_strategy == "auto" and count <= min(FEW_BINS, b.options.max_bins)
    ):
        return carrier.leave(b, _by_slices(b, x, bins, empty))
    return carrier.leave(b, b.reshape(_by_gathers(b, x, Boxes.of(bins), empty, budget), pooled))


def _by_slices(b: Builder, x: SSAValue, bins: RoiBins, empty: int) -> SSAValue:
    """A ROI's rows of bins are reduced first, and then its columns: ph + pw slices, not ph * pw."""
    channels, element = type_of(x).dims[3], type_of(x).element

    @cache
    def pooled(image: int, *edges: tuple[int, ...]) -> SSAValue:
        top, bottom, left, right = map(np.array, edges)
        height, width = int(bottom[-1] - top[0]), int(right[-1] - left[0])
        if not height or not width:
            return b.splat(empty, element, (1, len(top), len(left), channels))
        roi = b.slice(x, (image, int(top[0]), int(left[0]), 0), (1, height, width, channels))
        rows, columns = Ranges(top - top[0], bottom - top), Ranges(left - left[0], right - left)
        window = [s for s in map(as_slide, (rows, columns)) if s and axes.fits_tosa_pool(s)]
        if len(window) == 2 and len(top) * len(left) > 1 and has_pools(element):
            return roi if set(window) == {axes.STILL} else b.max_pool2d(roi, window)
        strips = slice_bins(b, roi, 1, rows, tosa.ReduceMax, empty)
        return slice_bins(b, strips, 2, columns, tosa.ReduceMax, empty)

    each = zip(*(part.tolist() for part in bins))
    return b.concat([pooled(image, *map(tuple, edges)) for image, *edges in each], 0)


class Boxes(NamedTuple):
    """The bins that are not empty, one after the other, and which of all bins they are."""

    image: Array
    top: Array
    left: Array
    height: Array
    width: Array
    is_kept: Array

    @staticmethod
    def of(bins: RoiBins) -> Boxes:
        image, top, bottom, left, right = bins
        parts = np.broadcast_arrays(
            image[:, None, None],
            top[:, :, None],
            left[:, None, :],
            (bottom - top)[:, :, None],
            (right - left)[:, None, :],
        )
        is_kept = (parts[3] > 0) & (parts[4] > 0)
        return Boxes._make([*(part[is_kept] for part in parts), is_kept.reshape(-1)])

    def spread(self, rows: Array, empty_row: int) -> Array:
        """A row for every bin, from one for each box."""
        result = np.full(len(self.is_kept), empty_row)
        result[self.is_kept] = rows
        return result

    def bounds(self) -> tuple[list[int], list[int]]:
        """The start and size of the part of [N, H, W] that holds all boxes."""
        start = [int(part.min()) for part in (self.image, self.top, self.left)]
        ends = self.image + 1, self.top + self.height, self.left + self.width
        return start, [int(end.max()) - first for end, first in zip(ends, start)]


def _by_gathers(b: Builder, x: SSAValue, boxes: Boxes, empty: int, budget: Budget) -> SSAValue:
    """The form that moves fewer rows, or else the one that the budget allows."""
    tensor = type_of(x)
    if not boxes.is_kept.any():
        return b.splat(empty, tensor.element, (1, len(boxes.is_kept), tensor.dims[3]))
    table_cost = _cheapest_table(boxes).cost
    bucket_rows = sum(bucket.rows for bucket in buckets_for(boxes.height * boxes.width))
    bucket_cost = 2 * bucket_rows + 2 * len(boxes.is_kept)
    first, second = (by_table, by_buckets) if table_cost < bucket_cost else (by_buckets, by_table)
    try:
        return first(b, x, boxes, empty, budget)
    except Decline:
        return second(b, x, boxes, empty, budget)


def by_buckets(b: Builder, x: SSAValue, boxes: Boxes, empty: int, budget: Budget) -> SSAValue:
    """Gathers every pixel of every box. Equal boxes share, and a last gather puts them in order."""
    images, height, width, channels = type_of(x).dims
    corners = (boxes.image * height + boxes.top) * width + boxes.left
    ends = corners + (boxes.height - 1) * width + boxes.width - 1
    keys = corners * (images * height * width) + ends
    _, distinct, twin = np.unique(keys, return_index=True, return_inverse=True)
    corners, widths = corners[distinct], boxes.width[distinct]
    areas = boxes.height[distinct] * widths
    buckets = buckets_for(areas)

    def pixels(bucket: Bucket) -> Array:
        member = np.minimum(np.arange(bucket.width)[:, None], areas[bucket.groups] - 1)
        down, across = np.divmod(member, widths[bucket.groups])
        return corners[bucket.groups] + down * width + across

    table = b.reshape(x, (1, images * height * width, channels))
    maxima = reduce_buckets(
        b, table, buckets, pixels, lambda stack: b.reduce(tosa.ReduceMax, stack, 1), budget
    )
    if not boxes.is_kept.all():
        maxima.append(b.splat(empty, type_of(x).element, (1, 1, channels)))
    place = np.argsort(np.concatenate([bucket.groups for bucket in buckets]))
    return b.gather(b.concat(maxima, 1), boxes.spread(place[twin], len(distinct)))


class _Table(NamedTuple):
    cost: int  # in rows that ops write; those of levels count half, as they tend to stay in cache
    heights: Levels
    widths: Levels


def _cheapest_table(boxes: Boxes) -> _Table:
    """An axis has few levels and two look-ups, or else a level for every length and only one."""
    images, height, width = boxes.bounds()[1]

    def choices(extent: int, lengths: Array) -> list[tuple[Levels, int]]:
        lengths = np.unique(lengths)
        few = Levels.up_to(extent, int(lengths[-1])).used_by(lengths)
        every = Levels(extent, lengths.tolist())
        return [(few, 2), (every, 1)] if every.op_count <= _MAX_LEVEL_OPS else [(few, 2)]

    tables = []
    for heights, downs in choices(images * height, boxes.height):
        for widths, acrosses in choices(width, boxes.width):
            across = heights.extent * (width * widths.op_count + widths.total)
            down = widths.total * (heights.extent * heights.op_count + heights.total)
            look_ups = (2 * downs * acrosses - 1) * len(boxes.is_kept)
            tables.append(_Table((across + down) // 2 + look_ups, heights, widths))
    return min(tables)


def by_table(b: Builder, x: SSAValue, boxes: Boxes, empty: int, budget: Budget) -> SSAValue:
    """Looks each box up in a table of range maxima over the part of the map that is used."""
    budget.constant("its look-ups", 4 * len(boxes.is_kept))
    (image, top, left), (images, height, width) = boxes.bounds()
    _, heights, widths = _cheapest_table(boxes)
    used = b.slice(x, (image, top, left, 0), (images, height, width, type_of(x).dims[3]))
    table = build_table(b, used, heights, widths, None if boxes.is_kept.all() else empty, budget)
    downs = heights.ends(boxes.height) + (boxes.image - image) * height + boxes.top - top
    acrosses = widths.ends(boxes.width) + boxes.left - left
    downs, acrosses = (ends[:1] if np.array_equal(*ends) else ends for ends in (downs, acrosses))
    pitch, empty_row = widths.total, heights.total * widths.total
    rows = [boxes.spread(down * pitch + across, empty_row) for down in downs for across in acrosses]
    return look_up(b, table, [b.const(indices[None], I32) for indices in rows], budget)
