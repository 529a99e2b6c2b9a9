"""Reads constant tensors in all their forms, and the resources at the end of a file."""

from __future__ import annotations

import re

from xdsl.context import Context
from xdsl.ir import Attribute

from tosa_lite.ir.constants import ALIGNMENT_DIGITS, Constant, HexText, Resource
from tosa_lite.ir.dense_attributes import dense, spelled
from tosa_lite.ir.locations import Source
from tosa_lite.ir.types import Tensor, view_of
from tosa_lite.ir.verbatim import VerbatimAttr
from tosa_lite.ir.xdsl_internals import new_data
from tosa_lite.syntax import dense as literals
from tosa_lite.syntax.scanner import SPACE, STRING
from tosa_lite.syntax.short_lists import ShortListReader
from tosa_lite.syntax.sparse import constant_from_sparse
from tosa_lite.syntax.type_reader import TypeReader

_dense = re.compile(r"dense\s*+<" + SPACE).match
_colon_after_bracket = re.compile(f">{SPACE}:{SPACE}").match
_hex_string = re.compile(r'"0x([0-9a-fA-F]*+)"' + SPACE).match


class ConstantReader(TypeReader):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self._resources: dict[str, Resource] = {}
        self.resource_uses: list[tuple[Constant, int]] = []
        self._list_readers: dict[str, ShortListReader | None] = {}

    def verbatim(self, word: str) -> Attribute:
        """`word<...>`, or `word[...]<...>`, and a type if one follows."""
        self.expect(word)
        text = word + (self.balanced() if self.peek("[") else "")
        if not self.peek("<"):
            self.fail("expected '<'")
        text += self.expanded(self.balanced())
        return new_data(VerbatimAttr, f"{text} : {self.type()}" if self.accept(":") else text)

    def sparse_elements(self) -> Attribute:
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

    def dense_elements(self) -> Attribute:
        start, opening = self.pos, _dense(self.text, self.pos)
        if opening is None:
            self.fail("expected '<' after 'dense'")
        if self.text.startswith("tensor<", opening.end()):  # block-scaled data has its type inside
            return self.verbatim("dense")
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
            return self.verbatim("dense")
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
        if end < 0 or (text.find('"', start, end) < 0 and text.find("/", start, end) < 0):
            return end
        match = re.compile(rf'(?:[^>/"]++|//[^\n]*+|{STRING})*+(?=>)').match(text, start)
        return match.end() if match else -1

    def _check_static(self, tensor: Tensor, at: int) -> None:
        if not (tensor.is_static and tensor.is_tensor):
            self.fail(f"a constant must be a tensor of static shape, not {tensor}", at)

    def resource_elements(self) -> Attribute:
        start = self.pos
        self.expect("dense_resource")
        self.expect("<")
        resource = self._resource_named(self.key())
        self.expect(">")
        self.expect(":")
        tensor = view_of(self.type())
        self._check_static(tensor, start)
        constant = Constant(tensor, resource=resource)
        self.resource_uses.append((constant, start))
        return dense(constant)

    def _resource_named(self, key: str) -> Resource:
        if key not in self._resources:
            self._resources[key] = Resource(key)
        return self._resources[key]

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
        if resource.digits is None or len(resource.digits) < ALIGNMENT_DIGITS:
            self.fail("expected a hex string: four bytes of alignment, then the data", start)

    def check_resources(self) -> None:
        for constant, at in self.resource_uses:
            resource, tensor = constant.resource, constant.type
            if resource is None or resource.payload is None or tensor.element.kind == "opaque":
                continue
            if (size := len(resource.payload) // 2) != tensor.byte_size:
                message = (
                    f"{tensor} takes {tensor.byte_size} bytes, but '{resource.key}' has {size}"
                )
                self.fail(message, at)
