"""Reads attributes, locations and the definitions of aliases."""

from __future__ import annotations

import re

from xdsl.context import Context
from xdsl.dialects.builtin import (
    ArrayAttr,
    BytesAttr,
    DenseArrayBase,
    DictionaryAttr,
    StringAttr,
    SymbolRefAttr,
)
from xdsl.ir import Attribute

from tosa_lite.ir.assembly import UNIT
from tosa_lite.ir.fields import number_attribute
from tosa_lite.ir.locations import ALIAS_OR_STRING, Source
from tosa_lite.ir.strings import quote
from tosa_lite.ir.types import element_of, element_type, view_of
from tosa_lite.ir.verbatim import VerbatimAttr
from tosa_lite.ir.xdsl_internals import new_attribute, new_data
from tosa_lite.numerics.elements import BOOL, BY_NAME, F64, I64, INDEX
from tosa_lite.numerics.encoding import unpack
from tosa_lite.syntax import dense as literals
from tosa_lite.syntax.constant_reader import ConstantReader
from tosa_lite.syntax.scanner import IDENTIFIER, SPACE

_number = re.compile(
    r"(-?(?:0x[0-9a-fA-F]++|[0-9]++(\.[0-9]*+)?([eE][-+]?[0-9]++)?))" + SPACE
).match
_element_after_colon = re.compile(f":{SPACE}({IDENTIFIER}){SPACE}").match
_array = re.compile(r"array\s*+<\s*+(\w++)\s*+(?::([^<>]*+))?>" + SPACE).match
_alias_name = re.compile(r"#[\w$-]++(?![.<])").match
_alias_location = re.compile(r"loc\((#[\w$-]++)\)" + SPACE).match
_LOCATION_START = r'\s*(?:"|#|unknown\b|fused\b|callsite\b)'
_KEYWORD = re.compile(r"[a-z_]*").match
_ARRAY_BITS = (1, 8, 16, 32, 64)  # the widths that array<...> takes
_STRING_OR_COMMENT = r'("(?:[^"\\]|\\.)*")|\s*//.*'
_TRUTH = {"true": number_attribute(True, BOOL), "false": number_attribute(False, BOOL)}


