"""Pads, concatenations, slices, and the selections that stand in for them."""

from __future__ import annotations

from xdsl.ir import BlockArgument, Operation, SSAValue

from tosa_lite.dialects import onnx, qnn
from tosa_lite.dialects.onnx.quantization import DEQUANTIZE, QUANTIZE
from tosa_lite.dialects.qnn.base import rows_of
from tosa_lite.ir.op import constant_of, splat_of
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.lowering.operands import dims, element
from tosa_lite.targets.qnn.remedies import retyping, windows
from tosa_lite.targets.qnn.remedies.ranks import merge_axes
from tosa_lite.targets.qnn.table import node_conditions, patterns
from tosa_lite.targets.qnn.table.cases.case import (
    Case,
    has_rank_above_4,
    mixes_scales,
    source_before,
)
from tosa_lite.targets.qnn.table.row import DataType as T
from tosa_lite.targets.qnn.table.row import data_type, miscomputed, refused

_MOVES_THAT_PASS_A_SCALE_ON = (
    *("Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze", "Transpose"),
    *("DepthToSpace", "SpaceToDepth", "Pad", "Resize", "Tile"),
)


def mirrors_at_rank_5(op: qnn.Pad) -> bool:
    return op.scheme not in ("CONSTANT", "EDGE") and has_rank_above_4(op)


def pads_with_edges(op: qnn.Pad) -> bool:
    return op.scheme == "EDGE"


def pads_with_a_constant(op: qnn.Pad) -> bool:
    return op.scheme == "CONSTANT"


def pads_after_one_element(op: qnn.Pad | qnn.Concat) -> bool:
    """The HTP takes a concatenation with constants for padding."""
    if isinstance(op, qnn.Pad):
        sizes_and_afters = zip(dims(op.input), op.pad_amount[1::2])
        return op.scheme == "CONSTANT" and any(n == 1 and after for n, after in sizes_and_afters)
    varying = [dims(value)[op.axis] for value in op.inputs if constant_of(value) is None]
    return varying == [1] and constant_of(op.inputs[-1]) is not None


def _is_refilled(op: Operation) -> bool:
    return isinstance(op, qnn.Select) or (
        isinstance(op, qnn.Concat | qnn.Reshape | qnn.Transpose | qnn.Convert)
        and all(map(_is_refilled, users_of(op.output)))
    )


def leaves_a_splat_open(op: qnn.Concat) -> bool:
    """The HTP takes it for padding. Rows that are added to a table were right in every trial."""
    has_a_splat = any(splat_of(value) is not None for value in op.inputs)
    return has_a_splat and op.result_type.rank > 2 and not _is_refilled(op)


def pads_only_an_end(op: qnn.Pad) -> bool:
    """It goes wrong on the last axis, but a transposition may make any axis the last."""
    befores = [before for before, after in rows_of(op.pad_amount, 2) if before or after]
    return op.scheme == "CONSTANT" and len(befores) > 1 and 0 in befores


def steps_within_rows(op: qnn.StridedSlice) -> bool:
    taken = op.taken()
    inner_axes = taken[1:] if len(taken) == 2 else taken  # a step over a matrix's rows is safe
    return any(len(axis) > 1 and axis.step != 1 for axis in inner_axes)


def takes_the_first_of_four(op: qnn.StridedSlice) -> bool:
    """As with padding, it goes wrong on the last axis, and there for some odd numbers of rows."""
    axes = list(zip(dims(op.input), op.taken()))
    inner_axes = axes[1:] if len(axes) <= 2 else axes
    is_odd = op.result_type.size % 2 or type_of(op.input).size // 4 % 2
    return bool(is_odd) and (4, range(1)) in inner_axes


def broadcasts_an_input(op: qnn.Select) -> bool:
    varying = [value for value in op.data(op.operands) if constant_of(value) is None]
    return any(dims(value) != op.result_type.dims for value in varying)


def rescales_all_parts(op: qnn.Concat, node: onnx.OnnxOp) -> bool:
    """A part keeps its integers if moves bring it from a stored input, or in 8 bits a Concat."""
    has_bytes = data_type(op) in (T.U8, T.I8)
    if has_bytes and has_rank_above_4(op):  # the HTP puts moves of its own around such ops
        return False
    return not any(
        _is_moved_from_stored_input(part) or (has_bytes and _is_moved_from_a_concat(part))
        for part in node.operands
    )


def _is_moved_from_stored_input(value: SSAValue) -> bool:
    source = source_before(value, QUANTIZE, DEQUANTIZE, "Transpose", "Reshape")
    return isinstance(source, BlockArgument) and element(source).is_integer


def _is_moved_from_a_concat(value: SSAValue) -> bool:
    source = source_before(value, QUANTIZE, DEQUANTIZE, *_MOVES_THAT_PASS_A_SCALE_ON)
    concat = patterns.made_by(source, "Concat")
    is_moved = source is not source_before(value, QUANTIZE, DEQUANTIZE)
    return is_moved and concat is not None and node_conditions.mixes_scales(concat)


CASES = (
    Case(
        refused("mirror-rank", "mirror padding at rank 5", merge_axes),
        qnn.Pad,
        mirrors_at_rank_5,
    ),
    Case(
        miscomputed("edge-padding", "padding with the edge", windows.pad_by_concat),
        qnn.Pad,
        pads_with_edges,
    ),
    Case(
        miscomputed(
            "concat-scales", "some concatenations between two scales", retyping.rescale_first
        ),
        qnn.Concat,
        mixes_scales,
        spares=rescales_all_parts,
    ),
    Case(
        miscomputed("single-padding", "constants after an axis of size 1", windows.select_in_place),
        qnn.Pad | qnn.Concat,
        pads_after_one_element,
    ),
    Case(
        miscomputed("concat-padding", "some concatenations with a splat", windows.refill_constants),
        qnn.Concat,
        leaves_a_splat_open,
        types=[T.U8, T.I8, T.U16],
    ),
    Case(
        miscomputed(
            "end-padding", "padding of several axes, one only at its end", windows.pad_by_concat
        ),
        qnn.Pad,
        pads_only_an_end,
        types=[T.FLOAT],
    ),
    Case(
        miscomputed(
            "quantized-padding", "some padding of quantized tensors", windows.pad_by_concat
        ),
        qnn.Pad,
        pads_with_a_constant,
        types=[T.U8, T.I8, T.U16],
    ),
    Case(
        refused("select-i8", "some broadcasts of signed bytes", retyping.unsigned),
        qnn.Select,
        broadcasts_an_input,
        types=[T.I8],
    ),
    Case(
        refused("stepped-i32", "some slices of integers with a step", windows.slice_by_gather),
        qnn.StridedSlice,
        steps_within_rows,
        types=[T.I32],
    ),
    Case(
        miscomputed("first-of-four", "some slices of one column in four", windows.slice_rows),
        qnn.StridedSlice,
        takes_the_first_of_four,
    ),
)
