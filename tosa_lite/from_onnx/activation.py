"""Activation functions. NaN goes through each of them."""

from __future__ import annotations

from math import inf, isnan, pi, sqrt

from tosa_lite.dialects import tosa
from tosa_lite.from_onnx import maths
from tosa_lite.from_onnx.builder import NodeBuilder
from tosa_lite.from_onnx.operands import Value, dims, element, need, need_float, need_one_of
from tosa_lite.from_onnx.table import converts
from tosa_lite.ir.op import splat_of
from tosa_lite.ir.types import type_of


@converts("Relu")
def relu(b: NodeBuilder, x: Value) -> Value:
    """clamp(x, 0, inf)"""
    return b.clamp(x, 0, element(x).highest)


@converts("Clip")
def clip(
    b: NodeBuilder, x: Value, min: Value | float | None = None, max: Value | float | None = None
) -> Value:
    """min(max(x, low), high). A bound left out is the type's last finite value."""
    kind = element(x)
    for bound in (min, max):
        fits = element(bound) == kind if isinstance(bound, Value) else kind.is_float
        need(bound is None or fits, f"a bound must be {kind}, as the input is")
    low = _bound(b, min, -kind.largest_finite if kind.is_float else kind.lowest)
    high = _bound(b, max, kind.largest_finite)
    if kind.is_float:  # a NaN bound is ignored, as in ONNX Runtime; a NaN input stays
        if isinstance(low, Value):
            low = b.select(b.equal(low, low), low, -inf)
        if isinstance(high, Value):
            high = b.select(b.equal(high, high), high, inf)
    if isinstance(low, Value) or isinstance(high, Value) or low > high:
        return b.minimum(b.maximum(x, low), high)
    return b.clamp(x, low, high)


def _bound(b: NodeBuilder, bound: Value | float | None, default: float) -> Value | float:
    if isinstance(bound, Value):
        need(type_of(bound).size == 1, "a bound must be one number")
        number = splat_of(bound)
        bound = b.reshape(bound, ()) if number is None else number
    if bound is None or isinstance(bound, Value):
        return bound or default
    need(not isnan(bound), "a bound is NaN")
    return bound


@converts("LeakyRelu")
def leaky_relu(b: NodeBuilder, x: Value, *, alpha: float = 0.01) -> Value:
    """x < 0 ? alpha * x : x, which for a slope in (0, 1] is max(x, alpha * x)."""
    need_float(x)
    slope = b.like(alpha, x)
    return b.maximum(x, b.mul(x, slope)) if 0 < splat_of(slope) <= 1 else prelu(b, x, slope)


@converts("PRelu")
def prelu(b: NodeBuilder, x: Value, slope: Value) -> Value:
    """x < 0 ? slope * x : x"""
    result = b.select(b.less(x, 0), b.mul(x, slope), x)
    need(dims(result) == dims(x), "the slope must broadcast to the input")
    return result


@converts("ThresholdedRelu")
def thresholded_relu(b: NodeBuilder, x: Value, *, alpha: float = 1.0) -> Value:
    """x > alpha ? x : 0"""
    need_float(x)
    return b.select(b.greater(x, alpha), x, 0)


@converts("Shrink", in_float32=True)
def shrink(b: NodeBuilder, x: Value, *, bias: float = 0.0, lambd: float = 0.5) -> Value:
    """x < -lambd ? x + bias : x > lambd ? x - bias : 0"""
    need_float(x)
    upper = b.select(b.greater(x, lambd), b.sub(x, bias), 0)
    return b.select(b.less(x, -lambd), b.add(x, bias), upper)


@converts("Elu", in_float32=True)
def elu(b: NodeBuilder, x: Value, *, alpha: float = 1.0) -> Value:
    """x < 0 ? alpha * (exp(x) - 1) : x"""
    need_float(x)
    return b.select(b.less(x, 0), b.scaled(b.sub(b.op(tosa.Exp, x), 1), alpha), x)


@converts("Selu", in_float32=True)
def selu(
    b: NodeBuilder,
    x: Value,
    *,
    alpha: float = 1.6732631921768188,
    gamma: float = 1.0507010221481323,
) -> Value:
    """gamma * elu(x)"""
    return b.scaled(elu(b, x, alpha=alpha), gamma)


@converts("Celu", in_float32=True)
def celu(b: NodeBuilder, x: Value, *, alpha: float = 1.0) -> Value:
    """max(0, x) + min(0, alpha * (exp(x / alpha) - 1))"""
    need_float(x)
    need(alpha, "alpha must not be 0")
    curve = b.scaled(b.sub(b.op(tosa.Exp, b.scaled(x, 1 / alpha)), 1), alpha)
    return b.add(relu(b, x), b.clamp(curve, -inf, 0))


@converts("HardSigmoid", in_float32=True)
def hard_sigmoid(b: NodeBuilder, x: Value, *, alpha: float = 0.2, beta: float = 0.5) -> Value:
    """clamp(alpha * x + beta, 0, 1)"""
    need_float(x)
    return b.clamp(b.add(b.scaled(x, alpha), beta), 0, 1)


@converts("HardSwish", in_float32=True)
def hard_swish(b: NodeBuilder, x: Value) -> Value:
    """x * clamp(x / 6 + 1 / 2, 0, 1)"""
    return b.mul(x, hard_sigmoid(b, x, alpha=1 / 6))


@converts("Swish", in_float32=True)
def swish(b: NodeBuilder, x: Value, *, alpha: float = 1.0) -> Value:
    """x * sigmoid(alpha * x)"""
    need_float(x)
    return b.mul(x, b.op(tosa.Sigmoid, b.scaled(x, alpha)))


@converts("Gelu", in_float32=True)
def gelu(b: NodeBuilder, x: Value, *, approximate: str = "none") -> Value:
    """x / 2 * (1 + erf(x / sqrt(2))), or with tanh(sqrt(2 / pi) * (x + 0.044715 * x ** 3))."""
    need_float(x)
    need_one_of("approximate", approximate, "none", "tanh")
    if approximate == "none":
        step = b.op(tosa.Erf, b.mul(x, sqrt(0.5)))
    else:
        slope = sqrt(2 / pi)
        step = b.op(tosa.Tanh, b.mul(x, b.add(b.mul(b.mul(x, x), 0.044715 * slope), slope)))
    return b.mul(b.mul(x, 0.5), b.add(step, 1))


@converts("Softplus", in_float32=True)
def softplus(b: NodeBuilder, x: Value) -> Value:
    """max(x, 0) + log(1 + exp(-|x|)), which cannot overflow."""
    need_float(x)
    return b.add(relu(b, x), maths.log1p(b, b.op(tosa.Exp, b.negate(b.abs(x)))))


@converts("Mish", in_float32=True)
def mish(b: NodeBuilder, x: Value) -> Value:
    """x * tanh(softplus(x))"""
    return b.mul(x, b.op(tosa.Tanh, softplus(b, x)))


@converts("Softsign", in_float32=True)
def softsign(b: NodeBuilder, x: Value) -> Value:
    """x / (1 + |x|)"""
    need_float(x)
    return maths.divide(b, x, b.add(b.abs(x), 1))
