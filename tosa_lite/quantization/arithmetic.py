"""Quantizing with primitives, and ONNX's rounding: in f32, ties to even."""

from __future__ import annotations

from tosa_lite.ir.op import splat_of
from tosa_lite.lowering import maths
from tosa_lite.lowering.operands import Value, element, known, need
from tosa_lite.lowering.tensor_builder import TensorBuilder
from tosa_lite.numerics import np
from tosa_lite.numerics.arithmetic import within
from tosa_lite.numerics.elements import F32, I64

_USUAL_SCALES = 1e-30, 1e30  # beyond these, refining a quotient may overflow
_LEAST_REFINED_BITS = 12


def saturated(b: TensorBuilder, steps: Value, zero_point: Value) -> Value:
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


def quantized_with(b: TensorBuilder, x: Value, scale: Value, zero_point: Value) -> Value:
    """saturate(round(x / scale) + zero_point). The division is exact where it decides a tie."""
    target = element(zero_point)
    need(target.is_integer and target.bits <= 16, f"it cannot quantize to {target}")
    steps = maths.folded(b, np.divide, x, scale)
    if steps is None:
        steps = maths.divide(b, x, scale)
        if not maths.is_power_of_two(scale):
            estimate = b.clamp(steps, -(2 << target.bits), 2 << target.bits)
            steps = maths.refined_quotient(
                b, x, scale, estimate, max(_LEAST_REFINED_BITS, target.bits + 2)
            )
            scales = known(scale)
            if scales is None or not within(np.abs(scales), *_USUAL_SCALES):
                steps = maths.if_finite(b, steps, estimate)
    return saturated(b, steps, zero_point)


def dequantized_with(b: TensorBuilder, x: Value, scale: Value, zero_point: Value | None) -> Value:
    """(x - zero_point) * scale, in f32."""
    steps = b.cast(x, F32)
    if zero_point is not None and splat_of(zero_point) != 0:
        steps = b.sub(steps, b.cast(zero_point, F32))
    return b.mul(steps, b.cast(scale, F32))
