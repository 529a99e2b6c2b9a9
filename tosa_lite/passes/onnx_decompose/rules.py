"""The rules that take nodes all the way to TOSA primitives, or leave them as they were."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import SSAValue

from tosa_lite.dialects import lite, onnx
from tosa_lite.dialects.onnx.quantization import DEQUANTIZE, QUANTIZE, known_values
from tosa_lite.ir.op import defining_op
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import erase, replace_uses
from tosa_lite.numerics.elements import I64
from tosa_lite.passes.onnx_decompose.groups import group_of, linear, stored_results
from tosa_lite.passes.onnx_decompose.nodes import is_plain, to_lite
from tosa_lite.rewriting import Builder, Decline, Rewrite, Rule, rule


@rule
def decompose_node(op: onnx.Selection, b: Builder, *, lowerings: Sequence[Rule] = ()) -> Rewrite:
    """node(x) = transpose(tosa_lite op(transpose(x))), and node(DQ(x)) = DQ(node(x))"""
    if isinstance(op, onnx.Pool) and is_plain(op):
        return None
    return decomposed(op, b, lowerings)


@rule
def decompose_constant_rois(
    op: onnx.MaxRoiPool, b: Builder, *, lowerings: Sequence[Rule] = ()
) -> Rewrite:
    """MaxRoiPool(x, const rois) = transpose(max_roi_pool(transpose(x), rois))"""
    if known_values(op.operands[1]) is None:
        return Decline("its ROIs are not constant; --decompose takes those")
    return decomposed(op, b, lowerings)


@rule
def cancel_requantization(op: onnx.OnnxOp, b: Builder) -> Rewrite:
    """Q(DQ(x)) = x, for one scale and an x that a decomposed node gives"""
    quantize = linear(op, QUANTIZE)
    source = None if quantize is None else linear(defining_op(op.operands[0]), DEQUANTIZE)
    if quantize is None or source is None or quantize.scale != source.scale:
        return None
    stored = source.node.operands[0]
    maker = defining_op(stored)
    return stored if maker is not None and maker.name.startswith("tosa") else None


def decomposed(op: onnx.Selection, b: Builder, lowerings: Sequence[Rule]) -> Rewrite:
    group = group_of(op)
    values = to_lite(op, b) if group is None else stored_results(group, b)
    if group is not None and values[0] is not None:
        values[0] = group.working.apply(b, DEQUANTIZE, values[0])
    if len(values) == 2 and values[1] is not None:
        values[1] = b.cast(values[1], I64)
    return _lowered(b, values, lowerings)


def _lowered(
    b: Builder, values: list[SSAValue | None], lowerings: Sequence[Rule]
) -> list[SSAValue | None]:
    """Replaces the `tosa_lite` ops among the new ones, while the rewrite can still be given up."""
    while (op := next((new for new in b.ops if isinstance(new, lite.LiteOp)), None)) is not None:
        inner = Builder(b.location)
        replacements = first_that_applies(op, inner, lowerings)
        for result, value in zip(op.results, replacements):
            if value is not None:
                replace_uses(result, value)
                values = [value if old is result else old for old in values]
        place = b.ops.index(op)
        b.ops[place : place + 1] = inner.ops
        erase(op)
    return values


def first_that_applies(
    op: lite.LiteOp, b: Builder, lowerings: Sequence[Rule]
) -> Sequence[SSAValue | None]:
    reasons: dict[str, None] = {}
    for lowering in lowerings:
        outcome = lowering.attempt(op, b) if isinstance(op, lowering.roots) else None
        if isinstance(outcome, Decline):
            reasons[str(outcome)] = None
        elif outcome is not None:
            return outcome
    if not all(type_of(value).is_static for value in op.operands):
        reasons["--input-shape fixes a model's symbolic sizes"] = None
    raise Decline("; ".join(reasons) or "no lowering takes it")
