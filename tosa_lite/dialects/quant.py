"""MLIR's `quant` dialect, as far as TOSA files use it: its uniform type and its three casts."""

from __future__ import annotations

from typing import Self

from xdsl.dialects.builtin import UNKNOWN_LOC
from xdsl.ir import Dialect

from tosa_lite.ir.assembly import OpReader, OpWriter
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.domains import Finite
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import Op, concrete_ops
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.quantized import UniformQuantizedType
from tosa_lite.ir.types import DYNAMIC, Tensor, type_of
from tosa_lite.ir.xdsl_internals import new_op
from tosa_lite.numerics import Array, require
from tosa_lite.numerics.elements import Element
from tosa_lite.numerics.quantization import dequantize, quantize


class QuantCast(Op):
    HAS_OWN_SYNTAX = True
    IS_ELEMENTWISE = True
    input = Operand()
    result = Result()

    def infer(self, x: Tensor) -> Tensor:
        return Tensor(x.shape, self.result_element())

    @classmethod
    def read(cls, reader: OpReader) -> Self:
        name, attributes = reader.value_name(), reader.dictionary()
        reader.expect(":")
        operand = reader.resolve(name, reader.type())
        reader.expect("to")
        return new_op(cls, [operand], [reader.type()], {}, attributes, UNKNOWN_LOC)

    def write(self, writer: OpWriter) -> None:
        types = f"{writer.types([self.input])} to {writer.types(self.results)}"
        writer.write(f" {writer.name(self.input)}{writer.dictionary(self.attributes)} : {types}")


class ScalingCast(QuantCast):
    """One that applies the scales and zero points of its quantized side."""

    def infer(self, x: Tensor) -> Tensor:
        result = super().infer(x)
        _check_scales(x)
        _check_scales(result)
        return result

    def check(self) -> None:
        super().check()
        _check_zero_points(type_of(self.input).element)
        _check_zero_points(self.result_type.element)


def _check_scales(tensor: Tensor) -> None:
    quantization = tensor.element.quantization
    if quantization is None or quantization.axis is None or tensor.shape is None:
        return
    axis, count = quantization.axis, len(quantization.scales)
    fits = axis < tensor.rank and (count == 1 or tensor.shape[axis] in (count, DYNAMIC))
    if not fits:
        raise Invalid(f"has {count} scales along axis {axis}, which do not fit {tensor}")


def _check_zero_points(element: Element) -> None:
    if element.quantization is None:
        return
    for zero_point in element.quantization.zero_points:
        if not element.lowest <= zero_point <= element.highest:
            raise Invalid(f"has the zero point {zero_point}, which does not fit {element.storage}")


class QuantizeCast(ScalingCast):
    """From real values to a quantized type. MLIR leaves the rounding open; ours is ONNX's."""

    name = "quant.qcast"
    EFFECT = Effect.ROUNDS  # the quotient is rounded first, and a product may stand for it
    DOMAINS = (Finite(saturates=True),)

    def evaluate(self, x: Array) -> Array:
        element = self.result_type.element
        require(element.quantization is not None, f"cannot quantize to {element}")
        return quantize(x, element)


class DequantizeCast(ScalingCast):
    """From a quantized type to real values."""

    name = "quant.dcast"
    EFFECT = Effect.ROUNDS

    def evaluate(self, x: Array) -> Array:
        element = type_of(self.input).element
        require(element.quantization is not None, f"cannot dequantize {element}")
        return dequantize(x, element)


class StorageCast(QuantCast):
    """Between a quantized type and its stored integers."""

    name = "quant.scast"
    EFFECT = Effect.MOVES

    def evaluate(self, x: Array) -> Array:
        return x


QUANT = Dialect("quant", [*concrete_ops(QuantCast)], [UniformQuantizedType])
