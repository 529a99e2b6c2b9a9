"""QLinearConv and its kin. Each is understood as its float operator between the `quant` casts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Unpack

from tosa_lite.dialects import quant, tosa
from tosa_lite.dialects.onnx.operators import RUNTIME_DOMAIN
from tosa_lite.dialects.onnx.windows import WindowAttributes, sliding_window
from tosa_lite.from_onnx.integer_products import conv_integer, matmul_integer
from tosa_lite.from_onnx.quantization import spread_over
from tosa_lite.ir.op import Op, constant_of
from tosa_lite.ir.quantized import quantized_element
from tosa_lite.ir.types import type_of
from tosa_lite.lowering import maths, operands
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import Value, array, axis_in, dims, element, need, rank
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import F32, I32, Element, Quantization
from tosa_lite.operators.convolution.conv import convolved
from tosa_lite.operators.leaky_relu import LeakyRelu
from tosa_lite.operators.matmul import gemm, matrix_product
from tosa_lite.operators.pools.avg_pool import AvgPool
from tosa_lite.operators.pools.window_pool import pool_fields
from tosa_lite.operators.reduce import mean
from tosa_lite.operators.softmax import FIRST_OPSET_WITH_ONE_AXIS, Softmax
from tosa_lite.quantization.arithmetic import saturated
from tosa_lite.quantization.casts import with_type
from tosa_lite.rewriting import Decline

contributed = partial(converts, domain=RUNTIME_DOMAIN, opset=1)


def _type(storage: Element, scales: Array, zero_point: Value | None, axis: int | None) -> Element:
    zeros = np.zeros(1, int) if zero_point is None else array(zero_point, "zero_point")
    need(storage.is_integer, f"it needs integers, not {storage}")
    need(((scales > 0) & np.isfinite(scales)).all(), "a scale must be positive and finite")
    count = max(scales.size, zeros.size)
    need(count == 1 or axis is not None, "only the weights may have more than one scale")
    need({scales.size, zeros.size} <= {1, count}, "its scales and zero points differ in number")
    each_scale, each_zero = (tuple(np.resize(each, count).tolist()) for each in (scales, zeros))
    own_axis = axis if count > 1 else None
    return quantized_element(Quantization(storage, F32, each_scale, each_zero, own_axis))


def _real(
    b: NodeBuilder,
    x: Value,
    scale: Value | Array,
    zero_point: Value | None,
    axis: int | None = None,
) -> Value:
    scales = array(scale, "scale") if isinstance(scale, Value) else scale
    quantized = _type(element(x), scales.astype(np.float32), zero_point, axis)
    assert quantized.quantization is not None
    count = len(quantized.quantization.scales)
    need(count == 1 or (axis is not None and count == dims(x)[axis]), "it has too many scales")
    return b.op(quant.DequantizeCast, with_type(b, x, quantized), element=F32)


def _stored(b: NodeBuilder, y: Value, scale: Value, zero_point: Value | None, like: Value) -> Value:
    storage = element(zero_point or like)
    quantized = _type(storage, array(scale, "scale").astype(np.float32), zero_point, None)
    return with_type(b, b.op(quant.QuantizeCast, y, element=quantized), storage)


def _real_bias(b: NodeBuilder, bias: Value, x_scale: Value, weight_scale: Value) -> Value:
    need(element(bias) is I32, f"its bias must be i32, not {element(bias)}")
    scales = array(x_scale, "scale").ravel() * array(weight_scale, "scale").ravel()
    if scales.size > 1:
        bias = b.expand(bias, (*dims(bias)[:-1], scales.size))
    return _real(b, bias, scales, None, rank(bias) - 1)


def _requantized(
    b: NodeBuilder, sums: Value, axis: int, scales: list[Value], zero_point: Value
) -> Value:
    """The i32 sums of an integer product as stored values. Its weights' scales lie along `axis`."""
    x_scale, weight_scale, scale = scales
    sizes = {type_of(z).size for z in (x_scale, scale, zero_point)}
    need(sizes == {1}, "only the weights may have more than one scale")
    x_scale, weight_scale, scale, zero_point = (
        spread_over(b, z, sums, axis) for z in (x_scale, weight_scale, scale, zero_point)
    )
    factor = maths.folded(b, lambda x, w, y: x * w / y, x_scale, weight_scale, scale)
    if factor is None:
        raise Decline("the scales must be constant")
    return saturated(b, b.mul(b.cast(sums, F32), factor), zero_point)


