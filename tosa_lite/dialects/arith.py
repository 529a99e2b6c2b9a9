"""`arith.constant` of a tensor. xDSL's own op serves for scalars, but cannot hold our constants."""

from __future__ import annotations

from typing import Self

from xdsl.dialects.builtin import UNKNOWN_LOC

from tosa_lite.ir.assembly import OpReader, OpWriter
from tosa_lite.ir.constants import Constant, constant_in
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import Elements
from tosa_lite.ir.op import Op
from tosa_lite.ir.operands import Result
from tosa_lite.ir.types import Tensor, type_from
from tosa_lite.ir.xdsl_internals import new_op
from tosa_lite.numerics import Array


class TensorConstant(Op):
    name = "arith.constant"
    IS_CONSTANT = True
    HAS_OWN_SYNTAX = True

    value = Elements()
    result = Result()

    @property
    def constant(self) -> Constant:
        if (value := self.value) is None:
            raise Invalid("attribute 'value' must be a dense tensor")
        return value

    def infer(self) -> Tensor:
        return self.constant.type

    def evaluate(self) -> Array:
        return self.constant.array()

    @classmethod
    def read(cls, reader: OpReader) -> Self:
        attributes = reader.dictionary()
        value = reader.attribute()
        if (constant := constant_in(value)) is None:
            reader.fail("expected a dense tensor")
        return new_op(
            cls, (), [type_from(constant.type)], {"value": value}, attributes, UNKNOWN_LOC
        )

    def write(self, writer: OpWriter) -> None:
        value = writer.attribute(self.properties["value"])
        writer.write(f"{writer.dictionary(self.attributes)} {value}")
