"""The text of `module`, `func.func`, `return` and `call`, as MLIR has it. The ops are xDSL's."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import UNKNOWN_LOC, ArrayAttr, DictionaryAttr, ModuleOp, StringAttr
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Attribute, Operation, Region

from tosa_lite.ir.assembly import Attributes
from tosa_lite.ir.locations import Origin, location_at
from tosa_lite.ir.strings import bare_or_quoted
from tosa_lite.ir.verifier import VISIBILITIES
from tosa_lite.ir.xdsl_internals import new_data, new_op, operands_of
from tosa_lite.syntax.type_reader import function_type

if TYPE_CHECKING:
    from tosa_lite.syntax.reader import Reader
    from tosa_lite.syntax.writer import Writer


def _read_module(reader: Reader) -> Operation:
    properties: Attributes = {"sym_name": StringAttr(reader.symbol())} if reader.peek("@") else {}
    attributes = reader.dictionary() if reader.accept("attributes") else {}
    body = reader.region([], isolated=True)
    return new_op(ModuleOp, (), (), properties, attributes, UNKNOWN_LOC, [body])


def _write_module(op: ModuleOp, writer: Writer) -> None:
    name = "" if op.sym_name is None else f" @{bare_or_quoted(op.sym_name.data)}"
    writer.write(f"module{name}{writer.dictionary(op.attributes, prefix=' attributes ')} ")
    writer.region(op.body, with_arguments=False)


def _read_function(reader: Reader) -> Operation:
    def argument() -> tuple[Any, Attribute, Attributes, Any]:
        start, name = reader.pos, None
        if reader.peek("%"):
            name = reader.value_name()
            reader.expect(":")
        value_type, attributes = reader.type(), reader.dictionary()
        return (
            name,
            value_type,
            attributes,
            location_at(Origin(reader.source, start, reader.location())),
        )

    properties: Attributes = {}
    if not reader.peek("@"):
        start, visibility = reader.pos, reader.identifier()
        if visibility not in VISIBILITIES:
            reader.fail("expected the function's name, such as @main", start)
        properties["sym_visibility"] = new_data(StringAttr, visibility)
    properties["sym_name"] = new_data(StringAttr, reader.symbol())
    reader.expect("(")
    arguments = reader.list_until(")", argument)
    results: list[tuple[Attribute, Attributes]] = []
    if reader.accept("->"):
        if reader.accept("("):
            results = reader.list_until(")", lambda: (reader.type(), reader.dictionary()))
        else:
            results = [(reader.type(), {})]
    properties["function_type"] = function_type([a[1] for a in arguments], [r[0] for r in results])
    for key, each in (
        ("arg_attrs", [a[2] for a in arguments]),
        ("res_attrs", [r[1] for r in results]),
    ):
        if any(each):
            properties[key] = ArrayAttr(map(DictionaryAttr, each))
    attributes = reader.dictionary() if reader.accept("attributes") else {}
    body = Region()
    if reader.peek("{"):
        named = [(name, value_type) for name, value_type, _, _ in arguments if name]
        if named and len(named) != len(arguments):
            reader.fail("expected a name for each of the function's arguments")
        body = reader.region(named, isolated=True)
        for value, (*_, location) in zip(body.blocks[0].args, arguments if named else ()):
            value.location = location
    return new_op(FuncOp, (), (), properties, attributes, UNKNOWN_LOC, [body])


def _write_function(op: FuncOp, writer: Writer) -> None:
    def described(types: Any, each: Any) -> list[str]:
        if each is None:
            return [writer.attribute(value_type) for value_type in types.data]
        return [writer.attribute(t) + writer.dictionary(a.data) for t, a in zip(types, each)]

    signature, entry = op.function_type, op.body.first_block
    arguments = described(signature.inputs, op.arg_attrs)
    if entry is not None:
        pairs = zip(entry.args, arguments)
        arguments = [f"{writer.name(a)}: {text}{writer.location(a.location)}" for a, text in pairs]
    results = described(signature.outputs, op.res_attrs)
    arrow = f" -> ({', '.join(results)})" if results else ""
    if len(results) == 1 and results[0][0] != "(" and not results[0].endswith("}"):
        arrow = f" -> {results[0]}"
    visibility = "" if op.sym_visibility is None else f"{op.sym_visibility.data} "
    others = {
        k: v for k, v in op.properties.items() if k not in FuncOp.get_irdl_definition().properties
    }
    writer.write(
        f"func.func {visibility}@{bare_or_quoted(op.sym_name.data)}({', '.join(arguments)}){arrow}"
        + writer.dictionary(op.attributes | others, prefix=" attributes ")
    )
    if entry is not None:
        writer.write(" ")
        writer.region(op.body, with_arguments=False)


def _read_return(reader: Reader) -> Operation:
    attributes, names, types = reader.dictionary(), reader.value_names(), []
    if names:
        reader.expect(":")
        types = reader.list_of(reader.type)
    return new_op(ReturnOp, reader.resolve_all(names, types), (), {}, attributes, UNKNOWN_LOC)


def _write_return(op: ReturnOp, writer: Writer) -> None:
    operands = operands_of(op)
    values = f" {writer.names(operands)} : {writer.types(operands)}" if operands else ""
    writer.write(f"return{writer.dictionary(op.attributes)}{values}")


def _read_call(reader: Reader) -> Operation:
    if not reader.peek("@"):
        reader.fail("expected the callee's name, such as @main")
    callee = reader.attribute()
    reader.expect("(")
    names = reader.list_until(")", reader.value_name)
    attributes = reader.dictionary()
    reader.expect(":")
    inputs, outputs = reader.signature()
    operands = reader.resolve_all(names, inputs)
    return new_op(CallOp, operands, outputs, {"callee": callee}, attributes, UNKNOWN_LOC)


def _write_call(op: CallOp, writer: Writer) -> None:
    operands, others = operands_of(op), op.properties | op.attributes
    prefix = "" if type(op.parent_op()) is FuncOp else "func."
    writer.write(
        f"{prefix}call {writer.attribute(others.pop('callee'))}({writer.names(operands)})"
        f"{writer.dictionary(others)} : {writer.signature(operands, op.results)}"
    )


READERS: dict[type[Operation], Callable[[Reader], Operation]] = {
    ModuleOp: _read_module,
    FuncOp: _read_function,
    ReturnOp: _read_return,
    CallOp: _read_call,
}
WRITERS: dict[type[Operation], Callable[[Any, Writer], None]] = {
    ModuleOp: _write_module,
    FuncOp: _write_function,
    ReturnOp: _write_return,
    CallOp: _write_call,
}
