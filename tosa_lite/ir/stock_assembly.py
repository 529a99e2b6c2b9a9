"""Lets xDSL's stock `Parser` and `Printer` read and write our ops."""

from __future__ import annotations

from collections.abc import Sequence
from io import StringIO
from typing import NoReturn

from xdsl.ir import Attribute, Region, SSAValue
from xdsl.parser import Parser
from xdsl.printer import Printer

from tosa_lite.ir.assembly import OpReader, OpWriter, ValueName
from tosa_lite.ir.dense_attributes import stock_text_of
from tosa_lite.numerics.elements import Element


class StockReader(OpReader):
    def __init__(self, parser: Parser) -> None:
        self._parser = parser

    def position(self) -> int:
        return self._parser.pos

    def fail(self, message: str, at: int | None = None) -> NoReturn:
        self._parser.raise_error(message, at)

    def peek(self, token: str) -> bool:
        return self._parser.lexer.input.content.startswith(token, self._parser.pos)

    def accept(self, token: str) -> bool:
        return self._parser.parse_optional_characters(token) is not None

    def identifier(self) -> str | None:
        return self._parser.parse_optional_identifier()

    def key(self) -> str:
        return self._parser.parse_identifier_or_str_literal()

    def symbol(self) -> str:
        return self._parser.parse_symbol_name().data

    def integer(self, element: Element) -> int:
        start = self.position()
        value = self._parser.parse_integer(allow_boolean=False)
        if not element.lowest <= value <= element.highest:
            self.fail(f"integer is out of range for {element}", start)
        return value

    def type(self) -> Attribute:
        return self._parser.parse_type()

    def attribute(self) -> Attribute:
        return self._parser.parse_attribute()

    def value_name(self) -> ValueName:
        return self._parser.parse_unresolved_operand()

    def resolve(self, name: ValueName, value_type: Attribute) -> SSAValue:
        return self._parser.resolve_operand(name, value_type)

    def region(self, arguments: Sequence[tuple[ValueName, Attribute]] | None = None) -> Region:
        if arguments is None:
            return self._parser.parse_region()
        return self._parser.parse_region([Parser.Argument(n.span, t) for n, t in arguments])


class StockWriter(OpWriter):
    def __init__(self, printer: Printer) -> None:
        self._printer = printer

    def write(self, text: str) -> None:
        self._printer.print_string(text)

    def name(self, value: SSAValue) -> str:
        # The printer names a value only by printing it.
        stream, self._printer.stream = self._printer.stream, StringIO()
        try:
            return "%" + self._printer.print_ssa_value(value)
        finally:
            self._printer.stream = stream

    def attribute(self, attribute: Attribute) -> str:
        return stock_text_of(attribute)

    def region(self, region: Region, *, with_arguments: bool = True) -> None:
        self._printer.print_region(region, print_entry_block_args=with_arguments)
