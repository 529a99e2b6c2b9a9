"""Reads attributes, locations and the resources at the end of a file."""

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
from tosa_lite.ir.constants import Constant, HexText, Resource
from tosa_lite.ir.dense_attributes import dense, spelled
from tosa_lite.ir.fields import number_attribute
from tosa_lite.ir.locations import ALIAS_OR_STRING, Source
from tosa_lite.ir.strings import quote
from tosa_lite.ir.types import Tensor, element_of, element_type, view_of
from tosa_lite.ir.verbatim import VerbatimAttr
from tosa_lite.ir.xdsl_internals import new_attribute, new_data
from tosa_lite.numerics.elements import BOOL, BY_NAME, F64, I64, INDEX
from tosa_lite.numerics.encoding import unpack
from tosa_lite.syntax import dense as literals
from tosa_lite.syntax.scanner import IDENTIFIER, SPACE, STRING
from tosa_lite.syntax.short_lists import ShortListReader
from tosa_lite.syntax.sparse import constant_from_sparse
from tosa_lite.syntax.type_reader import TypeReader

_number = re.compile(
    r"(-?(?:0x[0-9a-fA-F]++|[0-9]++(\.[0-9]*+)?([eE][-+]?[0-9]++)?))" + SPACE
).match
_element_after_colon = re.compile(f":{SPACE}({IDENTIFIER}){SPACE}").match
_array = re.compile(r"array\s*+<\s*+(\w++)\s*+(?::([^<>]*+))?>" + SPACE).match
_dense = re.compile(r"dense\s*+<" + SPACE).match
_colon_after_bracket = re.compile(f">{SPACE}:{SPACE}").match
_hex_string = re.compile(r'"0x([0-9a-fA-F]*+)"' + SPACE).match
_alias_location = re.compile(r"loc\((#[\w$-]++)\)" + SPACE).match
_LOCATION_START = r'\s*(?:"|#|unknown\b|fused\b|callsite\b)'
_KEYWORD = re.compile(r"[a-z_]*").match
_TRUTH = {"true": number_attribute(True, BOOL), "false": number_attribute(False, BOOL)}
_ALIGNMENT_BYTES = 4


