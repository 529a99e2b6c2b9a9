"""Lends our reader and writer to xDSL's, for the custom syntax of other dialects' ops.

Their regions, values, types and attributes still go through ours, so they get the same names and
none of the faults of xDSL's own. This needs three private members of its parser and lexer.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import prod
from typing import TYPE_CHECKING, Any, TypeVar

from xdsl.ir import Attribute, Block, Region, SSAValue
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.utils.exceptions import ParseError as StockParseError
from xdsl.utils.lexer import Input
from xdsl.utils.mlir_lexer import MLIRLexer

from tosa_lite.ir.diagnostics import Error
from tosa_lite.ir.limits import MAX_FOREIGN_ELEMENTS, MAX_NESTING
from tosa_lite.ir.verbatim import VerbatimAttr

if TYPE_CHECKING:
    from tosa_lite.syntax.reader import Reader
    from tosa_lite.syntax.writer import Writer

T = TypeVar("T")

_SIZE_IN_TYPE = re.compile(r"(?<=[<x[])[0-9]{1,19}(?=]?x)")  # 2 and 4 in vector<2x[4]xf32>
_OUR_ATTRIBUTES = ("dense", "sparse", "#", "!", "array", "tensor")


class _Values(Mapping[str, tuple[SSAValue, ...]]):
    """The reader's values, as xDSL's parser looks them up."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def __getitem__(self, name: str) -> tuple[SSAValue, ...]:
        values = self._reader.values
        group = [values[f"%{name}"]]
        while (member := values.get(f"%{name}#{len(group)}")) is not None:
            group.append(member)
        return tuple(group)

    def __iter__(self) -> Iterator[str]:
        return (name[1:] for name in self._reader.values)

    def __len__(self) -> int:
        return len(self._reader.values)


class _Lexer(MLIRLexer):
    # xDSL's own pattern, but possessive: that one takes exponential time on an unclosed string.
    _unescaped_characters_regex = re.compile(r'"(?:[^"\\\n\v\f]++|\\(?:["nt\\]|[0-9A-Fa-f]{2}))*+"')


class NestedParser(Parser):
    def __init__(self, reader: Reader) -> None:
        super().__init__(reader.context, "", reader.source.name)
        self._parser_state.lexer = _Lexer(Input(reader.text, reader.source.name))
        self.ssa_values = _Values(reader)  # type: ignore[assignment]
        self.attribute_aliases = reader.aliases
        self._reader = reader
        self._started_at = -1

    def take_over(self, read: Callable[[Parser], T]) -> T:
        reader = self._reader
        start = self._started_at = reader.pos
        try:
            self._resume_from(start)
            found = read(self)
        except Error:
            raise
        except StockParseError as error:
            reader.fail(error.msg, min(error.span.start, len(reader.text)))
        except RecursionError:
            reader.fail(f"nesting is deeper than the limit of {MAX_NESTING}", start)
        except Exception as error:  # other dialects' parsers assert, convert and index freely
            reason = str(error).partition("\n")[0]
            reader.fail(f"cannot read this: {reason}", start)
        reader.pos = min(self.pos, len(reader.text))
        return found

    def _hand_back(self, read: Callable[[], T]) -> T:
        self._reader.pos = self.pos
        found = read()
        self._resume_from(self._reader.pos)
        return found

    def _is_ours(self, starts: tuple[str, ...]) -> bool:
        """False for the very text that the reader could not read itself."""
        if self.pos == self._started_at and self._reader.text[self.pos] in "#!":
            return False
        return self._reader.text.startswith(starts, self.pos)

    def resolve_operand(self, operand: UnresolvedOperand, type: Attribute) -> Any:
        name = f"%{operand.operand_name}" + (f"#{operand.index}" if operand.index else "")
        return self._reader.resolve((name, operand.span.start), type)

    def parse_comma_separated_list(
        self, delimiter: Parser.Delimiter, parse: Callable[[], T], context_msg: str = ""
    ) -> list[T]:
        """MLIR lets one result type go without parentheses, as in `scf.if %c -> f32`."""
        reads_types = parse in (self.parse_type, self.parse_attribute)
        if reads_types and delimiter is self.Delimiter.PAREN and not self._is_ours(("(",)):
            return [parse()]
        return super().parse_comma_separated_list(delimiter, parse, context_msg)

    def parse_optional_type(self) -> Any:
        if self._is_ours(("!", "tensor<")):
            return self._hand_back(self._reader.type)
        return super().parse_optional_type()

    def parse_optional_attribute(self) -> Attribute | None:
        start = self.pos
        if self._is_ours(_OUR_ATTRIBUTES):
            found = self._hand_back(self._reader.attribute)
            if not (type(found) is VerbatimAttr and found.data.startswith("dense")):
                return found
            _, _, type_text = found.data.rpartition(" : ")
            sizes = _SIZE_IN_TYPE.findall(type_text)
            if prod(map(int, sizes)) > MAX_FOREIGN_ELEMENTS:
                self._reader.fail("a constant of this type is limited to 2^24 elements", start)
            self._resume_from(start)  # a vector or a complex tensor, which xDSL knows
        stock = super().parse_optional_attribute()
        if self._reader.text.startswith("affine_", start):  # each operator is one more level
            expressions = self._reader.text[start : self.pos].split(",")
            if any(len(re.findall("[-+*]|mod|div", each)) > MAX_NESTING for each in expressions):
                self._reader.fail(f"nesting is deeper than the limit of {MAX_NESTING}", start)
        return stock

    def parse_optional_location(self) -> Any:
        if self._reader.text.startswith("loc(", self.pos) and self._in_argument_list():
            self._hand_back(self._reader.location)
        return None

    def _in_argument_list(self) -> bool:
        """An op's own location is the reader's to keep; an argument's is followed by `,` or `)`."""
        reader = self._reader
        reader.pos = self.pos
        reader.location()
        return reader.peek(",") or reader.peek(")")

    def parse_optional_successor(self) -> Block | None:
        return self._hand_back(self._reader.successor) if self._is_ours(("^",)) else None

    def parse_optional_region(
        self, arguments: Sequence[Parser.Argument] | None = None
    ) -> Region | None:
        if not self._is_ours(("{",)):
            return None
        named = [((a.name.text, a.name.start), a.type) for a in arguments or ()]
        return self._hand_back(lambda: self._reader.region(None if arguments is None else named))


class NestedPrinter(Printer):
    def __init__(self, writer: Writer) -> None:
        super().__init__(writer)  # type: ignore[arg-type]
        self._writer = writer

    def print_ssa_value(self, value: SSAValue) -> str:
        name = self._writer.name(value)
        self.print_string(name)
        return name[1:]

    def print_block_name(self, block: Block) -> str:
        label = self._writer.label(block)
        self.print_string(label)
        return label[1:]

    def print_attribute(self, attribute: Attribute) -> None:
        self.print_string(self._writer.attribute(attribute))

    def print_region(
        self,
        region: Region,
        print_entry_block_args: bool = True,
        print_empty_block: bool = True,
        print_block_terminators: bool = True,
    ) -> None:
        self._writer.region(
            region, with_arguments=print_entry_block_args, with_terminators=print_block_terminators
        )
