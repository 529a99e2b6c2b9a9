"""Changes of element type."""

from __future__ import annotations

from tosa_lite.dialects import onnx
from tosa_lite.from_onnx import maths
from tosa_lite.from_onnx.builder import NodeBuilder
from tosa_lite.from_onnx.operands import Value, element, known, need
from tosa_lite.from_onnx.table import converts
from tosa_lite.numerics import np
from tosa_lite.numerics.elements import BF16, F16, F32, F64, I32, Element


def element_named(code: int) -> Element:
    need(code in onnx.ELEMENTS, f"{code} is not the number of an element type")
    return onnx.ELEMENTS[code]


def cast_to(b: NodeBuilder, x: Value, target: Element) -> Value:
    """ONNX's cast. What it leaves open is as on x86: floats go by way of i32, NaN as its lowest."""
    source = element(x)
    if source == target:
        return x
    # Casts to the 8-bit floats saturate in ways of their own.
    is_plain = target in (F16, BF16, F32, F64) or not target.is_float
    need(is_plain and "opaque" not in (source.kind, target.kind), f"TOSA has no cast to {target}")
    if not (source.is_float and target.is_integer):
        return b.cast(x, target)
    if (values := known(x)) is not None:
        whole = np.trunc(np.nan_to_num(values.astype(float), nan=I32.lowest))
        return b.cast(b.cast(b.tensor(whole, F64), target if target.bits >= 32 else I32), target)
    x = b.clamp(b.cast(x, F32) if source is F16 else x, I32.lowest, I32.highest, "IGNORE")
    return b.cast(b.cast(maths.truncate(b, x), I32), target)


@converts("Cast", takes_empty=True)
def cast(b: NodeBuilder, x: Value, *, to: int, saturate: int = 1, round_mode: str = "up") -> Value:
    """cast, after rounding a float towards zero."""
    return cast_to(b, x, element_named(to))


@converts("CastLike", takes_empty=True)
def cast_like(
    b: NodeBuilder, x: Value, model: Value, *, saturate: int = 1, round_mode: str = "up"
) -> Value:
    """The same, to the second input's type."""
    return cast_to(b, x, element(model))
