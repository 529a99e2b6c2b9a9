"""Reads the usual op in a few steps, by caching what its pieces of text mean.

A shortcut that meets anything else gives None, which leaves the op to the general grammar and its
errors.
"""

from __future__ import annotations

import re
from typing import Any

from xdsl.context import Context
from xdsl.ir import Attribute, Operation

from tosa_lite.dialects.tosa.base import ConstantOp
from tosa_lite.ir.assembly import Attributes
from tosa_lite.ir.locations import CUT_BLOB, Source
from tosa_lite.ir.op import Op
from tosa_lite.ir.xdsl_internals import (
    new_op,
    type_attribute_of,
)
from tosa_lite.syntax.regions import RegionReader
from tosa_lite.syntax.scanner import SPACE
from tosa_lite.syntax.type_reader import USUAL_TYPE
from tosa_lite.syntax.values import USE

_USES = rf"(?P<uses>(?:{USE}(?:\s*+,\s*+{USE})*+)?)"
# The middle is the text between an op's operands and its signature. This is only a guess at it,
# which is used as a key, and remembered once the general grammar has read exactly that far.
_MIDDLE_PIECE = r"[^:]{1,300}+|:(?!\s*+\()"
_MAX_MIDDLE_PIECES = 24  # so that a guess never runs far
_MIDDLE = rf"(?P<middle>(?:{_MIDDLE_PIECE}){{0,{_MAX_MIDDLE_PIECES}}}+):\s*+(?=\()"
_custom_body = re.compile(rf"{_USES}{SPACE}(?![,#])(?:{_MIDDLE})?").match
_generic_body = re.compile(rf"\(\s*+{_USES}\s*+\){SPACE}(?![\[(])(?:{_MIDDLE})?").match
# Half the ops of a real file are constants, which tools print in one of these three ways.
_constant = re.compile(
    r"(?:(?P<generic>\(\) <\{values = )|(?P<dictionary>\{values = )|values\()"
    r"dense<(?P<body>[^>]*+)> : (?P<values_type>tensor<[^>]*+>)"
    r"(?(generic)\}>|(?(dictionary)\}|\)))"
    rf" : \(\) -> (?P<result_type>{USUAL_TYPE}){SPACE}"
).match

_MAX_MIDDLES = 4096  # remembered for each kind of op
_MAX_CONSTANTS = 1 << 14
_MAX_CONSTANT_TEXT = 28  # short constants recur: shapes and zero points

_Middle = tuple[Attributes, Attributes]  # the properties, and the other attributes


class OpKind:
    """What is known of one op name, as it is written."""

    __slots__ = ("cls", "generic", "is_constant", "match_body", "middles", "name")

    def __init__(self, name: str, cls: type[Operation], *, generic: bool) -> None:
        self.name, self.cls, self.generic = name, cls, generic
        self.middles: dict[str, _Middle] = {}
        self.is_constant = issubclass(cls, ConstantOp)
        self.match_body: Any = None  # None unless it is one of our ops, in the usual syntax
        if issubclass(cls, Op) and not cls.REGIONS:
            if generic:
                self.match_body = _generic_body
            elif not cls.HAS_OWN_SYNTAX:
                self.match_body = _custom_body


class ShortcutReader(RegionReader):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self._constants: dict[tuple[str, ...], tuple[Attribute, Attribute]] = {}

    def listed_constant(self, kind: OpKind) -> Operation | None:
        match = _constant(self.text, self.pos)
        if match is None or kind.generic != (match["generic"] is not None):
            return None
        texts = match.group("body", "values_type", "result_type")
        known = self._constants.get(texts) or self._new_constant(texts)
        if known is None:
            return None
        if not kind.generic and match["dictionary"] is None:
            self.saw_spelling("keyword")
        self.pos = match.end()
        values, result_type = known
        return new_op(kind.cls, (), (result_type,), {"values": values}, {}, None)

    def _new_constant(self, texts: tuple[str, ...]) -> tuple[Attribute, Attribute] | None:
        body, values_type, result_type = texts
        values, result = self.listed_elements(body, values_type), self.known_type(result_type)
        if values is None or result is None:
            return None
        if len(body) <= _MAX_CONSTANT_TEXT and len(self._constants) < _MAX_CONSTANTS:
            self._constants[texts] = values, result
        return values, result

    def plain_op(self, kind: OpKind) -> Operation | None:
        """For a kind that has `match_body`."""
        start, body = self.pos, kind.match_body(self.text, self.pos)
        if body is None:
            return None
        uses, middle_text = body.groups()
        try:
            operands = list(map(self.values.__getitem__, uses.replace(",", " ").split()))
        except KeyError:
            return None
        self.pos = body.end()
        middle = kind.middles.get(middle_text) or self._new_middle(kind, body)
        if middle is not None:
            inputs, outputs = self.signature()
            if inputs == list(map(type_attribute_of, operands)):
                own, others = middle
                return new_op(kind.cls, operands, outputs, own.copy(), others.copy(), None)
        self.pos = start
        return None

    def _new_middle(self, kind: OpKind, body: re.Match[str]) -> _Middle | None:
        text = body["middle"]
        self.pos = body.end() if text is None else body.start("middle")
        middle = self.properties_and_attributes(kind.cls.FIELDS)  # type: ignore[attr-defined]
        if not self.accept(":"):
            return None
        if text is not None and self.pos == body.end() and CUT_BLOB not in text:
            if len(kind.middles) > _MAX_MIDDLES:
                kind.middles.clear()
            kind.middles[text] = middle
        return middle
