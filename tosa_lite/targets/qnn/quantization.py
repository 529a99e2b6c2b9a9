"""ONNX's QuantizeLinear and DequantizeLinear, whose scale and zero point move into a type."""

from __future__ import annotations

from xdsl.ir import SSAValue

from tosa_lite.dialects import onnx
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.quantized import quantized_element
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import I4, I8, I16, I32, U8, U16, Element, Quantization
from tosa_lite.rewriting import Builder, Decline, Rewrite, rule
from tosa_lite.targets.qnn.qnn_builder import QnnBuilder, element_of, shape_of


def _quantized_element(op: onnx.OnnxOp, x: SSAValue, storage: Element) -> Element:
    scale, zero = (None if value is None else constant_of(value) for value in map(op.input, (1, 2)))
    if scale is None or (zero is None and op.input(2) is not None):
        raise Decline("its scale and zero point must be constant")
    if storage not in (I4, I8, U8, I16, U16, I32) or not scale.type.element.is_float:
        raise Decline(f"QNN has no quantized {storage}")
    if op.attrs.get("block_size"):
        raise Decline("QNN's types have no scale for each block")
    scales = scale.array().astype(np.float32).ravel()
    zeros = np.zeros(len(scales), int) if zero is None else zero.array().ravel()
    if len(zeros) != len(scales) or not ((scales > 0) & np.isfinite(scales)).all():
        raise Decline("it needs a positive scale for each zero point")
    axis = op.attrs.get("axis", 1) % max(len(shape_of(x)), 1) if len(scales) > 1 else None
    parameters = tuple(scales.tolist()), tuple(zeros.tolist())
    return quantized_element(Quantization(storage, scale.type.element, *parameters, axis))


@rule
def quantization_to_types(op: onnx.OnnxOp, b: Builder) -> Rewrite:
    """QuantizeLinear(x) = Cast(Quantize(x)), and DequantizeLinear(q) = Dequantize(Cast(q))"""
    x, g = op.input(0), QnnBuilder(b)
    if x is None or op.op_domain not in ("", "com.microsoft") or len(op.results) != 1:
        return None
    result = op.result_type.element
    if op.op_type == "QuantizeLinear":
        return g.cast(g.convert(x, _quantized_element(op, x, result)), result)
    if op.op_type == "DequantizeLinear":
        return g.convert(g.cast(x, _quantized_element(op, x, element_of(x))), result)
    return None
