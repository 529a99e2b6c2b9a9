"""Where an op came from. Lines and columns are worked out only when something asks."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import TYPE_CHECKING, Any, NamedTuple

from xdsl.dialects.builtin import FileLineColLoc, NameLoc
from xdsl.ir import BuiltinAttribute, Data

from tosa_lite.ir.strings import quote
from tosa_lite.ir.xdsl_internals import new_data

if TYPE_CHECKING:
    from xdsl.parser import AttrParser
    from xdsl.printer import Printer

ALIAS_OR_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"|([#!][\w$-]++)(?![.<])')
CUT_BLOB = '"0x"'  # all that is left of a long hex string: text with it says nothing of its value
_MAX_EXPANDED_LOCATION = 1 << 16


class Source:
    """One input text. Long hex strings are cut out of `text`, and kept in `blobs` by offset."""

    def __init__(self, name: str, text: str = "", first_line: int = 1) -> None:
        self.name = name
        self.text = text
        self.first_line = first_line
        self.blobs: dict[int, memoryview] = {}
        self.location_aliases: dict[str, str] = {}
        self.spelling: str | None = None  # TOSA's spelling, where the text shows one
        self._line_starts: list[int] = []

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def line_and_column(self, offset: int) -> tuple[int, int]:
        if not self._line_starts:
            self._line_starts = [0, *(match.end() for match in re.finditer("\n", self.text))]
        line = bisect_right(self._line_starts, offset) - 1
        start = self._line_starts[line]
        cut = sum(len(self.blobs[at]) for at in self._blobs_between(start, offset))
        return self.first_line + line, offset - start + cut + 1

    def _blobs_between(self, start: int, end: int) -> list[int]:
        if not self.blobs:
            return []
        empty_strings = re.compile('(?<="0x)"').finditer(self.text, start, end)
        return [match.start() for match in empty_strings if match.start() in self.blobs]

    def original(self, start: int, end: int) -> str:
        """A span as the file has it."""
        pieces = []
        for at in self._blobs_between(start, end):
            pieces += [self.text[start:at], str(self.blobs[at], "ascii")]
            start = at
        return "".join([*pieces, self.text[start:end]])

    def expand_location(self, written: str) -> str:
        """Replaces aliases by what they stand for. One that explodes becomes `unknown`."""
        expanded = ALIAS_OR_STRING.sub(lambda m: self.location_aliases.get(m[0], m[0]), written)
        return expanded if len(expanded) <= _MAX_EXPANDED_LOCATION else "unknown"


class Origin(NamedTuple):
    """An offset in a text, with the inside of the `loc(...)` written there, or a graph's node."""

    source: Source
    offset: int = -1
    written: str | None = None
    node: str | None = None

    def __str__(self) -> str:
        if self.offset >= 0:
            line, column = self.source.line_and_column(self.offset)
            return f"{self.source.name}:{line}:{column}"
        return self.source.name if self.node is None else f"{self.source.name}:{self.node}"


class Location(Data[Origin], BuiltinAttribute):
    name = "tosa_lite.location"

    def __str__(self) -> str:
        source, offset, written, node = self.data
        if written is not None:
            return f"loc({source.expand_location(written)})"
        if offset < 0:
            return "loc(unknown)" if node is None else f"loc({quote(node)})"
        line, column = source.line_and_column(offset)
        return f"loc({quote(source.name)}:{line}:{column})"

    def print_builtin(self, printer: Printer) -> None:
        printer.print_string(str(self))

    def print_parameter(self, printer: Printer) -> None:
        self.print_builtin(printer)

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Origin:
        parser.raise_error("a location is written loc(...)")


def location_at(origin: Origin) -> Any:
    """Typed `Any`, since xDSL's annotations list only its own five kinds of location."""
    return new_data(Location, origin)


def text_location(source: Source, offset: int, written: str | None) -> Any:
    """`location_at` for the reader, in half the time that calling `Origin` takes."""
    location = object.__new__(Location)
    object.__setattr__(location, "data", tuple.__new__(Origin, (source, offset, written, None)))
    return location


def origin_of(location: object) -> Origin | None:
    if isinstance(location, Location):
        return location.data
    if isinstance(location, FileLineColLoc):
        place = f"{location.filename.data}:{location.line.data}:{location.column.data}"
        return Origin(Source(place))
    if isinstance(location, NameLoc):
        return Origin(Source(location.desc.data))
    return None
