"""Builds the `quant` casts, and turns them into primitives."""

from __future__ import annotations

from tosa_lite.dialects import onnx, quant
from tosa_lite.dialects.onnx.quantization import DEQUANTIZE, QUANTIZE
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.op import constant_of, producer
from tosa_lite.ir.types import Tensor, type_of
from tosa_lite.lowering.operands import Value, dims, element, need
from tosa_lite.lowering.options import LoweringOptions
from tosa_lite.lowering.rules import Lowering, lowering
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics.elements import F32, Element
from tosa_lite.numerics.quantization import parameters_for
from tosa_lite.quantization.arithmetic import dequantized_with, quantized_with
from tosa_lite.rewriting import Builder, Rewrite

# The first opsets in which QuantizeLinear and DequantizeLinear have each thing.
OPSET_WITH_LINEAR_NODES = 10
OPSET_WITH_AXIS = 13
OPSET_WITH_OTHER_FLOATS = 19  # than f32
OPSET_WITH_OTHER_WIDTHS = 21
OTHER_WIDTHS = 4, 16


def with_type(b: Builder, x: Value, target: Element) -> Value:
    """The same integers, with or without a scale."""
    while (cast := producer(x, quant.StorageCast)) is not None and element(x) != target:
        x = cast.input
    if element(x) == target:
        return x
    if (constant := constant_of(x)) is not None:
        return b.const(constant.with_type(Tensor(dims(x), target)))
    return b.op(quant.StorageCast, x, element=target)


def _parameters(b: TensorBuilder, quantized: Tensor) -> tuple[Value, Value]:
    need(quantized.element.quantization, f"{quantized} is not quantized")
    scale, zero_point = parameters_for(quantized.element, quantized.rank)
    return b.tensor(scale, F32), b.tensor(zero_point, quantized.element.storage)


def storage_bounds(quantized: Element) -> tuple[int, int] | None:
    """Of a type such as `i8<-127:127>`, which only MLIR text can state."""
    return None if quantized.quantization is None else quantized.quantization.bounds


def _within_bounds(b: Builder, stored: Value, quantized: Element) -> Value:
    bounds = storage_bounds(quantized)
    return with_type(b, stored if bounds is None else b.clamp(stored, *bounds), quantized)


@lowering(in_float32=True)
def lower_quantize(op: quant.QuantizeCast, b: TensorBuilder, x: Value) -> Rewrite:
    """qcast(x) = saturate(round(x / scale) + zero_point)"""
    stored = quantized_with(b, b.cast(x, F32), *_parameters(b, op.result_type))
    return _within_bounds(b, stored, op.result_type.element)


@lowering()
def lower_dequantize(op: quant.DequantizeCast, b: TensorBuilder, x: Value) -> Rewrite:
    """dcast(x) = (x - zero_point) * scale"""
    stored = with_type(b, x, element(x).storage)
    real = dequantized_with(b, stored, *_parameters(b, type_of(x)))
    return b.cast(real, op.result_type.element)


def lowerings(options: LoweringOptions) -> list[Lowering]:
    return [lower_quantize.under(options), lower_dequantize.under(options)]


def quantized_side(op: quant.QuantizeCast | quant.DequantizeCast) -> Element:
    return op.result_type.element if isinstance(op, quant.QuantizeCast) else element(op.input)


def cast_as_node(op: quant.QuantizeCast | quant.DequantizeCast, b: Builder, domain: str) -> Value:
    """qcast(x) = scast(QuantizeLinear(x)), and dcast(x) = DequantizeLinear(scast(x))"""
    quantized = quantized_side(op)
    if isinstance(op, quant.QuantizeCast):
        return _within_bounds(b, linear_node(b, QUANTIZE, op.input, quantized, domain), quantized)
    return linear_node(b, DEQUANTIZE, with_type(b, op.input, quantized.storage), quantized, domain)


def linear_node(b: Builder, op_type: str, x: Value, quantized: Element, domain: str) -> Value:
    """The QuantizeLinear or DequantizeLinear node of a quantized type."""
    assert quantized.quantization is not None
    storage, real, scales, zero_points, axis, _ = quantized.quantization
    shape = () if axis is None else (len(scales),)
    constants = (
        Constant.of_values(scales, real, shape),
        Constant.of_values(zero_points, storage, shape),
    )
    inputs = [x, *map(b.const, constants)]
    result = Tensor(type_of(x).shape, storage if op_type == QUANTIZE else real)
    custom = {"function_name": op_type, "domain_name": domain} if domain else {}
    node = onnx.build_node(
        b, "Custom" if domain else op_type, inputs, [result], axis=axis, **custom
    )
    return node.results[0]
