"""The text of `module`, `func.func`, `return` and `call`, as MLIR has it. The ops are xDSL's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from xdsl.dialects.builtin import UNKNOWN_LOC, ArrayAttr, DictionaryAttr, ModuleOp, StringAttr
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Attribute, Operation, Region

from tosa_lite.ir.assembly import Attributes, ValueName
from tosa_lite.ir.locations import text_location
from tosa_lite.ir.strings import bare_or_quoted
from tosa_lite.ir.types import function_type
from tosa_lite.ir.verifier import VISIBILITIES
from tosa_lite.ir.xdsl_internals import blocks_of, new_data, new_op, operands_of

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


class _Parameter(NamedTuple):
    """A function's argument or result."""

    type: Attribute
    attributes: Attributes
    name: ValueName | None = None
    location: Any = None


def _read_argument(reader: Reader) -> _Parameter:
    start, name = reader.pos, None
    if reader.peek("%"):
        name = reader.value_name()
        reader.expect(":")
    value_type, attributes = reader.type(), reader.dictionary()
    location = text_location(reader.source, start, reader.location())
    return _Parameter(value_type, attributes, name, location)


def _read_results(reader: Reader) -> list[_Parameter]:
    if not reader.accept("->"):
        return []
    if not reader.accept("("):
        return [_Parameter(reader.type(), {})]
    return reader.list_until(")", lambda: _Parameter(reader.type(), reader.dictionary()))


def _read_body(reader: Reader, arguments: list[_Parameter]) -> Region:
    if not reader.peek("{"):
        return Region()
    named = [argument for argument in arguments if argument.name]
    if named and len(named) != len(arguments):
        reader.fail("expected a name for each of the function's arguments")
    body = reader.region([(argument.name, argument.type) for argument in named], isolated=True)
    for value, argument in zip(blocks_of(body)[0].args, named):
        value.location = argument.location
    return body


def _read_function(reader: Reader) -> Operation:
    properties: Attributes = {}
    if not reader.peek("@"):
        start, visibility = reader.pos, reader.identifier()
        if visibility not in VISIBILITIES:
            reader.fail("expected the function's name, such as @main", start)
        properties["sym_visibility"] = new_data(StringAttr, visibility)
    properties["sym_name"] = new_data(StringAttr, reader.symbol())
    reader.expect("(")
    arguments = reader.list_until(")", partial(_read_argument, reader))
    results = _read_results(reader)
    properties["function_type"] = function_type(
        [argument.type for argument in arguments], [result.type for result in results]
    )
    for key, parameters in (("arg_attrs", arguments), ("res_attrs", results)):
        dictionaries = [parameter.attributes for parameter in parameters]
        if any(dictionaries):
            properties[key] = ArrayAttr(map(DictionaryAttr, dictionaries))
    attributes = reader.dictionary() if reader.accept("attributes") else {}
    body = _read_body(reader, arguments)
    return new_op(FuncOp, (), (), properties, attributes, UNKNOWN_LOC, [body])


def _described(types: Sequence[Attribute], dictionaries: Any, writer: Writer) -> list[str]:
    """Each argument's or result's type, with its attributes."""
    texts = list(map(writer.attribute, types))
    if dictionaries is None:
        return texts
    return [text + writer.dictionary(entries.data) for text, entries in zip(texts, dictionaries)]


def _arrow(results: Sequence[str]) -> str:
    if not results:
        return ""
    needs_parentheses = len(results) > 1 or results[0].startswith("(") or results[0].endswith("}")
    return f" -> ({', '.join(results)})" if needs_parentheses else f" -> {results[0]}"


def _write_function(op: FuncOp, writer: Writer) -> None:
    signature, entry = op.function_type, op.body.first_block
    arguments = _described(signature.inputs.data, op.arg_attrs, writer)
    if entry is not None:
        arguments = [
            f"{writer.name(value)}: {text}{writer.location(value.location)}"
            for value, text in zip(entry.args, arguments)
        ]
    arrow = _arrow(_described(signature.outputs.data, op.res_attrs, writer))
    visibility = "" if op.sym_visibility is None else f"{op.sym_visibility.data} "
    known = FuncOp.get_irdl_definition().properties
    others = {name: value for name, value in op.properties.items() if name not in known}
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
