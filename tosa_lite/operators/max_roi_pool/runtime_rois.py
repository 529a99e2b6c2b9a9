"""Lowers `tosa_lite.max_roi_pool` with ROIs that arrive at run time."""

from __future__ import annotations

from xdsl.ir import SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import DYNAMIC, type_of
from tosa_lite.lowering.budget import check_addressable, static_shape
from tosa_lite.lowering.carrier import Carrier
from tosa_lite.lowering.lowering_builder import LoweringBuilder
from tosa_lite.lowering.rules import strict_lowering
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.bins import bin_offsets
from tosa_lite.numerics.elements import I32
from tosa_lite.operators.max_roi_pool import MaxRoiPool
from tosa_lite.operators.max_roi_pool.range_maxima import Levels, build_table, look_up
from tosa_lite.operators.pools.axes import merged
from tosa_lite.rewriting import Builder, Rewrite

MAX_CORNER = 1e9  # so that the distance between two corners fits i32


def float32_limit(height: int, width: int) -> int:
    """The longest side of a ROI that gets `FLOAT32` edges. A longer one gets `EXACT` edges."""
    return max(8 * max(height, width), 512)


@strict_lowering()
def lower_runtime_rois(op: MaxRoiPool, b: LoweringBuilder) -> Rewrite:
    """max_roi_pool(x, rois) = the maximum of four look-ups in a table of range maxima, per bin"""
    if constant_of(op.rois) is not None:
        return None
    images, height, width, channels = static_shape(op.input, but_batch=True)
    count, (rows, columns) = static_shape(op.rois, but_batch=True)[0], op.pooled_shape
    budget, carrier = b.budget, Carrier.of(op.input, b.options.keep_types)
    bins, limit = count * rows * columns, 0
    budget.tensor("its bins", bins * channels, carrier.element)
    budget.tensor("its indices", 4 * bins, I32)
    budget.constant("its bin lengths", 2 * max(height, width))
    check_addressable(max(rows, columns) ** 2 + max(rows, columns))
    if op.bin_edges == "FLOAT32":
        limit = float32_limit(height, width)
        budget.constant("its FLOAT32 edges", 2 * limit * max(rows, columns))
    x, empty = carrier.enter(b, op.input), op.zero_point - carrier.offset
    heights, widths = Levels.up_to(max(images, 1) * height, height), Levels.up_to(width, width)
    table = build_table(b, x, heights, widths, empty, budget)
    pitch, empty_row = widths.total, heights.total * widths.total

    corners = _corners(b, op.rois, op.spatial_scale)
    x1, y1, x2, y2 = (b.slice_axis(corners, 1, n, 1) for n in range(4))
    tops, bottoms = _edges(b, y1, y2, rows, height, limit)
    lefts, rights = _edges(b, x1, x2, columns, width, limit)
    downs = _ends(b, b.sub(bottoms, tops), heights.ends(np.arange(height + 1)) * pitch, empty_row)
    acrosses = _ends(b, b.sub(rights, lefts), widths.ends(np.arange(width + 1)), empty_row)
    if images > 1:
        tops = b.add(tops, b.mul(_image(b, op.rois, images - 1), height))
    first_rows = b.mul(tops, pitch)
    downs = [b.reshape(b.add(first_rows, down), (count, rows, 1)) for down in downs]
    acrosses = [b.reshape(b.add(lefts, across), (count, 1, columns)) for across in acrosses]
    sums = [b.minimum(b.add(down, across), empty_row) for down in downs for across in acrosses]
    if images == DYNAMIC:  # each image has a table of its own
        image = b.reshape(_image(b, op.rois, _last_image(b, x)), (count, 1, 1))
        start = b.mul(image, empty_row + 1)
        sums = [b.add(indices, start) for indices in sums]
    maxima = look_up(b, table, [_flat(b, indices) for indices in sums], budget)
    return carrier.leave(b, b.reshape(maxima, (count, rows, columns, channels)))


def _flat(b: Builder, indices: SSAValue) -> SSAValue:
    return b.reshape(indices, (1, merged(type_of(indices).dims)))


