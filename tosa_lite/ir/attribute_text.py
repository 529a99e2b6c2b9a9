"""An attribute's text by xDSL's printer, for messages and for attributes that only it knows."""

from __future__ import annotations

from io import StringIO

from xdsl.ir import Attribute
from xdsl.printer import Printer

from tosa_lite.ir.strings import quote


class _Printer(Printer):
    def print_string_literal(self, string: str) -> None:
        self.print_string(quote(string))  # MLIR's strings are bytes, which need not be UTF-8


def text_of(attribute: Attribute) -> str:
    stream = StringIO()
    _Printer(stream).print_attribute(attribute)
    return stream.getvalue()
