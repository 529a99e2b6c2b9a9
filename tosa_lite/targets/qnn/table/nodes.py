"""Looks an ONNX node up in the table."""

from __future__ import annotations

from functools import cache

from xdsl.ir import Operation

from tosa_lite.dialects import onnx, qnn
from tosa_lite.dialects.onnx.quantization import stored_element
from tosa_lite.ir.op import constant_held_by, is_constant
from tosa_lite.ir.types import type_of
from tosa_lite.lowering.operands import element, rank
from tosa_lite.numerics import np
from tosa_lite.numerics.arithmetic import within
from tosa_lite.numerics.elements import BOOL, F16, F32, I32, I64
from tosa_lite.rewriting import Rewrite
from tosa_lite.targets.qnn.load_time import LoadTime
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, qnn_rule
from tosa_lite.targets.qnn.remedies import retyping
from tosa_lite.targets.qnn.simplify import merge_casts
from tosa_lite.targets.qnn.table import patterns
from tosa_lite.targets.qnn.table.accepted import ACCEPTED, Ranks
from tosa_lite.targets.qnn.table.node_conditions import is_the_only_node
from tosa_lite.targets.qnn.table.node_rows import NODE_CASES, NodeCase
from tosa_lite.targets.qnn.table.ops import HIGH_RANK, OTHER_TYPE, WIDE, is_static, row_for
from tosa_lite.targets.qnn.table.provider import LACKED, OWN_FORMS, TRANSLATED, operator_of
from tosa_lite.targets.qnn.table.row import (
    DYNAMIC_SHAPE,
    NO_OPERATOR,
    TAKEN_ROW,
    DataType,
    Row,
    worst,
)
from tosa_lite.targets.qnn.table.subject import Subject
from tosa_lite.targets.qnn.translation import translate
from tosa_lite.targets.qnn.units import Unit, is_linear
from tosa_lite.targets.verdict import Support

NOT_KNOWN = Row("unknown", Support.UNKNOWN, "no probe covers it")

_MAX_RANK_OF_A_SCALE = 5


@cache
def _cases_for(operator: str) -> list[NodeCase]:
    return [case for case in NODE_CASES if not case.operators or operator in case.operators]


def row_for_node(node: onnx.OnnxOp, load_time: LoadTime) -> Row:
    """What the provider does with a node as it stands."""
    if _is_a_usual_scale(node, load_time):
        return TAKEN_ROW
    subject, operator = Subject(node, load_time), operator_of(node)
    if not is_static(node) and not _refine_results(subject):
        return DYNAMIC_SHAPE
    for case in _cases_for(operator):
        if case.covers(subject):
            return case.row
    if operator in LACKED:
        return NO_OPERATOR
    if operator in OWN_FORMS:
        return _by_type_and_rank(subject, OWN_FORMS[operator])
    if operator in TRANSLATED:
        return _by_translation(subject, load_time)
    return NOT_KNOWN


def _is_a_usual_scale(node: onnx.OnnxOp, load_time: LoadTime) -> bool:
    """Most nodes of a quantized model are, and they need no closer look."""
    kind = stored_element(node) if is_linear(node) else None
    if kind is None or not is_static(node):
        return False
    if node.operands[0] in load_time:
        return True
    is_usual = DataType.of(kind) in ACCEPTED[qnn.Quantize]
    fits = rank(node.operands[0]) <= _MAX_RANK_OF_A_SCALE
    return is_usual and fits and not (patterns.quantizer_before(node) or is_the_only_node(node))


def _refine_results(subject: Subject) -> bool:
    """Gives a node the static types that its inputs imply. Returns whether it has them now."""
    inputs = [x for x in subject.node.inputs if x is not None]
    if all(type_of(x).is_static for x in inputs) and subject.unit is not None:
        subject.unit.declare_types()
    used = [result for result in subject.node.results if result.first_use is not None]
    return all(type_of(value).is_static for value in (*inputs, *used))


def _by_type_and_rank(subject: Subject, accepted: Ranks) -> Row:
    node, own = subject.node, subject.data_type
    if own not in accepted:
        return OTHER_TYPE._replace(reason=f"{node.op_type} on {own.value} tensors")
    values = [x for x in (*node.inputs, *node.outputs) if x is not None and type_of(x).is_static]
    return TAKEN_ROW if max(map(rank, values)) <= accepted[own] else HIGH_RANK


def _by_translation(subject: Subject, load_time: LoadTime) -> Row:
    nodes = [*filter(None, [patterns.quantizer_before(subject.node)]), subject.node]
    if subject.unit is None:
        return NOT_KNOWN
    unit = subject.unit if len(nodes) == 1 else Unit(nodes, load_time)
    translate(unit.draft.root)
    ops = [op for op in unit.draft.ops if not is_constant(op)]
    if not all(isinstance(op, qnn.QnnOp) for op in ops):
        return NOT_KNOWN
    if any(row_for(op) is WIDE for op in ops) and not any(map(_exceeds_i32, unit.draft.ops)):
        unit.draft.apply([_as_the_provider_narrows, merge_casts])
        ops = [op for op in unit.draft.ops if not is_constant(op)]
    return worst(row_for(op, subject.node) for op in ops if not _is_only_ours(op, subject.node))


@qnn_rule
def _as_the_provider_narrows(op: qnn.QnnOp, g: QnnBuilder) -> Rewrite:
    return retyping.narrow.run(op, g.base) if row_for(op) is WIDE else None


def _exceeds_i32(op: Operation) -> bool:
    constant = constant_held_by(op)
    if constant is None or constant.type.element is not I64:
        return False
    return not within(
        np.array(constant.splat_value()) if constant.is_splat else constant.array(),
        I32.lowest,
        I32.highest,
    )


def _is_only_ours(op: Operation, node: onnx.OnnxOp) -> bool:
    """The casts in a translation: the provider needs none of them for the node itself."""
    if isinstance(op, qnn.Cast) and I64 in (element(op.input), op.result_type.element):
        return {element(op.input), op.result_type.element} <= {I64, I32, BOOL, F16, F32}
    is_a_cast = node.op_type in ("Cast", "CastLike") or is_linear(node)
    return isinstance(op, qnn.Cast | qnn.Requantizing) and not is_a_cast
