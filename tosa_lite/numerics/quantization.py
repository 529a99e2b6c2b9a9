"""Real numbers and the integers that stand for them, with ONNX's rounding."""

from __future__ import annotations

from functools import lru_cache

from tosa_lite.numerics import Array, np
from tosa_lite.numerics.elements import F16, Element
from tosa_lite.numerics.shapes import with_size


@lru_cache(maxsize=256)
def parameters_for(element: Element, rank: int) -> tuple[Array, Array]:
    """A quantized type's scales and zero points, shaped to broadcast against such a tensor.

    The arrays are shared, and not to be changed.
    """
    assert element.quantization is not None
    _, _, scales, zero_points, axis, _ = element.quantization
    shape = (1,) * rank if axis is None else with_size((1,) * rank, axis, -1)
    return np.array(scales, np.float32).reshape(shape), np.array(zero_points).reshape(shape)


def dequantize(stored: Array, element: Element) -> Array:
    """The real values, in f32."""
    scale, zero_point = parameters_for(element, stored.ndim)
    if zero_point.any():
        stored = stored.astype(np.int64) - zero_point
    with np.errstate(over="ignore"):  # a mask's scale may reach the end of f32
        return stored.astype(np.float32) * scale


def quantize(real: Array, element: Element) -> Array:
    """Divides in f32, rounds halves to even, and saturates. NaN gives the lowest value."""
    assert element.quantization is not None
    scale, zero_point = parameters_for(element, real.ndim)
    low, high = element.quantization.bounds or (element.lowest, element.highest)
    with np.errstate(all="ignore"):
        steps = np.rint(real.astype(np.float32) / scale).astype(np.float64) + zero_point
    return np.fmin(np.fmax(steps, low), high).astype(element.dtype)


@lru_cache(maxsize=256)
def is_lossless(element: Element) -> bool:
    """Whether a type has one scale, under which its integers have distinct real values."""
    quantization = element.quantization
    if quantization is None or quantization.axis is not None or element.bits not in (8, 16):
        return False
    real = quantization.expressed
    if real.bits < 32 and not (real is F16 and element.bits == 8):
        return False
    limits = np.finfo(real.dtype)
    return float(limits.tiny) <= quantization.scales[0] <= float(limits.max) / (1 << element.bits)
