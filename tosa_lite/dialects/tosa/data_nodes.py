"""Constants, `identity`, and the operator whose meaning lies outside TOSA."""

from __future__ import annotations

from typing import Any

from tosa_lite.dialects.tosa.base import ConstantOp, Elementwise, TosaOp
from tosa_lite.ir.attribute_text import text_of
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.fields import Text
from tosa_lite.ir.operands import Operand, Operands, Result, Results
from tosa_lite.ir.types import Tensor
from tosa_lite.numerics import Array, Undefined


class Const(ConstantOp):
    """A constant tensor."""

    name = "tosa.const"
    EFFECT = Effect.MOVES
    PRINTS_GENERIC_IN = ("quoted", "attr-dict")

    def infer(self) -> Tensor:
        if (values := self.constant) is not None:
            return values.type
        declared = self.result_type
        text = text_of(self.properties["values"])
        if not declared.is_tensor or not text.startswith(("dense", "sparse")):
            raise Invalid("attribute 'values' must be a dense tensor")
        return declared

    def evaluate(self) -> Array:
        if (values := self.values) is None:
            raise Undefined(f"has no NumPy meaning for {self.result_type.element}")
        return values.array()


class Identity(Elementwise):
    """Its operand."""

    name = "tosa.identity"
    EFFECT = Effect.MOVES
    input1 = Operand()
    output = Result()

    def infer(self, x: Tensor) -> Tensor:
        return x

    def evaluate(self, x: Array) -> Array:
        return x


class Custom(TosaOp):
    """An operator that only its implementation knows."""

    name = "tosa.custom"
    IS_PURE = False
    input_list = Operands()
    operator_name = Text()
    domain_name = Text()
    implementation_attrs = Text()
    output_list = Results()

    def evaluate(self, *inputs: Array, machine: Any) -> Array:
        raise Undefined(f"has no NumPy meaning for '{self.operator_name}'")
