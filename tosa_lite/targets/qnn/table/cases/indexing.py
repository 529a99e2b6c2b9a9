"""Gathers and scatters."""

from __future__ import annotations

from collections.abc import Callable

from tosa_lite.dialects import onnx, qnn
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.operands import dims, element, rank
from tosa_lite.numerics.elements import F16, U16
from tosa_lite.targets.qnn.remedies import gathers, retyping, scatter
from tosa_lite.targets.qnn.remedies.gathers import MAX_GATHERED_ROWS, SPARE_ROW
from tosa_lite.targets.qnn.table import patterns
from tosa_lite.targets.qnn.table.cases.case import Case, has_rank_above_4, mixes_scales
from tosa_lite.targets.qnn.table.row import DataType as T
from tosa_lite.targets.qnn.table.row import data_type, miscomputed, refused


def reduces_with(*reductions: str) -> Callable[[qnn.ScatterElements], bool]:
    return lambda op: op.reduction in reductions


def has_a_batch(op: qnn.GatherNd) -> bool:
    return op.batch_dims > 0


def gathers_other_than_rows(op: qnn.Gather) -> bool:
    takes_a_matrix = element(op.input).is_float or element(op.input).storage is U16
    is_listed = rank(op.indices) == 1 or (rank(op.indices) == 2 and takes_a_matrix)
    return op.axis != 0 or not is_listed or rank(op.input) > 2


def may_read_last_row(op: qnn.Gather) -> bool:
    indices = constant_of(op.indices)
    if indices is None:
        return SPARE_ROW not in op.attributes
    return bool(indices.array().max() == dims(op.input)[0] - 1)


def gathers_very_many(op: qnn.Gather) -> bool:
    return type_of(op.indices).size > MAX_GATHERED_ROWS


def has_plain_indices(op: qnn.Gather, node: onnx.OnnxOp) -> bool:
    """Bytes go wrong on an inner axis, and f16 along the rows of an image."""
    if data_type(op) not in (T.FLOAT, T.U8, T.U16) or max(rank(op.input), rank(op.output)) > 4:
        return False
    is_risky = data_type(op) is T.U8 and op.axis > 0 and rank(op.indices) > 0
    is_along_a_row = element(op.input) is F16 and rank(op.input) == 4 and op.axis == 3
    is_risky |= is_along_a_row and patterns.transposer_above(node) is not None
    return rank(op.indices) <= 2 and not is_risky


CASES = (
    Case(
        refused("scatter-rank", "indices of rank 5", gathers.flatten),
        qnn.ScatterElements | qnn.GatherElements,
        has_rank_above_4,
    ),
    Case(
        refused("scatter-float", "a scatter of floats with a reduction", scatter.scatter_otherwise),
        qnn.ScatterElements,
        reduces_with("ADD", "MUL", "MAX"),
        types=[T.FLOAT],
    ),
    Case(
        refused("scatter-max-u16", "the reduction max in 16 bits", scatter.scatter_otherwise),
        qnn.ScatterElements,
        reduces_with("MAX"),
        types=[T.U16],
    ),
    Case(
        miscomputed("scatter-mul", "quantized products", scatter.scatter_otherwise),
        qnn.ScatterElements,
        reduces_with("MUL"),
        types=[T.U8, T.U16],
    ),
    Case(
        miscomputed("scatter-scales", "a scatter between two scales", scatter.scatter_otherwise),
        qnn.ScatterElements,
        mixes_scales,
    ),
    Case(
        refused("gather-batch", "batch_dims", gathers.name_the_batch),
        qnn.GatherNd,
        has_a_batch,
    ),
    Case(
        miscomputed(
            "gather-form", "gathers other than of rows, by a flat list", gathers.gather_rows
        ),
        qnn.Gather,
        gathers_other_than_rows,
        spares=has_plain_indices,
    ),
    Case(
        miscomputed("gather-i8", "a gather of signed bytes", retyping.unsigned),
        qnn.Gather,
        types=[T.I8],
    ),
    Case(
        miscomputed("gather-last-row", "the last row of a table of integers", gathers.spare_row),
        qnn.Gather,
        may_read_last_row,
        types=[T.U8, T.I8, T.U16, T.I16, T.I32],
    ),
    Case(
        refused("gather-size", "a gather of very many rows", gathers.gather_in_parts),
        qnn.Gather,
        gathers_very_many,
        types=[T.FLOAT],
    ),
)
