"""Tensors that keep their value between the ops that write and read them."""

from __future__ import annotations

from typing import Self

from xdsl.dialects.builtin import UNKNOWN_LOC, StringAttr
from xdsl.irdl import traits_def
from xdsl.traits import SymbolOpInterface

from tosa_lite.dialects.tosa.base import TosaOp
from tosa_lite.ir.assembly import OpReader, OpWriter
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.dense_attributes import constant_in, dense
from tosa_lite.ir.diagnostics import Invalid
from tosa_lite.ir.fields import ElementField, Elements, Text
from tosa_lite.ir.limits import MAX_RANK
from tosa_lite.ir.machine import Machine
from tosa_lite.ir.operands import Operand, Result
from tosa_lite.ir.strings import bare_or_quoted
from tosa_lite.ir.types import DYNAMIC, Tensor, element_type, type_of, types_agree, view_of
from tosa_lite.ir.verifier import Symbols, SymbolUser
from tosa_lite.ir.xdsl_internals import new_op
from tosa_lite.numerics import Array, require
from tosa_lite.numerics.elements import INDEX


class Variable(TosaOp):
    """Declares a variable, with or without a first value."""

    name = "tosa.variable"
    traits = traits_def(SymbolOpInterface())
    IS_PURE = False
    HAS_OWN_SYNTAX = True
    sym_name = Text()
    var_shape = Elements()
    element = ElementField(name="type")
    initial_value = Elements(None)

    @property
    def variable_type(self) -> Tensor:
        shape = self.var_shape
        if (
            shape is None
            or shape.resource
            or shape.type.element is not INDEX
            or shape.type.size > MAX_RANK
        ):
            raise Invalid("attribute 'var_shape' must be a short dense tensor of index")
        return Tensor(tuple(max(size, DYNAMIC) for size in shape.values()), self.element)

    def infer(self) -> list[Tensor]:
        declared, initial = self.variable_type, self.initial_value
        if initial is not None and not types_agree(initial.type, declared):
            raise Invalid(f"of type {declared} cannot start as {initial.type}")
        return []

    @classmethod
    def read(cls, reader: OpReader) -> Self:
        properties = {"sym_name": Variable.FIELDS["sym_name"].encode(reader.symbol())}
        attributes = reader.dictionary()
        if reader.accept("="):
            properties["initial_value"] = reader.attribute()
            if (initial := constant_in(properties["initial_value"])) is None:
                reader.fail("expected a dense tensor as the variable's first value")
            tensor = initial.type
        else:
            reader.expect(":")
            tensor = view_of(reader.type())
        if not tensor.is_tensor or tensor.shape is None:
            reader.fail("a variable must be a ranked tensor")
        properties["var_shape"] = dense(Constant.of_values(tensor.shape, INDEX))
        properties["type"] = element_type(tensor.element)
        return new_op(cls, (), (), properties, attributes, UNKNOWN_LOC)

    def write(self, writer: OpWriter) -> None:
        initial = self.properties.get("initial_value")
        value = f": {self.variable_type}" if initial is None else f"= {writer.attribute(initial)}"
        writer.write(
            f" @{bare_or_quoted(self.sym_name)}{writer.dictionary(self.attributes)} {value}"
        )


class VariableAccess(TosaOp, SymbolUser):
    traits = traits_def()
    IS_PURE = False
    HAS_OWN_SYNTAX = True
    variable = Text(name="name")

    def check_symbols(self, symbols: Symbols) -> None:
        variable = symbols.get(self.variable)
        if not isinstance(variable, Variable):
            raise Invalid(f"uses @{self.variable}, which no tosa.variable declares")
        value = (self.operands or self.results)[0]
        if not types_agree(type_of(value), variable.variable_type):
            raise Invalid(f"uses {type_of(value)} for a variable of {variable.variable_type}")

    def reference(self, writer: OpWriter) -> str:
        return f" @{bare_or_quoted(self.variable)}{writer.dictionary(self.attributes)}"


class VariableRead(VariableAccess):
    """The value last written."""

    name = "tosa.variable_read"
    output1 = Result()

    def evaluate(self, machine: Machine) -> Array:
        require(self.variable in machine.variables, f"reads @{self.variable} before any write")
        return machine.variables[self.variable]

    @classmethod
    def read(cls, reader: OpReader) -> Self:
        name, attributes = StringAttr(reader.symbol()), reader.dictionary()
        reader.expect(":")
        return new_op(cls, (), [reader.type()], {"name": name}, attributes, UNKNOWN_LOC)

    def write(self, writer: OpWriter) -> None:
        writer.write(f"{self.reference(writer)} : {writer.types(self.results)}")


class VariableWrite(VariableAccess):
    """Replaces a variable's value."""

    name = "tosa.variable_write"
    input1 = Operand()

    def evaluate(self, value: Array, machine: Machine) -> list[Array]:
        machine.variables[self.variable] = value
        return []

    @classmethod
    def read(cls, reader: OpReader) -> Self:
        name, attributes = StringAttr(reader.symbol()), reader.dictionary()
        reader.expect(",")
        value = reader.value_name()
        reader.expect(":")
        operands = [reader.resolve(value, reader.type())]
        return new_op(cls, operands, (), {"name": name}, attributes, UNKNOWN_LOC)

    def write(self, writer: OpWriter) -> None:
        value = self.input1
        writer.write(f"{self.reference(writer)}, {writer.name(value)} : {writer.types([value])}")
