"""QuantizeLinear and DequantizeLinear, and the nodes that compute on their integers."""

from __future__ import annotations

from typing import Unpack

from tosa_lite.dialects import quant
from tosa_lite.dialects.onnx.quantization import quantized_type_for
from tosa_lite.dialects.onnx.types import element_code
from tosa_lite.dialects.onnx.windows import WindowAttributes
from tosa_lite.from_onnx.integer_products import signed
from tosa_lite.ir.types import type_of
from tosa_lite.lowering import maths
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.indexing import take
from tosa_lite.lowering.operands import (
    Value,
    axis_in,
    dims,
    element,
    need,
    need_static,
    rank,
)
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import F16, F32, U8
from tosa_lite.numerics.shapes import with_size
from tosa_lite.operators.cast import element_named
from tosa_lite.operators.convolution.conv import convolved
from tosa_lite.operators.matmul import matrix_product
from tosa_lite.quantization.arithmetic import dequantized_with, quantized_with, saturated
from tosa_lite.quantization.casts import with_type
from tosa_lite.rewriting import Decline


def _spread(b: NodeBuilder, parameter: Value, x: Value, axis: int, block_size: int = 0) -> Value:
    """A scale or zero point for the tensor, for an axis or for blocks, ready to broadcast."""
    if type_of(parameter).size == 1:
        return b.reshape(parameter, (1,) * rank(x))
    axis = axis_in(axis, rank(x))
    size = dims(x)[axis]
    expected = with_size(dims(x), axis, -(-size // block_size)) if block_size > 0 else (size,)
    need(dims(parameter) == expected, f"a scale or zero point must have the shape {list(expected)}")
    if block_size > 0:
        return take(b, parameter, axis, np.arange(size) // block_size)
    return b.along(parameter, axis, rank(x))


@converts("QuantizeLinear", opset=28, takes_dynamic=True)
def quantize(
    b: NodeBuilder,
    x: Value,
    scale: Value,
    zero_point: Value | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
    precision: int = 0,
    saturate: int = 1,
) -> Value:
    """Constant parameters go into a type."""
    divides_in_float32 = element(scale) in (F16, F32) and precision in (0, element_code(F32))
    need(divides_in_float32, "it can divide only in f32")
    if (quantized := quantized_type_for(b.node, [x, scale, zero_point])) is not None:
        stored = b.op(quant.QuantizeCast, x, element=quantized)
        return b.op(quant.StorageCast, stored, element=quantized.storage)
    need_static(x)
    zero_point = zero_point or b.splat(0, element_named(output_dtype) if output_dtype else U8)
    scale, zero_point = (_spread(b, z, x, axis, block_size) for z in (scale, zero_point))
    return quantized_with(b, b.cast(x, F32), b.cast(scale, F32), zero_point)


@converts("DequantizeLinear", opset=28, takes_dynamic=True)
def dequantize(
    b: NodeBuilder,
    x: Value,
    scale: Value,
    zero_point: Value | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
) -> Value:
    """Constant parameters go into a type."""
    real = element_named(output_dtype) if output_dtype else element(scale)
    if (quantized := quantized_type_for(b.node, [x, scale, zero_point])) is not None:
        return b.op(quant.DequantizeCast, with_type(b, x, quantized), element=real)
    need_static(x)
    if zero_point is not None:
        zero_point = _spread(b, zero_point, x, axis, block_size)
    return b.cast(dequantized_with(b, x, _spread(b, scale, x, axis, block_size), zero_point), real)


def _signed(b: NodeBuilder, x: Value, zero_point: Value | None) -> tuple[Value, int]:
    """The same real values as i8, and their one zero point."""
    values, offset, varying = signed(b, x, zero_point)
    need(varying is None, "a zero point must be constant, and one for the whole tensor")
    return values, offset


def conv_integer(
    b: NodeBuilder,
    x: Value,
    weight: Value,
    x_zero_point: Value | None = None,
    weight_zero_point: Value | None = None,
    bias: Value | None = None,
    *,
    group: int = 1,
    **attributes: Unpack[WindowAttributes],
) -> Value:
    """Conv on i8, summed in i32."""
    x, x_offset = _signed(b, x, x_zero_point)
    weight, weight_offset = _signed(b, weight, weight_zero_point)
    return convolved(b, x, weight, bias, group, attributes, (x_offset, weight_offset))


def matmul_integer(
    b: NodeBuilder,
    x: Value,
    y: Value,
    x_zero_point: Value | None = None,
    y_zero_point: Value | None = None,
) -> Value:
    """MatMul on i8, summed in i32."""
    (x, x_offset), (y, y_offset) = _signed(b, x, x_zero_point), _signed(b, y, y_zero_point)
    return matrix_product(b, x, y, (x_offset, y_offset))


def requantized(
    b: NodeBuilder, sums: Value, axis: int, scales: list[Value], zero_point: Value
) -> Value:
    x_scale, weight_scale, scale = scales
    sizes = {type_of(z).size for z in (x_scale, scale, zero_point)}
    need(sizes == {1}, "only the weights may have more than one scale")
    x_scale, weight_scale, scale, zero_point = (
        _spread(b, z, sums, axis) for z in (x_scale, weight_scale, scale, zero_point)
    )
    factor = maths.folded(b, lambda x, w, y: x * w / y, x_scale, weight_scale, scale)
    if factor is None:
        raise Decline("the scales must be constant")
    return saturated(b, b.mul(b.cast(sums, F32), factor), zero_point)