def _bounded(b: Builder, x: SSAValue, low: float, high: float) -> SSAValue:
    """A clamp that makes NaN `low`, in ops whose meaning for NaN every runtime agrees on."""
    return b.minimum(b.select(b.greater_equal(x, low), x, low), high)


def _last_image(b: Builder, x: SSAValue) -> SSAValue:
    """[1, 1]: N - 1. No TOSA op turns a dynamic size into a tensor, so the images are counted."""
    pixels = b.reshape(b.slice(x, (0, 0, 0, 0), (DYNAMIC, 1, 1, 1)), (DYNAMIC, 1))
    pixels = pixels if type_of(x).element.is_float else b.cast(pixels, I32)
    ones = b.add(b.cast(b.greater(pixels, pixels), I32), 1)
    return b.sub(b.op(tosa.ReduceSum, ones, axis=0), 1)


def _image(b: Builder, rois: SSAValue, last: SSAValue | int) -> SSAValue:
    """[R, 1]. A batch index that is out of range names the nearest image."""
    image = _bounded(b, b.slice_axis(rois, 1, 0, 1), 0, MAX_CORNER)
    return b.minimum(b.cast(b.op(tosa.Floor, image), I32), last)


def _corners(b: Builder, rois: SSAValue, scale: float) -> SSAValue:
    """[R, 4] in whole pixels, with halves rounded away from zero as `cast` does not."""
    scaled = b.slice_axis(rois, 1, 1, 4)
    scaled = _bounded(b, scaled if scale == 1 else b.mul(scaled, scale), -MAX_CORNER, MAX_CORNER)
    size = b.op(tosa.Abs, scaled)
    whole = b.op(tosa.Floor, size)
    size = b.select(b.greater_equal(b.sub(size, whole), 0.5), b.add(whole, 1), whole)
    return b.cast(b.select(b.greater_equal(scaled, 0), size, b.sub(0, size)), I32)


def _edges(
    b: Builder, first: SSAValue, last: SSAValue, count: int, size: int, limit: int
) -> tuple[SSAValue, SSAValue]:
    """[R, count] twice: where each bin starts and where it ends, clipped to [0, size]."""
    length = b.maximum(b.add(b.sub(last, first), 1), 1)
    steps = b.const(np.r_[0:count, 1 : count + 1][None], I32)
    round_up = b.const(np.repeat([0, count - 1], count)[None], I32)
    # step * length could overflow, so whole multiples of the count are taken out of it first.
    whole = b.intdiv(length, count)
    rest = b.sub(length, b.mul(whole, count))
    offsets = b.add(b.mul(whole, steps), b.intdiv(b.add(b.mul(rest, steps), round_up), count))
    if limit:
        offsets = _as_in_float32(b, offsets, length, count, limit)
    edges = b.minimum(b.maximum(b.add(first, offsets), 0), size)
    return b.slice_axis(edges, 1, 0, count), b.slice_axis(edges, 1, count, count)


def _as_in_float32(
    b: Builder, offsets: SSAValue, length: SSAValue, count: int, limit: int
) -> SSAValue:
    """TOSA cannot divide floats, so where the two kinds of edge differ comes from a table."""
    lengths = np.arange(limit + 2)
    rounded, exact = (np.hstack(bin_offsets(lengths, count, kind)) for kind in ("FLOAT32", "EXACT"))
    differences = rounded - exact
    differences[-1] = 0
    if not differences.any():
        return offsets
    found = b.gather(b.const(differences[None], I32), _flat(b, b.minimum(length, limit + 1)))
    return b.add(offsets, b.reshape(found, type_of(offsets).dims))


def _ends(b: Builder, lengths: SSAValue, by_length: Array, empty_row: int) -> list[SSAValue]:
    """One axis's part of a bin's two look-ups. That of an empty bin lies past the table."""
    by_length[:, 0] = empty_row
    found = b.gather(b.const(by_length.T[None], I32), _flat(b, lengths))
    return [b.reshape(b.slice_axis(found, 2, n, 1), type_of(lengths).dims) for n in range(2)]
