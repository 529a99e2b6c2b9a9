"""Looks an op up in the table."""

from __future__ import annotations

from xdsl.ir import Operation

from tosa_lite.dialects import onnx, qnn
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.operands import dims, element, rank
from tosa_lite.lowering.rules import Lowering
from tosa_lite.numerics.elements import U8, U16
from tosa_lite.targets.qnn.remedies import arithmetic, retyping, windows
from tosa_lite.targets.qnn.remedies.ranks import merge_axes
from tosa_lite.targets.qnn.table.accepted import ACCEPTED
from tosa_lite.targets.qnn.table.cases import OP_CASES
from tosa_lite.targets.qnn.table.row import (
    DYNAMIC_SHAPE,
    NO_OPERATOR,
    TAKEN_ROW,
    Row,
    data_type,
    miscomputed,
    refused,
)
from tosa_lite.targets.qnn.table.row import DataType as T

WIDE = miscomputed("i64", "i64 beyond 32 bits, so it is narrowed to i32", retyping.narrow)
DOUBLE = miscomputed("f64", "f64 beyond fp16, so it is narrowed", retyping.narrow)
HIGH_RANK = refused("rank", "many ops above rank 4", merge_axes)
SIGNED_RANK = miscomputed("signed-rank", "signed tensors at this rank", retyping.unsigned)
OTHER_TYPE = refused("type", "a type that `ACCEPTED` lacks", retyping.unsigned)
GENERAL_ROWS = (DYNAMIC_SHAPE, WIDE, DOUBLE, HIGH_RANK, SIGNED_RANK, OTHER_TYPE, NO_OPERATOR)

_UNSIGNED = {T.I8: T.U8, T.I16: T.U16}
_INTEGER_FORMS: dict[type[qnn.QnnOp], Lowering] = {
    qnn.Neg: arithmetic.subtract_from_zero,
    qnn.Pad: windows.pad_by_concat,
}
_SAFE_AT_RANK_5 = qnn.Add, qnn.Divide, qnn.MatMul, qnn.Multiply, qnn.Subtract, qnn.Transpose


def _ignores_scale(op: qnn.QnnOp) -> bool:
    """Whether the op gives the same integers if they are taken to have the scale 1."""
    is_scatter = isinstance(op, qnn.ScatterElements | qnn.ScatterNd)
    return (
        op.SELECTS
        or type(op) is qnn.Pad
        or (is_scatter and op.fields["reduction"] in ("NONE", "MAX"))
    )


def _is_safe_at_rank_5(op: qnn.QnnOp, node: onnx.OnnxOp) -> bool:
    highest = max(map(rank, (*op.operands, *op.results)))
    if highest != 5 or data_type(op) not in (T.FLOAT, T.U8, T.U16):
        return False
    if isinstance(op, qnn.Maximum | qnn.Minimum):
        return {element(x).storage for x in op.operands} in ({U8}, {U16})
    if isinstance(op, qnn.Select):
        return len(set(map(dims, op.operands))) == 1  # a broadcast fails, or comes out wrong
    if node.op_type == "HardSigmoid":
        return data_type(op) is T.U8
    return isinstance(op, _SAFE_AT_RANK_5) or node.op_type == "LeakyRelu"


def _remedy_for_type(op: qnn.QnnOp) -> Lowering | None:
    own, accepted = data_type(op), ACCEPTED[type(op)]
    if own is T.BARE and _ignores_scale(op):
        return retyping.give_a_scale
    if own is T.BARE and T.I32 in accepted:
        return retyping.wrap_from_i32
    if own is T.BOOL and T.I32 in accepted:
        return retyping.count_flags
    if _UNSIGNED.get(own) in accepted:
        return retyping.unsigned
    return _INTEGER_FORMS.get(type(op)) if own in (T.I32, T.BOOL, T.BARE) else None


def _for_its_type(op: qnn.QnnOp) -> Row | None:
    own = data_type(op)
    if own in ACCEPTED[type(op)]:
        return None
    if own in (T.I64, T.F64):
        return WIDE if own is T.I64 else DOUBLE
    reason = f"{op.qnn_name} on {own.value} tensors"
    return OTHER_TYPE._replace(reason=reason, remedy=_remedy_for_type(op))


def _for_its_rank(op: qnn.QnnOp, node: onnx.OnnxOp | None) -> Row | None:
    highest = max(map(rank, (*op.operands, *op.results)))
    own, accepted = data_type(op), ACCEPTED[type(op)]
    if highest <= accepted[own] or (node and _is_safe_at_rank_5(op, node)):
        return None
    suits_unsigned = own in _UNSIGNED and highest <= accepted.get(_UNSIGNED[own], 0)
    return SIGNED_RANK if suits_unsigned else HIGH_RANK


def _special_case(op: Operation, node: onnx.OnnxOp | None) -> Row | None:
    return next((case.row for case in OP_CASES if case.covers(op, node)), None)


def is_static(op: Operation) -> bool:
    values = [value for value in (*op.operands, *op.results) if not onnx.is_absent(value)]
    return all(type_of(value).is_static for value in values)


def row_for(op: Operation, node: onnx.OnnxOp | None = None) -> Row:
    """What the HTP does with an op that is no ONNX node, or with the `node` that it stands for."""
    if not (op.operands and op.results):
        return TAKEN_ROW
    if not is_static(op):
        return DYNAMIC_SHAPE
    if not isinstance(op, qnn.QnnOp):
        return _special_case(op, node) or NO_OPERATOR
    if isinstance(op, qnn.Cast):  # what counts is its pair of types
        return _special_case(op, node) or TAKEN_ROW
    return _for_its_type(op) or _special_case(op, node) or _for_its_rank(op, node) or TAKEN_ROW
