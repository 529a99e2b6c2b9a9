"""Reads types. Equal text gives the same object, so most types cost one dictionary look-up."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Callable
from math import prod
from typing import TYPE_CHECKING, TypeVar

from xdsl.context import Context
from xdsl.dialects.builtin import NoneType
from xdsl.ir import Attribute, TypeAttribute

from tosa_lite.ir.limits import MAX_ELEMENTS, MAX_RANK, MAX_SHAPE_LENGTH
from tosa_lite.ir.locations import CUT_BLOB, Source
from tosa_lite.ir.quantized import UniformQuantizedType, parse_quantization
from tosa_lite.ir.types import (
    DYNAMIC,
    Shape,
    Tensor,
    element_of,
    element_type,
    function_type,
    new_type,
    remember_text,
)
from tosa_lite.ir.verbatim import VerbatimAttr, VerbatimType
from tosa_lite.ir.xdsl_internals import new_data
from tosa_lite.numerics.elements import BY_NAME, I64, SHAPE
from tosa_lite.syntax.aliases import AliasTexts
from tosa_lite.syntax.scanner import SPACE, SUFFIX, Scanner

if TYPE_CHECKING:
    from xdsl.parser import Parser

T = TypeVar("T")

# Guesses at where a type ends. A guess is only ever a key to the types that have been read.
USUAL_TYPE = r"[a-z!.]++<[^>]*+>>?"  # a tensor, of quantized elements too, or a shape
_NESTED_TYPE = r"[a-z!.\w]++<[^<>]*+(?:<[^<>]*+>[^<>]*+)*+>"

_bracketed_type = re.compile(f"({_NESTED_TYPE}){SPACE}").match
_SIZE = "[1-9][0-9]{0,17}+"
_simple_tensor = re.compile(rf"tensor<(?:({_SIZE}(?:x{_SIZE})*+)x)?(\w+)>").fullmatch  # as printed
_dimension = re.compile(rf"([0-9]{{1,19}}|\?|\*){SPACE}x{SPACE}").match
_signature = re.compile(rf"\(([^)]*+)\) *+-> *+({USUAL_TYPE})?{SPACE}").match
_dialect_name = re.compile(f"[!#]{SUFFIX}").match
_BUILTIN_TYPE_NAMES = r"[su]?i[0-9]+|f80|f128|tf32|memref|vector|complex|tuple"


class TypeReader(Scanner):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source)
        self.context = context
        self.aliases: dict[str, Attribute] = {}
        self.alias_texts = AliasTexts(source.text)
        self._types: dict[str, Attribute] = {}

    @abstractmethod
    def with_stock_parser(self, read: Callable[[Parser], T]) -> T:
        """Lets xDSL read what comes next."""

    def type(self) -> Attribute:
        match = _bracketed_type(self.text, self.pos)
        if match is None:
            return self._new_type()
        found = self.known_type(match[1])
        if found is None:
            found = self._new_type()
            if self.pos == match.end() and CUT_BLOB not in match[1]:
                self._types[match[1]] = found
        else:
            self.pos = match.end()
        return found

    def known_type(self, text: str) -> Attribute | None:
        """A type that has been read before, or that is too plain to need the grammar."""
        found = self._types.get(text)
        if found is None and (simple := _simple_tensor(text)):
            sizes, element = simple[1], BY_NAME.get(simple[2])
            if element is not None:
                shape = tuple(map(int, sizes.split("x"))) if sizes else ()
                found = self._types[text] = new_type(Tensor(self._checked(shape), element))
                remember_text(found, text)
        return found

    def signature(self) -> tuple[list[Attribute], list[Attribute]]:
        match = _signature(self.text, self.pos)
        if match is not None:
            listed, result = match.groups()
            try:
                inputs = list(map(self._types.__getitem__, listed.split(", "))) if listed else []
            except KeyError:
                return super().signature()
            if result and (found := self.known_type(result)) is not None:
                self.pos = match.end()
                return inputs, [found]
            self.pos = match.start(2) if result else match.end()
            return inputs, self.result_types()
        return super().signature()

    def _new_type(self) -> Attribute:
        self.descend()
        start = self.pos
        if self.peek("("):
            found: Attribute = function_type(*self.signature())
        elif self.peek("!"):
            found = self.dialect_symbol()
        elif (name := self.identifier()) in BY_NAME:
            found = element_type(BY_NAME[name])
        elif name == "tensor":
            found = self._tensor()
        elif name == "none":
            found = NoneType()
        elif name == "mxi8":  # block-scaled data's element, which xDSL lacks
            found = new_data(VerbatimType, name)
        elif name is not None and re.fullmatch(_BUILTIN_TYPE_NAMES, name):
            self.pos = start
            found = self.with_stock_parser(lambda parser: parser.parse_type())
        else:
            self.pos = start
            self.fail("expected a type")
        if not isinstance(found, TypeAttribute):
            self.fail("expected a type", start)
        self.depth -= 1
        return found

    def _tensor(self) -> Attribute:
        self.expect("<")
        start, sizes = self.pos, []
        while match := _dimension(self.text, self.pos):
            sizes.append(match[1])
            self.pos = match.end()
        if "*" in sizes and len(sizes) > 1:
            self.fail("an unranked tensor has no other sizes", start)
        element = element_of(self.type())
        if element.name.startswith(("tensor<", "!tosa.shape<", "(", "none")):
            self.fail(f"{element} cannot be a tensor's element type", start)
        encoding = self.attribute() if sizes != ["*"] and self.accept(",") else None
        self.expect(">")
        if sizes == ["*"]:
            return new_type(Tensor(None, element))
        shape = self._checked(tuple(DYNAMIC if size == "?" else int(size) for size in sizes), start)
        return new_type(Tensor(shape, element, encoding))

    def _checked(self, shape: Shape, at: int | None = None) -> Shape:
        if len(shape) > MAX_RANK:
            self.fail(f"rank {len(shape)} is above the limit of {MAX_RANK}", at)
        if abs(prod(filter(None, shape))) > MAX_ELEMENTS:
            self.fail("the tensor has more elements than the limit of 2^62", at)
        return shape

    def dialect_symbol(self) -> Attribute:
        """`!name...` or `#name...`: an alias, or a dialect's type or attribute."""
        start, match = self.pos, _dialect_name(self.text, self.pos)
        if match is None:
            self.fail(f"expected a name after '{self.text[start]}'")
        name, has_body = match[0], self.text.startswith("<", match.end())
        self.move_to(match.end())
        if "." not in name and not has_body:
            if name not in self.aliases:
                self.fail(f"undefined symbol alias '{name}'", start)
            return self.aliases[name]
        if name == "!tosa.shape":
            return self._shape_type()
        body = self.balanced() if has_body else ""
        if name == "!quant.uniform":
            if re.search(r":\s*\{", body):  # by blocks, which no TOSA op takes
                return new_data(VerbatimType, name + body)
            try:
                return UniformQuantizedType(parse_quantization(body[1:-1]))
            except ValueError as error:
                self.fail(f"in !quant.uniform: {error}", start)
        known = self._registered(name, body, start)
        if known is not None:
            return known
        return new_data(
            VerbatimType if name[0] == "!" else VerbatimAttr, name + self.expanded(body)
        )

    def _shape_type(self) -> Attribute:
        self.expect("<")
        start, length = self.pos, self.integer(I64)
        if not 0 <= length <= MAX_SHAPE_LENGTH:
            self.fail(f"a shape's length must be in [0, {MAX_SHAPE_LENGTH}]", start)
        self.expect(">")
        return new_type(Tensor((length,), SHAPE))

    def _registered(self, name: str, body: str, start: int) -> Attribute | None:
        """A symbol that a dialect of the context defines. Others are carried as text."""
        full_name = name[1:]
        if "." not in full_name:  # as in #dialect<name ...>
            full_name += "." + re.split(r"[^A-Za-z0-9_]", body[1:])[0]
        dialect = self.context.get_optional_dialect(full_name.partition(".")[0])
        classes = dialect.attributes if dialect else ()
        cls = next((cls for cls in classes if cls.name == full_name), None)
        if cls is None:
            return None
        if (case := body[1:-1].strip().strip('"')) in getattr(cls, "CASES", ()):
            return new_data(cls, case)
        self.pos = start
        if name[0] == "!":
            return self.with_stock_parser(lambda parser: parser.parse_type())
        return self.with_stock_parser(lambda parser: parser.parse_attribute())

    def expanded(self, text: str) -> str:
        """Text with aliases written out, since their definitions are not printed."""
        try:
            return self.alias_texts.expanded(text)
        except ValueError as error:
            self.fail(str(error))