class AttributeReader(ConstantReader):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self._location_uses: dict[str, int] = {}

    def attribute(self) -> Attribute:
        word = _KEYWORD(self.text, self.pos)[0]  # type: ignore[index]
        if word == "dense":
            return self.dense_elements()
        if word == "array":
            return self._array()
        if word == "dense_resource":
            return self.resource_elements()
        if word in _TRUTH and self.accept(word):
            return _TRUTH[word]
        if word == "unit" and self.accept(word):
            return UNIT
        if word == "loc":
            written = self.source.expand_location(self.location() or "")
            return new_data(VerbatimAttr, f"loc({written})")
        if word == "sparse":
            return self.sparse_elements()
        if word == "distinct":
            return self.verbatim(word)
        if word in ("affine_map", "affine_set", "strided", "opaque"):
            return self.with_stock_parser(lambda parser: parser.parse_attribute())
        return self.type() if word else self._punctuated()

    def _punctuated(self) -> Attribute:
        if number := _number(self.text, self.pos):
            return self._number(number)
        first = self.text[self.pos : self.pos + 1]
        if first == '"':
            text = self.string()
            if self.accept(":"):
                return new_data(VerbatimAttr, f"{quote(text)} : {self._type_text()}")
            return new_data(StringAttr, text)
        if first == "#":
            return self._dialect_attribute()
        if first == "@":
            names = [StringAttr(self.symbol())]
            while self.accept("::"):
                names.append(StringAttr(self.symbol()))
            nested = new_data(ArrayAttr, tuple(names[1:]))
            return new_attribute(SymbolRefAttr, root_reference=names[0], nested_references=nested)
        if first in ("!", "("):
            return self.type()
        self.descend()
        if self.accept("["):
            found: Attribute = new_data(ArrayAttr, tuple(self.list_until("]", self.attribute)))
        elif self.peek("{"):
            found = DictionaryAttr(self.dictionary())
        else:
            self.fail("expected an attribute value")
        self.depth -= 1
        return found

    def _dialect_attribute(self) -> Attribute:
        """It may be followed by a type, which only an attribute that we do not know can need."""
        is_alias = _alias_name(self.text, self.pos) is not None
        found = self.dialect_symbol()
        if is_alias or not self.accept(":"):
            return found
        type_text = self._type_text()
        if isinstance(found, VerbatimAttr):
            return new_data(VerbatimAttr, f"{found.data} : {type_text}")
        return found

    def _type_text(self) -> str:
        return str(view_of(self.type()))

    def _number(self, match: re.Match[str]) -> Attribute:
        start, self.pos = self.pos, match.end()
        is_decimal = bool(match[2] or match[3])  # it has a point or an exponent
        element = F64 if is_decimal else I64
        if (typed := _element_after_colon(self.text, self.pos)) and typed[1] in BY_NAME:
            self.pos, element = typed.end(), BY_NAME[typed[1]]
        elif self.accept(":"):
            element = element_of(self.type())
        if element.kind == "opaque" or element.quantization:
            if not re.fullmatch("[su]?i[0-9]+", element.name):  # xDSL cannot print f80 and its kin
                return new_data(VerbatimAttr, f"{match[1]} : {element}")
            self.pos = start
            return self.with_stock_parser(lambda parser: parser.parse_attribute())
        try:
            if element.is_float and is_decimal:
                return number_attribute(float(match[1]), element)
            (value,) = unpack(literals.scalar_bytes(match[1], element), element)
            return number_attribute(value, element)
        except ValueError as error:
            self.fail(str(error), start)

    def _array(self) -> Attribute:
        match = _array(self.text, self.pos)
        element = BY_NAME.get(match[1]) if match else None
        if not (match and element) or element is INDEX or element.bits not in _ARRAY_BITS:
            self.fail("expected array<type: value, ...>")
        try:
            raw = b"" if match[2] is None else literals.bytes_from_list(match[2], element)
        except ValueError as error:
            self.fail(str(error))
        self.pos = match.end()
        data = new_data(BytesAttr, raw)
        return new_attribute(DenseArrayBase, elt_type=element_type(element), data=data)

    def location(self) -> str | None:
        """The inside of a `loc(...)`, if one comes next. Its aliases may be defined later."""
        start = self.pos
        if match := _alias_location(self.text, start):
            self.pos = match.end()
            self._location_uses.setdefault(match[1], start)
            return match[1]
        if not self.accept("loc"):
            return None
        written = self.balanced()[1:-1] if self.peek("(") else ""
        if not re.match(_LOCATION_START, written):
            self.fail("expected a location in loc(...)", start)
        for alias in ALIAS_OR_STRING.findall(written) if "#" in written else ():
            if alias and alias not in self.aliases:
                self._location_uses.setdefault(alias, start)
        return self.expanded(written)

    def alias_definition(self, name: str) -> None:
        if name in self.aliases or name in self.source.location_aliases:
            self.fail(f"redefinition of the alias '{name}'")
        self.expect("=")
        start = self.pos
        if (written := self.location()) is not None:
            self.source.location_aliases[name] = self.source.expand_location(written)
            return
        self.aliases[name] = self.attribute()
        text = re.sub(_STRING_OR_COMMENT, r"\1", self.source.original(start, self.pos))
        try:
            self.alias_texts.define(name, text.strip())
        except ValueError as error:
            self.fail(str(error), start)

    def dialect_symbol(self) -> Attribute:
        match = _alias_name(self.text, self.pos)
        if match is None or match[0] not in self.source.location_aliases:
            return super().dialect_symbol()
        self.move_to(match.end())
        return new_data(VerbatimAttr, f"loc({self.source.location_aliases[match[0]]})")

    def check_references(self) -> None:
        """For the end of the file, when everything has been defined."""
        for alias, at in self._location_uses.items():
            if alias not in self.source.location_aliases:
                self.fail(f"undefined location alias '{alias}'", at)
        self.check_resources()
