"""Attributes and types of dialects that we do not know, carried through as their text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xdsl.ir import BuiltinAttribute, Data, TypeAttribute

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer


class VerbatimAttr(Data[str], BuiltinAttribute):
    name = "tosa_lite.verbatim"

    def __str__(self) -> str:
        return self.data

    def print_builtin(self, printer: Printer) -> None:
        printer.print_string(self.data)

    def print_parameter(self, printer: Printer) -> None:
        self.print_builtin(printer)

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        parser.raise_error("verbatim text has no syntax of its own")


class VerbatimType(VerbatimAttr, TypeAttribute):
    name = "tosa_lite.verbatim_type"
