"""QuantizeLinear and DequantizeLinear."""

from __future__ import annotations

from tosa_lite.dialects import quant
from tosa_lite.dialects.onnx.quantization import quantized_type_for
from tosa_lite.dialects.onnx.types import element_code
from tosa_lite.ir.types import type_of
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
from tosa_lite.quantization.arithmetic import dequantized_with, quantized_with
from tosa_lite.quantization.casts import with_type


def spread_over(
    b: NodeBuilder, parameter: Value, x: Value, axis: int, block_size: int = 0
) -> Value:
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
    scale, zero_point = (spread_over(b, z, x, axis, block_size) for z in (scale, zero_point))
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
        zero_point = spread_over(b, zero_point, x, axis, block_size)
    scale = spread_over(b, scale, x, axis, block_size)
    return b.cast(dequantized_with(b, x, scale, zero_point), real)