def _are_constant(*values: Value | None) -> bool:
    return all(value is None or constant_of(value) is not None for value in values)


@converts("QLinearConv", opset=10, in_float32=True)
def conv(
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
    *,
    group: int = 1,
    **attributes: Unpack[WindowAttributes],
) -> Value:
    """Where weights or zero points come at run time, it is ConvInteger and a scaling in f32."""
    if not _are_constant(x_zero_point, weight, weight_zero_point, zero_point, bias):
        zeros = x_zero_point, weight_zero_point
        sums = conv_integer(b, x, weight, *zeros, group=group, **attributes)
        if bias is not None:
            sums = b.add(sums, b.along(bias, 1, rank(sums)))
        return _requantized(b, sums, 1, [x_scale, weight_scale, scale], zero_point)
    image = _real(b, x, x_scale, x_zero_point)
    kernel = _real(b, weight, weight_scale, weight_zero_point, 0)
    offsets = bias and _real_bias(b, bias, x_scale, weight_scale)
    return _stored(b, convolved(b, image, kernel, offsets, group, attributes), scale, zero_point, x)


@converts("QLinearMatMul", opset=21, in_float32=True)
def matmul(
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
    """Where zero points come at run time, it is MatMulInteger and a scaling in f32."""
    is_group = _are_constant(y) or array(y_scale, "scale").size == 1
    if not (is_group and _are_constant(x_zero_point, y_zero_point, zero_point)):
        sums = matmul_integer(b, x, y, x_zero_point, y_zero_point)
        return _requantized(b, sums, -1, [x_scale, y_scale, scale], zero_point)
    left, right = (
        _real(b, x, x_scale, x_zero_point),
        _real(b, y, y_scale, y_zero_point, rank(y) - 1),
    )
    return _stored(b, matrix_product(b, left, right), scale, zero_point, x)


@contributed("QGemm")
def general_product(
    b: NodeBuilder,
    x: Value,
    x_scale: Value,
    x_zero_point: Value,
    y: Value,
    y_scale: Value,
    y_zero_point: Value,
    bias: Value | None = None,
    scale: Value | None = None,
    zero_point: Value | None = None,
    *,
    alpha: float = 1.0,
    transA: int = 0,
    transB: int = 0,
) -> Value:
    """Without a scale for its result, it gives floats."""
    need(alpha > 0, "alpha must be positive")
    need(rank(x) == rank(y) == 2, "its operands must be matrices")
    scales = b.scaled(y_scale, alpha)
    left = _real(b, x, x_scale, x_zero_point)
    right = _real(b, y, scales, y_zero_point, axis=0 if transB else 1)
    offsets = bias and _real_bias(b, bias, x_scale, scales)
    product = gemm(b, left, right, offsets, transA=transA, transB=transB)
    return product if scale is None else _stored(b, product, scale, zero_point, x)


def binary(
    cls: type[Op],
    b: NodeBuilder,
    x: Value,
    x_scale: Value,
    x_zero_point: Value | None,
    y: Value,
    y_scale: Value,
    y_zero_point: Value | None,
    scale: Value,
    zero_point: Value | None = None,
) -> Value:
    result = b.binary(cls, _real(b, x, x_scale, x_zero_point), _real(b, y, y_scale, y_zero_point))
    return _stored(b, result, scale, zero_point, x)


contributed("QLinearAdd")(partial(binary, tosa.Add))
contributed("QLinearMul")(partial(binary, tosa.Mul))


@contributed("QLinearWhere")
def where(b: NodeBuilder, condition: Value, *rest: Value) -> Value:
    need(len(rest) == 8, "it needs nine inputs")
    x, x_scale, x_zero_point, y, y_scale, y_zero_point, scale, zero_point = rest
    choices = _real(b, x, x_scale, x_zero_point), _real(b, y, y_scale, y_zero_point)
    return _stored(b, b.select(condition, *choices), scale, zero_point, x)


@contributed("QLinearConcat")
def concat(b: NodeBuilder, scale: Value, zero_point: Value, *rest: Value, axis: int) -> Value:
    need(rest and len(rest) % 3 == 0, "each input needs a scale and a zero point")
    parts = [_real(b, *triple) for triple in zip(rest[::3], rest[1::3], rest[2::3])]
    return _stored(b, b.concat(parts, axis_in(axis, rank(parts[0]))), scale, zero_point, rest[0])


@contributed("QLinearSigmoid")
def sigmoid(
    b: NodeBuilder,
    x: Value,
    x_scale: Value,
    x_zero_point: Value | None,
    scale: Value,
    zero_point: Value | None = None,
) -> Value:
    return _stored(b, b.op(tosa.Sigmoid, _real(b, x, x_scale, x_zero_point)), scale, zero_point, x)


@contributed("QLinearLeakyRelu")
def leaky_relu(
    b: NodeBuilder,
    x: Value,
    x_scale: Value,
    x_zero_point: Value | None,
    scale: Value,
    zero_point: Value | None = None,
    *,
    alpha: float = 0.01,
) -> Value:
    result = b.op(LeakyRelu, _real(b, x, x_scale, x_zero_point), alpha=alpha)
    return _stored(b, result, scale, zero_point, x)


@contributed("QLinearSoftmax")
def softmax(
    b: NodeBuilder,
    x: Value,
    x_scale: Value,
    x_zero_point: Value | None,
    scale: Value,
    zero_point: Value,
    *,
    opset: int,
    axis: int = -1,
) -> Value:
    axis = axis_in(axis, rank(x))
    axes = (axis,) if opset >= FIRST_OPSET_WITH_ONE_AXIS else tuple(range(axis, rank(x)))
    result = b.op(Softmax, _real(b, x, x_scale, x_zero_point), axes=axes)
    return _stored(b, result, scale, zero_point, x)


@contributed("QLinearGlobalAveragePool")
def global_average_pool(
    b: NodeBuilder,
    x: Value,
    x_scale: Value,
    x_zero_point: Value,
    scale: Value,
    zero_point: Value,
    *,
    channels_last: int = 0,
) -> Value:
    axes = range(1, rank(x) - 1) if channels_last else range(2, rank(x))
    return _stored(b, mean(b, _real(b, x, x_scale, x_zero_point), axes), scale, zero_point, x)


@contributed("QLinearAveragePool")
def average_pool(
    b: NodeBuilder,
    x: Value,
    x_scale: Value,
    x_zero_point: Value | None,
    scale: Value,
    zero_point: Value | None = None,
    *,
    ceil_mode: int = 0,
    channels_last: int = 0,
    count_include_pad: int = 0,
    **attributes: Unpack[WindowAttributes],
) -> Value:
    kernel: Sequence[int] = attributes.get("kernel_shape", ())
    need(rank(x) == len(kernel) + 2, "'kernel_shape' must have a size for each spatial axis")
    image = _real(b, x, x_scale, x_zero_point)
    image = image if channels_last else operands.channels_last(b, image)
    window = sliding_window(kernel, dims(image)[1:-1], attributes)
    fields = pool_fields(window, ceil_mode, attributes)
    pooled = b.op(AvgPool, image, count_include_pad=bool(count_include_pad), **fields)
    result = pooled if channels_last else operands.channels_first(b, pooled)
    return _stored(b, result, scale, zero_point, x)