class AttributeReader(TypeReader):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self._resources: dict[str, Resource] = {}
        self._resource_uses: list[tuple[Constant, int]] = []
        self._list_readers: dict[str, ShortListReader | None] = {}
        self._location_uses: dict[str, int] = {}

    def attribute(self) -> Attribute:
        word = _KEYWORD(self.text, self.pos)[0]  # type: ignore[index]
        if word == "dense":
            return self._dense()
        if word == "array":
            return self._array()
        if word == "dense_resource":
            return self._resource()
        if word in _TRUTH and self.accept(word):
            return _TRUTH[word]
        if word == "unit" and self.accept(word):
            return UNIT
        if word == "loc":
            return new_data(
                VerbatimAttr, f"loc({self.source.expand_location(self.location() or '')})"
            )
        if word == "sparse":
            return self._sparse()
        if word == "distinct":
            return self._verbatim(word)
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
        found = self.dialect_symbol()
        if not self.accept(":"):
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
        if not (match and element) or element is INDEX or element.bits not in (1, 8, 16, 32, 64):
            self.fail("expected array<type: value, ...>")
        try:
            raw = b"" if match[2] is None else literals.bytes_from_list(match[2], element)
        except ValueError as error:
            self.fail(str(error))
        self.pos = match.end()
        data = new_data(BytesAttr, raw)
        return new_attribute(DenseArrayBase, elt_type=element_type(element), data=data)

    def _verbatim(self, word: str) -> Attribute:
        """`word<...>`, or `word[...]<...>`, and a type if one follows."""
        self.expect(word)
        text = word + (self.balanced() if self.peek("[") else "")
        if not self.peek("<"):
            self.fail("expected '<'")
        text += self.expanded(self.balanced())
        return new_data(VerbatimAttr, f"{text} : {self.type()}" if self.accept(":") else text)

    def _sparse(self) -> Attribute:
        """It is printed as it was written."""
        start = self.pos
        self.expect("sparse")
        if not self.peek("<"):
            self.fail("expected '<'")
        body = self.balanced()
        self.expect(":")
        tensor = view_of(self.type())
        constant = None
        if tensor.element.kind != "opaque":
            self._check_static(tensor, start)
            try:
                constant = constant_from_sparse(body[1:-1], tensor)
            except ValueError as error:
                self.fail(str(error), start)
        return spelled(f"sparse{body} : {tensor}", constant)

    def _hex_string(self) -> HexText | None:
        match = _hex_string(self.text, self.pos)
        if match is None or len(match[1]) % 2:
            return None
        self.pos = match.end()
        return self.source.blobs.get(match.start(1)) or match[1].encode()

    def _dense(self) -> Attribute:
        start, opening = self.pos, _dense(self.text, self.pos)
        if opening is None:
            self.fail("expected '<' after 'dense'")
        if self.text.startswith("tensor<", opening.end()):  # block-scaled data has its type inside
            return self._verbatim("dense")
        body_start = self.pos = opening.end()
        digits = self._hex_string() if self.text.startswith('"', body_start) else None
        body_end = self.pos if digits is not None else self._end_of_elements(body_start)
        closing = _colon_after_bracket(self.text, body_end) if body_end >= 0 else None
        if closing is None:
            self.fail("expected '> :' and a type to end this dense attribute", start)
        self.pos = closing.end()
        tensor = view_of(self.type())
        if tensor.element.kind == "opaque" or not tensor.is_tensor:
            self.pos = start
            return self._verbatim("dense")
        self._check_static(tensor, start)
        try:
            if digits is not None:
                return dense(literals.constant_from_hex(digits, tensor))
            if self.text.startswith('"', body_start):
                raise ValueError("expected 0x and an even number of hex digits in the string")
            return dense(literals.constant_from_list(self.text[body_start:body_end], tensor))
        except ValueError as error:
            self.fail(str(error), body_start)

    def listed_elements(self, body: str, type_text: str) -> Attribute | None:
        """`dense<body> : type_text`, or None if that is not plainly right."""
        reader = self._list_readers.get(type_text)
        if reader is not None and (attribute := reader.read(body)) is not None:
            return attribute
        tensor_type = self.known_type(type_text)
        if tensor_type is None:
            return None
        if type_text not in self._list_readers:  # for the next constant of this type
            self._list_readers[type_text] = ShortListReader.for_type(tensor_type)
        tensor = view_of(tensor_type)
        has_string_or_comment = '"' in body or "/" in body
        if has_string_or_comment or tensor.element.kind == "opaque" or not tensor.is_static:
            return None
        try:
            return dense(literals.constant_from_list(body, tensor), tensor_type)
        except ValueError:
            return None

    def _end_of_elements(self, start: int) -> int:
        """The closing `>`, or -1. Strings and comments, which may hold one, are rare."""
        text, end = self.text, self.text.find(">", start)
        if end < 0 or max(text.find('"', start, end), text.find("/", start, end)) < 0:
            return end
        match = re.compile(rf'(?:[^>/"]++|//[^\n]*+|{STRING})*+(?=>)').match(text, start)
        return match.end() if match else -1

    def _check_static(self, tensor: Tensor, at: int) -> None:
        if not (tensor.is_static and tensor.is_tensor):
            self.fail(f"a constant must be a tensor of static shape, not {tensor}", at)

    def _resource(self) -> Attribute:
        start = self.pos
        self.expect("dense_resource")
        self.expect("<")
        resource = self._resource_named(self.key())
        self.expect(">")
        self.expect(":")
        tensor = view_of(self.type())
        self._check_static(tensor, start)
        constant = Constant(tensor, resource=resource)
        self._resource_uses.append((constant, start))
        return dense(constant)

    def _resource_named(self, key: str) -> Resource:
        if key not in self._resources:
            self._resources[key] = Resource(key)
        return self._resources[key]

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
        text = re.sub(r'("(?:[^"\\]|\\.)*")|\s*//.*', r"\1", self.source.original(start, self.pos))
        try:
            self.alias_texts.define(name, text.strip())
        except ValueError as error:
            self.fail(str(error), start)

    def dialect_symbol(self) -> Attribute:
        match = re.compile(r"#[\w$-]++(?![.<])").match(self.text, self.pos)
        if match is None or match[0] not in self.source.location_aliases:
            return super().dialect_symbol()
        self.move_to(match.end())
        return new_data(VerbatimAttr, f"loc({self.source.location_aliases[match[0]]})")

    def file_metadata(self) -> None:
        """After `{-#`. Only the builtin dialect's resources mean anything to a TOSA program."""
        self.list_until("#-}", self._metadata_section)

    def _metadata_section(self) -> None:
        def group(is_resources: bool) -> None:
            wanted = self.key() == "builtin" and is_resources
            self.expect(":")
            if wanted:
                self.expect("{")
                self.list_until("}", self._resource_definition)
            elif self.peek("{"):
                self.balanced()
            else:
                self.fail("expected '{'")

        start, name = self.pos, self.key()
        if name not in ("dialect_resources", "external_resources"):
            self.fail(f"unknown key '{name}' in the file's metadata", start)
        self.expect(":")
        self.expect("{")
        self.list_until("}", lambda: group(name == "dialect_resources"))

    def _resource_definition(self) -> None:
        start, resource = self.pos, self._resource_named(self.key())
        if resource.digits is not None:
            self.fail(f"redefinition of the resource '{resource.key}'", start)
        self.expect(":")
        start, resource.digits = self.pos, self._hex_string()
        if resource.digits is None or len(resource.digits) < 2 * _ALIGNMENT_BYTES:
            self.fail("expected a hex string: four bytes of alignment, then the data", start)

    def check_references(self) -> None:
        """For the end of the file, when everything has been defined."""
        for alias, at in self._location_uses.items():
            if alias not in self.source.location_aliases:
                self.fail(f"undefined location alias '{alias}'", at)
        for constant, at in self._resource_uses:
            resource, tensor = constant.resource, constant.type
            if resource is None or resource.payload is None or tensor.element.kind == "opaque":
                continue
            if (size := len(resource.payload) // 2) != tensor.byte_size:
                message = (
                    f"{tensor} takes {tensor.byte_size} bytes, but '{resource.key}' has {size}"
                )
                self.fail(message, at)
