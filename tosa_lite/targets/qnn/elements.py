"""Quantized element types, as the QNN target makes and reads them."""

from __future__ import annotations

from tosa_lite.ir.quantized import quantized_element
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import BY_NAME, F32, Element, Quantization
from tosa_lite.rewriting import Decline


def quantized(storage: Element, scale: float, zero_point: int, real: Element = F32) -> Element:
    scale = float(np.float32(scale))
    return quantized_element(Quantization(storage, real, (scale,), (zero_point,)))


def real_type(kind: Element) -> Element:
    """The float type that a quantized type stands for. Any other type stands for itself."""
    return kind if kind.quantization is None else kind.quantization.expressed


def scale_and_zero(kind: Element) -> tuple[float, int]:
    quantization = kind.quantization
    if quantization is None or quantization.axis is not None:
        raise Decline(f"it needs one scale for the whole tensor, not {kind}")
    return quantization.scales[0], quantization.zero_points[0]


def channel_axis(kind: Element) -> int | None:
    """The axis along which the scale varies."""
    return None if kind.quantization is None else kind.quantization.axis


def with_channel_axis(kind: Element, axis: int) -> Element:
    assert kind.quantization is not None
    return quantized_element(kind.quantization._replace(axis=axis))


def is_bare(kind: Element) -> bool:
    """Whether it is an integer of 8 or 16 bits without a scale."""
    return kind.is_integer and kind.bits in (8, 16) and kind.quantization is None


def as_unsigned(kind: Element) -> Element:
    """The same real numbers, with the zero point moved by half the range."""
    is_narrow = kind.bits in (8, 16) and kind.kind == "int"
    if not is_narrow or kind.quantization is None or channel_axis(kind) is not None:
        return kind
    scale, zero = scale_and_zero(kind)
    return quantized(BY_NAME[f"ui{kind.bits}"], scale, zero - int(kind.lowest), real_type(kind))
