"""DequantizeLinear, a node that only picks elements, QuantizeLinear: one unit, on the integers."""

from __future__ import annotations

from tosa_lite.dialects import onnx
from tosa_lite.dialects.onnx.quantization import DEQUANTIZE, QUANTIZE
from tosa_lite.ir.op import defining_op
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import new_op
from tosa_lite.numerics.elements import F32
from tosa_lite.passes.onnx_decompose.groups import group_to_lite, linear, quantized_group
from tosa_lite.rewriting import Builder, Rewrite, rule

_MOVES = {
    f"onnx.{op_type}"
    for op_type in (
        *("DepthToSpace", "Expand", "Flatten", "Gather", "GlobalMaxPool", "Identity", "Reshape"),
        *("Slice", "SpaceToDepth", "Squeeze", "Tile", "Transpose", "Unsqueeze"),
    )
}


@rule
def select_stored_integers(op: onnx.OnnxOp, b: Builder) -> Rewrite:
    """Q(pool(DQ(x))) = pool(x), requantized if the scales differ; likewise a scatter"""
    group = quantized_group(op)
    if group is None or not all(type_of(x).is_static for x in group.op.operands):
        return None
    return group_to_lite(group, b)


@rule
def move_stored_integers(op: onnx.OnnxOp, b: Builder) -> Rewrite:
    """Q(reshape(DQ(x))) = reshape(x) for one scale, and likewise other moves"""
    quantize = linear(op, QUANTIZE)
    move = None if quantize is None else defining_op(op.operands[0])
    if quantize is None or move is None or move.name not in _MOVES or not move.operands:
        return None
    source = linear(defining_op(move.operands[0]), DEQUANTIZE)
    if source is None or source.scale != quantize.scale or source.scale.real is not F32:
        return None
    operands = [source.node.operands[0], *move.operands[1:]]
    stated = dict(move.properties), dict(move.attributes)
    return b.adopt(new_op(type(move), operands, op.result_types, *stated, b.location)).results[0]
