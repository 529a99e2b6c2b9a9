"""The text of the elementwise `arith` ops, as MLIR has it. The ops are xDSL's."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import UNKNOWN_LOC, i1
from xdsl.ir import Attribute, Operation

from tosa_lite.ir.arith_rules import SIGNATURES, Choice, FlagSet, Form, Marker, Modifier, truth_type
from tosa_lite.ir.assembly import UNIT, Attributes
from tosa_lite.ir.fields import number_attribute
from tosa_lite.ir.xdsl_internals import new_op, operands_of

if TYPE_CHECKING:
    from tosa_lite.syntax.reader import Reader
    from tosa_lite.syntax.writer import Writer


def read(cls: type[Operation], reader: Reader) -> Operation:
    """After the op's name: `[predicate,] operands [modifiers] [{attributes}] : types`."""
    signature = SIGNATURES[cls]
    properties: Attributes = {}
    if signature.predicate is not None:
        properties[signature.predicate.name] = _read_predicate(signature.predicate, reader)
    names = reader.list_of(reader.value_name)
    for modifier in signature.modifiers:
        if (attribute := _read_modifier(modifier, reader)) is not None:
            properties[modifier.name] = attribute
    attributes = reader.dictionary()
    adopt_properties(cls, properties, attributes)
    reader.expect(":")
    operand_types, result_type = _read_types(signature.form, reader)
    operands = reader.resolve_all(names, operand_types)
    return new_op(cls, operands, [result_type], properties, attributes, UNKNOWN_LOC)


def adopt_properties(cls: type[Operation], properties: Attributes, attributes: Attributes) -> None:
    """Moves the op's own attributes to its properties, and fills in their defaults."""
    signature = SIGNATURES[cls]
    for modifier in filter(None, [signature.predicate, *signature.modifiers]):
        if modifier.name in attributes:
            properties.setdefault(modifier.name, attributes.pop(modifier.name))
        elif isinstance(modifier, FlagSet) and modifier.is_always_stored:
            properties.setdefault(modifier.name, modifier.attribute_class(None))


def _read_predicate(predicate: Choice, reader: Reader) -> Attribute:
    start, case = reader.pos, reader.key()
    if case not in predicate.cases:
        reader.fail(f"expected one of {', '.join(predicate.cases)}", start)
    reader.expect(",")
    return number_attribute(predicate.cases.index(case), predicate.element)


def _read_modifier(modifier: Modifier, reader: Reader) -> Attribute | None:
    if isinstance(modifier, Choice):
        for index, case in enumerate(modifier.cases):
            if reader.accept(case):
                return number_attribute(index, modifier.element)
        return None
    if not reader.accept(modifier.keyword):
        return None
    if isinstance(modifier, Marker):
        return UNIT
    flags = reader.with_stock_parser(modifier.attribute_class.parse_parameter)
    return modifier.attribute_class(flags)


def _read_types(form: Form, reader: Reader) -> tuple[list[Attribute], Attribute]:
    """Of the operands, and of the result."""
    first = reader.type()
    match form:
        case Form.CAST:
            reader.expect("to")
            return [first], reader.type()
        case Form.UNARY:
            return [first], first
        case Form.BINARY:
            return [first, first], first
        case Form.COMPARISON:
            return [first, first], truth_type(first)
        case Form.SELECT:
            condition, chosen = (first, reader.type()) if reader.accept(",") else (i1, first)
            return [condition, chosen, chosen], chosen


def write(op: Operation, writer: Writer) -> None:
    signature, operands = SIGNATURES[type(op)], operands_of(op)
    words = [op.name]
    if (predicate := signature.predicate) is not None:
        words.append(_modifier_text(predicate, op.properties[predicate.name]) + ",")
    words.append(writer.names(operands))
    for modifier in signature.modifiers:
        if modifier.name in op.properties:
            words.append(_modifier_text(modifier, op.properties[modifier.name]))
    types = writer.types([operands[-1]])
    if signature.form is Form.CAST:
        types = f"{types} to {writer.types(op.results)}"
    elif signature.form is Form.SELECT and operands[0].type != i1:
        types = f"{writer.types([operands[0]])}, {types}"
    writer.write(f"{' '.join(filter(None, words))}{writer.dictionary(op.attributes)} : {types}")


def _modifier_text(modifier: Modifier, attribute: Any) -> str:
    """Empty for a default."""
    if isinstance(modifier, Marker):
        return modifier.keyword
    if isinstance(modifier, Choice):
        return modifier.cases[attribute.value.data]
    if not attribute.data and modifier.is_always_stored:
        return ""
    flags = str(attribute).removeprefix(f"#{attribute.name}")
    return modifier.keyword + flags.replace(",", modifier.separator)
