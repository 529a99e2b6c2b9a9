"""Reductions and searches."""

from __future__ import annotations

from tosa_lite.dialects import qnn
from tosa_lite.ir.op import producer
from tosa_lite.lowering.operands import dims, element
from tosa_lite.numerics.elements import BOOL
from tosa_lite.targets.qnn.remedies import arithmetic
from tosa_lite.targets.qnn.remedies.ranks import merge_axes
from tosa_lite.targets.qnn.table.cases.case import Case, has_rank_above_4
from tosa_lite.targets.qnn.table.row import DataType as T
from tosa_lite.targets.qnn.table.row import miscomputed, refused


def also_reduces_a_unit_axis(op: qnn.Reduce) -> bool:
    return len(op.axes) > 1 and any(dims(op.input)[axis] == 1 for axis in op.axes)


def reduces_a_volume(op: qnn.Reduce) -> bool:
    return has_rank_above_4(op) and (
        len(op.axes) > 1 or (0 in op.axes and not op.result_type.element.is_float)
    )


def sums_more_than_flags(op: qnn.ReduceSum) -> bool:
    transpose = producer(op.input, qnn.Transpose)
    cast = producer((transpose or op).input, qnn.Cast)
    return cast is None or element(cast.input) != BOOL


CASES = (
    Case(
        miscomputed(
            "unit-axes", "a reduction over several axes, one of size 1", arithmetic.skip_unit_axes
        ),
        qnn.ReduceMax | qnn.ReduceMin | qnn.ReduceMean | qnn.ReduceSum,
        also_reduces_a_unit_axis,
        types=[T.U8, T.I8, T.U16, T.I16],
    ),
    Case(
        refused("extreme-of-a-volume", "some extremes at rank 5", merge_axes),
        qnn.ReduceMax | qnn.ReduceMin,
        reduces_a_volume,
    ),
    Case(
        miscomputed("large-sums", "sums of integers beyond 24 bits", arithmetic.sum_by_halves),
        qnn.ReduceSum,
        sums_more_than_flags,
        types=[T.I32],
    ),
    Case(
        miscomputed("large-argmax", "an argmax beyond 24 bits", arithmetic.search_by_comparing),
        qnn.Argmax | qnn.Argmin,
        types=[T.I32],
    ),
)
