"""Quantized arithmetic, with ONNX's rounding: in f32, ties to even. `rescale` rounds otherwise."""

from __future__ import annotations

from typing import Any

from tosa_lite.dialects import tosa
from tosa_lite.from_onnx import maths
from tosa_lite.from_onnx.builder import NodeBuilder
from tosa_lite.from_onnx.casts import element_named
from tosa_lite.from_onnx.convolution import conv
from tosa_lite.from_onnx.indexing import take
from tosa_lite.from_onnx.linear_algebra import matrix_product
from tosa_lite.from_onnx.operands import (
    Value,
    axis_in,
    dims,
    element,
    known,
    need,
    rank,
    replaced,
)
from tosa_lite.from_onnx.table import converts
from tosa_lite.ir.op import splat_of
from tosa_lite.ir.types import type_of
from tosa_lite.numerics import np
from tosa_lite.numerics.arithmetic import within
from tosa_lite.numerics.elements import F32, I8, I64, U8
from tosa_lite.rewriting import Decline

_USUAL_SCALES = 1e-30, 1e30  # beyond these, refining a quotient may overflow


def _spread(b: NodeBuilder, parameter: Value, x: Value, axis: int, block_size: int = 0) -> Value:
    """A scale or zero point for the tensor, for an axis or for blocks, ready to broadcast."""
    if type_of(parameter).size == 1:
        return b.reshape(parameter, (1,) * rank(x))
    axis = axis_in(axis, rank(x))
    size = dims(x)[axis]
    expected = replaced(dims(x), axis, -(-size // block_size)) if block_size > 0 else (size,)
    need(dims(parameter) == expected, f"a scale or zero point must have the shape {list(expected)}")
    if block_size > 0:
        return take(b, parameter, axis, np.arange(size) // block_size)
    return b.along(parameter, axis, rank(x))


def _rounded(b: NodeBuilder, steps: Value, zero_point: Value) -> Value:
    """saturate(round(steps) + zero_point). NaN gives the lowest value."""
    target = element(zero_point)
    offset = splat_of(zero_point)
    if offset is not None:
        steps = b.clamp(steps, target.lowest - offset, target.highest - offset, "IGNORE")
        whole = b.cast(steps, I64)
        return b.cast(b.add(whole, offset) if offset else whole, target)
    whole = b.cast(b.clamp(steps, -(1 << target.bits), 1 << target.bits, "IGNORE"), I64)
    whole = b.add(whole, b.index(zero_point))
    return b.cast(b.clamp(whole, target.lowest, target.highest), target)


def _quantized(b: NodeBuilder, x: Value, scale: Value, zero_point: Value) -> Value:
    target = element(zero_point)
    need(target.is_integer and target.bits <= 16, f"it cannot quantize to {target}")
    steps = maths.folded(b, np.divide, x, scale)
    if steps is None:
        steps = maths.divide(b, x, scale)
        if not maths.is_power_of_two(scale):
            estimate = b.clamp(steps, -(2 << target.bits), 2 << target.bits)
            steps = maths.refined_quotient(b, x, scale, estimate, max(12, target.bits + 2))
            scales = known(scale)
            if scales is None or not within(np.abs(scales), *_USUAL_SCALES):
                steps = maths.if_finite(b, steps, estimate)
    return _rounded(b, steps, zero_point)


@converts("QuantizeLinear", in_float32=True)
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
    """saturate(round(x / scale) + zero_point). The division is exact where it decides a tie."""
    need(element(scale) is F32 and precision in (0, 1), "it can divide only in f32")
    target = element_named(output_dtype) if output_dtype else U8
    zero_point = zero_point or b.splat(0, target)
    scale, zero_point = (_spread(b, z, x, axis, block_size) for z in (scale, zero_point))
    return _quantized(b, b.cast(x, F32), scale, zero_point)


@converts("DequantizeLinear")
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
    """(x - zero_point) * scale"""
    steps = b.cast(x, F32)
    if zero_point is not None and splat_of(zero_point) != 0:
        steps = b.sub(steps, b.cast(_spread(b, zero_point, x, axis, block_size), F32))
    real = b.mul(steps, b.cast(_spread(b, scale, x, axis, block_size), F32))
    return b.cast(real, element_named(output_dtype) if output_dtype else element(scale))


def _signed(b: NodeBuilder, x: Value, zero_point: Value | None) -> tuple[Value, int]:
    """The same real values as i8, which is what TOSA multiplies, and their zero point."""
    need(element(x) in (I8, U8), f"it needs 8-bit integers, not {element(x)}")
    offset = 0 if zero_point is None else splat_of(zero_point)
    need(offset is not None, "a zero point must be constant, and one for the whole tensor")
    if element(x) is I8:
        return x, offset
    return b.binary(tosa.BitwiseXor, b.cast(x, I8), -128), offset - 128


@converts("ConvInteger")
def conv_integer(
    b: NodeBuilder,
    x: Value,
    weight: Value,
    x_zero_point: Value | None = None,
    weight_zero_point: Value | None = None,
    bias: Value | None = None,
    **attributes: Any,
) -> Value:
    """Conv on i8, summed in i32."""
    x, x_offset = _signed(b, x, x_zero_point)
    weight, weight_offset = _signed(b, weight, weight_zero_point)
    return conv(b, x, weight, bias, zero_points=(x_offset, weight_offset), **attributes)


@converts("MatMulInteger")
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


def _requantized(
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
    return _rounded(b, b.mul(b.cast(sums, F32), factor), zero_point)


@converts("QLinearConv", in_float32=True)
def quantized_conv(
    b: NodeBuilder,
    x: Value,
    x_scale: Value,
    x_zero_point: Value,
    weight: Value,
    weight_scale: Value,
    weight_zero_point: Value,
    scale: Value,
    zero_point: Value,
    bias: Value | None = None,
    **attributes: Any,
) -> Value:
    """ConvInteger, times x_scale * weight_scale / scale in f32, rounded and saturated."""
    sums = conv_integer(b, x, weight, x_zero_point, weight_zero_point, bias, **attributes)
    return _requantized(b, sums, 1, [x_scale, weight_scale, scale], zero_point)


@converts("QLinearMatMul", in_float32=True)
def quantized_matmul(
    b: NodeBuilder,
    x: Value,
    x_scale: Value,
    x_zero_point: Value,
    y: Value,
    y_scale: Value,
    y_zero_point: Value,
    scale: Value,
    zero_point: Value,
) -> Value:
    """MatMulInteger, times x_scale * y_scale / scale in f32, rounded and saturated."""
    sums = matmul_integer(b, x, y, x_zero_point, y_zero_point)
    return _requantized(b, sums, -1, [x_scale, y_scale, scale], zero_point)
