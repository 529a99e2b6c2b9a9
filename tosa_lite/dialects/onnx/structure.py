"""The ops that hold a graph together: constants, absent values, terminators and foreign nodes."""

from __future__ import annotations

from typing import Any, ClassVar, Self

from xdsl import irdl
from xdsl.dialects import func
from xdsl.dialects.builtin import UNKNOWN_LOC, ModuleOp
from xdsl.ir import Block, Operation
from xdsl.traits import IsTerminator, Pure

from tosa_lite.dialects.onnx.attributes import to_python
from tosa_lite.dialects.onnx.base import (
    EXPANSION,
    INITIALIZER,
    NODE_NAME,
    OnnxOp,
    is_list_of,
)
from tosa_lite.dialects.onnx.types import NONE, is_absent
from tosa_lite.ir.assembly import OpReader, OpWriter
from tosa_lite.ir.constants import Constant as Contents
from tosa_lite.ir.dense_attributes import constant_in
from tosa_lite.ir.diagnostics import Invalid, about, report
from tosa_lite.ir.fields import Elements
from tosa_lite.ir.op import Op
from tosa_lite.ir.types import type_from, type_of, view_of
from tosa_lite.ir.xdsl_internals import (
    erase,
    insert,
    new_op,
    operands_of,
    ops_of,
    replace_uses,
    walk,
)
from tosa_lite.numerics import Array, Undefined
from tosa_lite.numerics.elements import F32, I64

_SHORT_VALUES = {"value_int": I64, "value_ints": I64, "value_float": F32, "value_floats": F32}


class PureNode(OnnxOp):
    traits = irdl.traits_def(Pure())
    IS_PURE: ClassVar[bool] = True


class Constant(PureNode):
    """A Constant node, or with `onnx.initializer` an initializer of that name."""

    name = "onnx.Constant"
    OP_TYPE = "Constant"
    IS_CONSTANT = True
    HAS_OWN_SYNTAX = True
    PRINTS_GENERIC_IN = ()
    value = Elements(None)

    @property
    def constant(self) -> Contents | None:
        if (value := self.value) is not None:
            return value
        stated = self.attributes | self.properties
        for name, element in _SHORT_VALUES.items():
            numbers = to_python(stated.get(name))
            kind = int if element is I64 else float
            if name.endswith("s") and is_list_of(numbers, kind):
                return Contents.of_values(numbers, element)
            if not name.endswith("s") and type(numbers) is kind:
                return Contents.of_values([numbers], element, ())
        return constant_in(stated.get("value"))

    def check_node(self, attrs: dict[str, Any]) -> None:
        if operands_of(self) or len(self.results) != 1 or self.regions:
            raise Invalid("expects no operands, no regions and one result")
        if (constant := self.constant) is None:
            raise Invalid("requires attribute 'value' to be a dense tensor of numbers")
        declared = self.result_type
        if (constant.type.shape, constant.type.element) != (declared.shape, declared.element):
            raise Invalid(f"result type {declared} differs from its {constant.type} value")

    def evaluate(self) -> Array:
        if (constant := self.constant) is None:
            raise Undefined("has no value")
        return constant.array()

    @classmethod
    def read(cls, reader: OpReader) -> Self:
        if reader.peek("{"):
            properties, attributes = reader.sort_out(cls.FIELDS, {}, reader.dictionary())
            reader.expect(":")
            return new_op(cls, (), [reader.type()], properties, attributes, UNKNOWN_LOC)
        value = reader.attribute()
        if (constant := constant_in(value)) is None:
            reader.fail("expected a dense tensor")
        return new_op(cls, (), [type_from(constant.type)], {"value": value}, {}, UNKNOWN_LOC)

    def write(self, writer: OpWriter) -> None:
        stated = self.attributes | self.properties
        if stated.keys() == {"value"}:
            writer.write(f" {writer.attribute(stated['value'])}")
        else:
            writer.write(f"{writer.dictionary(stated)} : {writer.types(self.results)}")

    print = Op.print


class Initializer(OnnxOp):
    """An initializer that is no constant to us.

    With `value`, it is the default of a graph input, which a caller may override. Without, it holds
    strings, complex numbers or a sparse tensor, in `onnx.proto`.
    """

    name = "onnx.Initializer"
    value = Elements(None)

    def check_node(self, attrs: dict[str, Any]) -> None:
        if operands_of(self) or len(self.results) != 1 or not self.note(INITIALIZER):
            raise Invalid(f"expects no operands, one result, and a name in '{INITIALIZER}'")
        if (value := self.value) is not None and value.type != self.result_type:
            raise Invalid(f"result type {self.result_type} differs from its {value.type} value")


