"""Activation functions. NaN goes through all but ThresholdedRelu and Shrink, which give 0."""

from __future__ import annotations

from math import inf, isnan

from tosa_lite.dialects import tosa
from tosa_lite.dialects.onnx.operators import RUNTIME_DOMAIN
from tosa_lite.ir.types import type_of
from tosa_lite.lowering import maths
from tosa_lite.lowering.converters import NodeBuilder, converts
from tosa_lite.lowering.operands import (
    Value,
    element,
    need,
    need_float,
    number_of,
)
from tosa_lite.operators.divide import Divide
from tosa_lite.operators.gelu import gelu
from tosa_lite.operators.softplus import softplus


@converts("Relu", opset=14)
def relu(b: NodeBuilder, x: Value) -> Value:
    """clamp(x, 0, inf)"""
    return b.clamp(x, 0, element(x).highest)


@converts("Clip", opset=13)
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
        number = number_of(bound)
        bound = b.reshape(bound, ()) if number is None else number
    if bound is None or isinstance(bound, Value):
        return bound or default
    need(not isnan(bound), "a bound is NaN")
    return bound


@converts("ThresholdedRelu", opset=22)
def thresholded_relu(b: NodeBuilder, x: Value, *, alpha: float = 1.0) -> Value:
    """x > alpha ? x : 0"""
    need_float(x)
    return b.select(b.greater(x, alpha), x, 0)


@converts("Shrink", opset=9, in_float32=True)
def shrink(b: NodeBuilder, x: Value, *, bias: float = 0.0, lambd: float = 0.5) -> Value:
    """x < -lambd ? x + bias : x > lambd ? x - bias : 0"""
    need_float(x)
    upper = b.select(b.greater(x, lambd), b.sub(x, bias), 0)
    return b.select(b.less(x, -lambd), b.add(x, bias), upper)


@converts("Elu", opset=22, in_float32=True)
def elu(b: NodeBuilder, x: Value, *, alpha: float = 1.0) -> Value:
    """x < 0 ? alpha * (exp(x) - 1) : x"""
    need_float(x)
    return maths.elu(b, x, alpha)


@converts("Selu", opset=22, in_float32=True)
def selu(
    b: NodeBuilder,
    x: Value,
    *,
    alpha: float = 1.6732631921768188,
    gamma: float = 1.0507010221481323,
) -> Value:
    """gamma * elu(x)"""
    return b.scaled(elu(b, x, alpha=alpha), gamma)


@converts("Celu", opset=28, in_float32=True)
def celu(b: NodeBuilder, x: Value, *, alpha: float = 1.0) -> Value:
    """max(0, x) + min(0, alpha * (exp(x / alpha) - 1))"""
    need_float(x)
    need(alpha, "alpha must not be 0")
    curve = b.scaled(b.sub(b.op(tosa.Exp, b.scaled(x, 1 / alpha)), 1), alpha)
    return b.add(relu(b, x), b.clamp(curve, -inf, 0))


@converts("Swish", opset=24, in_float32=True)
def swish(b: NodeBuilder, x: Value, *, alpha: float = 1.0) -> Value:
    """x * sigmoid(alpha * x)"""
    need_float(x)
    return b.mul(x, b.op(tosa.Sigmoid, b.scaled(x, alpha)))


@converts("QuickGelu", opset=1, domain=RUNTIME_DOMAIN, in_float32=True)
def quick_gelu(b: NodeBuilder, x: Value, *, alpha: float = 1.702) -> Value:
    """x * sigmoid(alpha * x)"""
    return swish(b, x, alpha=alpha)


@converts("SwiGLU", opset=28, in_float32=True)
def swish_gate(b: NodeBuilder, gate: Value, x: Value, *, alpha: float = 1.0) -> Value:
    """swish(gate) * x"""
    return b.mul(swish(b, gate, alpha=alpha), x)


@converts("GeGLU", opset=29, in_float32=True)
def gelu_gate(b: NodeBuilder, gate: Value, x: Value, *, approximate: str = "none") -> Value:
    """gelu(gate) * x"""
    return b.mul(gelu(b, gate, approximate=approximate), x)


@converts("Mish", opset=22, in_float32=True)
def mish(b: NodeBuilder, x: Value) -> Value:
    """x * tanh(softplus(x))"""
    return b.mul(x, b.op(tosa.Tanh, softplus(b, x)))


@converts("Softsign", opset=22, in_float32=True)
def softsign(b: NodeBuilder, x: Value) -> Value:
    """x / (1 + |x|)"""
    need_float(x)
    return b.op(Divide, x, b.add(b.abs(x), 1))
