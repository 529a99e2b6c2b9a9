"""Pools and resizes."""

from __future__ import annotations

from math import ceil

from tosa_lite.dialects import onnx, qnn
from tosa_lite.lowering.operands import dims
from tosa_lite.numerics.windows import Slide
from tosa_lite.targets.qnn.remedies import pools, windows
from tosa_lite.targets.qnn.table.cases.case import Case
from tosa_lite.targets.qnn.table.row import DataType as T
from tosa_lite.targets.qnn.table.row import miscomputed, refused

_CHANNELS_OF_A_SAFE_AVERAGE = 32


def _axes(op: qnn.Pool) -> zip[tuple[Slide, int, int]]:
    return zip(op.window, dims(op.input)[1:3], op.result_type.dims[1:3])


def drops_a_window(op: qnn.Pool) -> bool:
    rounds_up = op.rounding_mode == "CEIL"
    return rounds_up and any(
        ceil(slide.travel(size) / slide.stride) >= count for slide, size, count in _axes(op)
    )


def overhangs(op: qnn.Pool) -> bool:
    return any(count > slide.outputs(size) for slide, size, count in _axes(op))


def starts_on_odd_columns(op: qnn.PoolMax2d) -> bool:
    columns = op.window[1]
    return columns.stride == 2 and columns.kernel % 2 == 0 and columns.before % 2 == 1


def only_skips(op: qnn.PoolMax2d) -> bool:
    return op.filter_size == (1, 1)


def skips_columns(op: qnn.PoolMax2d) -> bool:
    return op.stride == (2, 2) and op.filter_size[0] > op.filter_size[1] == 1


def is_tall_and_narrow(op: qnn.PoolAvg2d) -> bool:
    _, height, width, _ = op.result_type.dims
    return op.stride == (1, 1) and height > 12 and 1 < width <= 8


def has_the_usual_window(op: qnn.PoolAvg2d) -> bool:
    return op.filter_size == (3, 3) and set(op.pad_amount) == {1} and op.stride in ((1, 1), (2, 2))


def has_unusual_padding(op: qnn.PoolAvg2d) -> bool:
    """Only a 3 by 3 window, padded by 1 on a larger image, was right in every trial.

    In float it must also count the padding.
    """
    _, height, width, channels = dims(op.input)
    is_usual = has_the_usual_window(op)
    is_usual &= op.count_pad_for_edges or not op.result_type.element.is_float
    return any(op.pad_amount) and not (is_usual and min(height, width) > 3 and channels > 1)


def has_many_channels(op: qnn.PoolAvg2d, node: onnx.OnnxOp) -> bool:
    is_wide = dims(op.input)[3] >= _CHANNELS_OF_A_SAFE_AVERAGE
    return is_wide and has_the_usual_window(op) and min(dims(op.input)[1:3]) > 3


def widens_one_column(op: qnn.ResizeBilinear) -> bool:
    is_asymmetric = not (op.align_corners or op.half_pixel_centers)
    _, height, width, _ = dims(op.input)
    return is_asymmetric and height > 1 and width == 1 and op.result_type.dims[2] > 1


CASES = (
    Case(
        miscomputed("resize-column", "some resizes of a single column", windows.repeat_the_column),
        qnn.ResizeBilinear,
        widens_one_column,
        types=[T.FLOAT],
    ),
    Case(
        refused(
            "ceil-in-padding",
            "ceil_mode where a last window would start in the padding",
            pools.pool_by_gather,
        ),
        qnn.PoolMax2d | qnn.PoolAvg2d,
        drops_a_window,
    ),
    Case(
        miscomputed("maximum-overhang", "some maxima with ceil_mode", windows.pad_to_the_end),
        qnn.PoolMax2d,
        overhangs,
    ),
    Case(
        miscomputed("maximum-padding", "some maxima with odd padding", pools.pool_by_gather),
        qnn.PoolMax2d,
        starts_on_odd_columns,
    ),
    Case(
        miscomputed("maximum-of-one", "some maxima of one element", pools.pool_by_gather),
        qnn.PoolMax2d,
        only_skips,
    ),
    Case(
        refused("maximum-column", "a maximum over one column with stride 2", pools.pool_by_gather),
        qnn.PoolMax2d,
        skips_columns,
    ),
    Case(
        miscomputed("average-overhang", "an average whose window overhangs", pools.pool_by_gather),
        qnn.PoolAvg2d,
        overhangs,
    ),
    Case(
        miscomputed("average-padding", "many averages with padding", pools.pool_by_gather),
        qnn.PoolAvg2d,
        has_unusual_padding,
        spares=has_many_channels,
    ),
    Case(
        miscomputed(
            "average-narrow", "an average of a tall and narrow image", pools.pool_by_gather
        ),
        qnn.PoolAvg2d,
        is_tall_and_narrow,
        types=[T.FLOAT],
    ),
)