class NoValue(PureNode):
    """What stands in the place of an optional input that is left out."""

    name = "onnx.NoValue"

    def check_node(self, attrs: dict[str, Any]) -> None:
        if operands_of(self) or len(self.results) != 1 or not is_absent(self.results[0]):
            raise Invalid(f"expects no operands, and one result of type {NONE}")


class Unused(OnnxOp):
    """Holds the nodes and initializers that a model never reads, so that passes keep them."""

    name = "onnx.Unused"

    def check_node(self, attrs: dict[str, Any]) -> None:
        if self.results or self.regions:
            raise Invalid("expects no results and no regions")


class Custom(OnnxOp):
    """The node `function_name` of the domain `domain_name`.

    A call of one of the model's own functions has `onnx.expansion`, and that body as its region.
    """

    name = "onnx.Custom"
    RESERVED = (NODE_NAME, "function_name", "domain_name")

    @property
    def op_type(self) -> str:
        return self.note("function_name")

    @property
    def op_domain(self) -> str:
        domain = self.note("domain_name")
        return "" if domain in (None, "ai.onnx") else domain

    def check_node(self, attrs: dict[str, Any]) -> None:
        if type(self.op_type) is not str or type(self.op_domain) is not str:
            raise Invalid("requires attributes 'function_name' and 'domain_name' to be strings")
        if self.note(EXPANSION):
            ending = self.regions[0].block.last_op if len(self.regions) == 1 else None
            if type(ending) is not Yield or len(ending.operands) != len(self.results):
                raise Invalid("expects its expansion to be one region that yields its results")

    @property
    def expansion(self) -> Block | None:
        return self.regions[0].block if self.note(EXPANSION) else None


class Terminator(OnnxOp):
    traits = irdl.traits_def(IsTerminator())
    HAS_OWN_SYNTAX: ClassVar[bool] = True
    PRINTS_GENERIC_IN: ClassVar[tuple[str, ...]] = ()

    def check_node(self, attrs: dict[str, Any]) -> None:
        if self.results or self.regions or self.next_op is not None:
            raise Invalid("must be the last op in its block, and has no results")
        owner = self.parent_op()
        if isinstance(owner, func.FuncOp):
            declared = map(view_of, owner.function_type.outputs.data)
            if list(declared) != [type_of(value) for value in operands_of(self)]:
                raise Invalid("has operands whose types differ from the function's results")

    @classmethod
    def read(cls, reader: OpReader) -> Self:
        attributes = reader.dictionary()
        names, types = reader.value_names(), []
        if names:
            reader.expect(":")
            types = reader.list_of(reader.type)
        return new_op(cls, reader.resolve_all(names, types), [], {}, attributes, UNKNOWN_LOC)

    def write(self, writer: OpWriter) -> None:
        operands = operands_of(self)
        values = f" {writer.names(operands)} : {writer.types(operands)}" if operands else ""
        writer.write(writer.dictionary(self.attributes) + values)

    print = Op.print


class Yield(Terminator):
    """Gives the outputs of a subgraph."""

    name = "onnx.Yield"


class Return(Terminator):
    """onnx-mlir's spelling of `func.return`."""

    name = "onnx.Return"


class EntryPoint(OnnxOp):
    """Says, in `func`, which function is the model."""

    name = "onnx.EntryPoint"
    RESERVED = (NODE_NAME, "func")


def inline(op: Operation, body: Block) -> list[Operation]:
    """Moves one of a node's blocks ahead of it, which leaves the node unused. Returns those ops."""
    assert op.parent is not None
    *inner, ending = ops_of(body)
    for member in inner:
        insert(op.parent, body.detach_op(member), before=op)
    for result, value in zip(op.results, operands_of(ending)):
        replace_uses(result, value)
    return inner


def fix_default(op: Initializer) -> None:
    """Puts a constant in the place of an input's default, which leaves that unused."""
    assert op.parent is not None
    fixed = new_op(Constant, (), op.result_types, op.properties, op.attributes, op.location)
    insert(op.parent, fixed, before=op)
    replace_uses(op.results[0], fixed.results[0])
    message = f"is the default of input '{op.note(INITIALIZER)}', and is now a constant"
    report(about(op, message, "remark", on_request=True))


def to_plain_functions(module: ModuleOp) -> None:
    """Takes out what only a model has, before it is compiled for a target.

    Its own functions are inlined, inputs with defaults become constants, `onnx.Return` becomes
    `func.return`, and entry points and `onnx.Unused` go.
    """
    for op in walk(module):
        block = op.parent
        if block is None:
            continue  # the end of a function that has been inlined
        if type(op) is Return:
            ending = new_op(func.ReturnOp, operands_of(op), [], {}, {}, op.location)
            insert(block, ending, before=op)
        elif type(op) is Initializer and op.value is not None:
            fix_default(op)
        elif type(op) is Custom and (body := op.expansion) is not None:
            inline(op, body)
        elif type(op) not in (EntryPoint, Unused):
            continue
        erase(op)
