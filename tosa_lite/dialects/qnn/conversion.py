"""Ops that change the element type."""

from __future__ import annotations

from typing import ClassVar

from tosa_lite.dialects.qnn.base import Fields
from tosa_lite.dialects.qnn.elementwise import Unary
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.types import Shape, Tensor, type_of
from tosa_lite.numerics import Array, np
from tosa_lite.numerics.arithmetic import convert
from tosa_lite.numerics.elements import BOOL, F16, F32, I32, Element


class Cast(Unary):
    """x in another type. It truncates floats, and keeps the integers of a quantized type."""

    name = "qnn.Cast"

    @property
    def keeps_storage(self) -> bool:
        """Whether it only adds or drops a scale and an offset, and so costs nothing."""
        return type_of(self.input).element.storage == self.result_type.element.storage

    def element(self, *operands: Tensor) -> Element:
        source, target = operands[0].element, self.result_element()
        if (source.quantization or target.quantization) and not self.keeps_storage:
            raise Invalid(f"cannot cast {source} to {target}: use Convert, Quantize or Dequantize")
        return target

    def fields_before(self, perm: Shape) -> Fields | None:
        """A transposition stays on the side where the HTP can do it."""
        ends = type_of(self.input).element, self.result_type.element
        return {} if all(end in (F16, F32, I32, BOOL) for end in ends) else None

    def evaluate(self, *arrays: Array) -> Array:
        (x,), target = arrays, self.result_type.element
        truncates = type_of(self.input).element.is_float and target.is_integer
        return convert(np.trunc(x) if truncates else x, target)


class Requantizing(Unary):
    """The same real number in another type."""

    ENDS: ClassVar[tuple[str, str]]

    def element(self, *operands: Tensor) -> Element:
        source, target = operands[0].element, self.result_element()
        for kind, element in zip(self.ENDS, (source, target)):
            if not (element.is_float if kind == "float" else element.quantization):
                raise Invalid(f"goes from {' to '.join(self.ENDS)}, not from {source} to {target}")
        return target

    def compute(self, *reals: Array) -> Array:
        return reals[0]


class Quantize(Requantizing):
    """round(x / scale) - offset, with halves to even, limited to the stored type."""

    name = "qnn.Quantize"
    ENDS = ("float", "quantized")


class Dequantize(Requantizing):
    """scale * (x + offset). The offset is minus the type's zero point."""

    name = "qnn.Dequantize"
    ENDS = ("quantized", "float")


class Convert(Requantizing):
    """`Dequantize`, then `Quantize`."""

    name = "qnn.Convert"
    ENDS = ("quantized", "quantized")
