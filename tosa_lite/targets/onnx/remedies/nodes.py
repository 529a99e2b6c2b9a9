"""Q and DQ nodes, and the last resort for any primitive that is written as several nodes."""

from __future__ import annotations

from collections.abc import Sequence

from tosa_lite.dialects import quant, tosa
from tosa_lite.dialects.onnx.operators import RUNTIME_DOMAIN
from tosa_lite.dialects.onnx.types import UNKNOWN
from tosa_lite.dialects.tosa.base import TosaOp
from tosa_lite.formats.onnx.from_tosa.preview import Node, preview
from tosa_lite.from_onnx.node import converted
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import new_op, set_type
from tosa_lite.lowering.converters import NodeBuilder, Scope
from tosa_lite.lowering.operands import Value
from tosa_lite.lowering.spelling import SpellingBuilder, spelling
from tosa_lite.numerics.elements import F32
from tosa_lite.quantization import casts
from tosa_lite.rewriting import Builder, Rewrite


@spelling
def cast_by_linear_node(
    op: quant.QuantizeCast | quant.DequantizeCast, b: SpellingBuilder, x: Value
) -> Rewrite:
    """qcast(x) = QuantizeLinear(x), and dcast(x) = DequantizeLinear(x)"""
    quantization = casts.quantized_side(op).quantization
    assert quantization is not None
    has_axis = quantization.axis is not None
    b.need_opset(casts.OPSET_WITH_AXIS if has_axis else casts.OPSET_WITH_LINEAR_NODES)
    if quantization.expressed is not F32:
        b.need_opset(casts.OPSET_WITH_OTHER_FLOATS)
    has_other_width = quantization.storage.bits in casts.OTHER_WIDTHS
    only_runtime_has_it = has_other_width and b.opset < casts.OPSET_WITH_OTHER_WIDTHS
    return casts.cast_as_node(op, b, RUNTIME_DOMAIN if only_runtime_has_it else "")


@spelling
def by_its_nodes(op: TosaOp, b: SpellingBuilder, *operands: Value) -> Rewrite:
    """op = what each of the nodes that it is written as means, which has further forms"""
    if isinstance(op, tosa.Scatter):
        return None  # its indices are distinct, and ONNX's scatters would sort them again
    written = preview(op, b.opset)
    if len(written.nodes) < 2 or written.opset > b.opset or op.regions:
        return None
    values = dict(zip(written.operands, operands))
    for name in {*written.results, *(name for node in written.nodes for name in node.inputs)}:
        if name in written.constants:
            values[name] = b.const(written.constants[name])
    for node in written.nodes:
        values[node.outputs[0]] = _meaning_of(b, node, [values[name] for name in node.inputs])
    return [values[name] for name in written.results]


def _meaning_of(b: SpellingBuilder, written: Node, inputs: Sequence[Value]) -> Value:
    scratch = SpellingBuilder(Builder(b.location), b.source, b.opset, b.options)
    node = scratch.nodes(written.op_type, inputs, [type_of(inputs[0])], dict(written.attributes))
    set_type(node.results[0], UNKNOWN)
    scratch.adopt(new_op(tosa.Identity, node.results, (), {}, {}, b.location))  # it must be used
    inner = NodeBuilder(node, Scope(b.options))
    try:
        (value,) = converted(node, inner)
    finally:
        b.ops += inner.ops
        scratch.discard()
    assert value is not None
    return value
