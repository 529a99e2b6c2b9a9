"""Reads ops, regions and whole files, in any of TOSA's spellings or the generic form."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import UNKNOWN_LOC, ModuleOp, UnregisteredOp
from xdsl.ir import Attribute, Block, Operation, Region
from xdsl.irdl import IRDLOperation

from tosa_lite.ir.assembly import Attributes, ValueName
from tosa_lite.ir.dense_attributes import constant_in, dense, open_resources
from tosa_lite.ir.locations import CUT_BLOB, Origin, Source, location_at, text_location
from tosa_lite.ir.op import ARITH_CONSTANT, Op
from tosa_lite.ir.strings import unescape
from tosa_lite.ir.types import type_from
from tosa_lite.ir.verifier import is_elementwise_arith
from tosa_lite.ir.xdsl_internals import (
    fill,
    insert,
    new_op,
    ops_of,
    type_attribute_of,
    value_at,
    walk,
)
from tosa_lite.syntax import functions
from tosa_lite.syntax.legacy import explain_legacy_name
from tosa_lite.syntax.scanner import IDENTIFIER, SPACE, STRING, SUFFIX
from tosa_lite.syntax.type_reader import USUAL_TYPE
from tosa_lite.syntax.values import USE, ValueReader

if TYPE_CHECKING:
    from xdsl.parser import Parser

    from tosa_lite.syntax.stock import NestedParser

T = TypeVar("T")

_USES = rf"((?:{USE}(?:\s*+,\s*+{USE})*+)?)"
_RESULT = rf"(%{SUFFIX})(?:{SPACE}:{SPACE}([0-9]{{1,9}}))?"
_head = re.compile(rf"(?:(%{SUFFIX})\s*+=\s*+)?({IDENTIFIER}|{STRING}){SPACE}").match
_result = re.compile(_RESULT + SPACE).match
_label = re.compile(rf"(\^{SUFFIX}){SPACE}").match
_alias = re.compile(rf"([#!]{SUFFIX}){SPACE}").match

# An op's operands, then a guess at the text up to its signature. The guess is only ever used as a
# key, and is remembered only once the full grammar has read exactly that far.
_MIDDLE = r"((?:[^:]{1,300}+|:(?!\s*+\()){0,24}+):\s*+(?=\()"
_custom_body = re.compile(rf"{_USES}{SPACE}(?![,#])(?:{_MIDDLE})?").match
_generic_body = re.compile(rf"\(\s*+{_USES}\s*+\){SPACE}(?![\[(])(?:{_MIDDLE})?").match
# Half the ops of a real file are constants, which tools print in one of these three ways.
_constant = re.compile(
    r"(?:(?P<generic>\(\) <\{values = )|(?P<dictionary>\{values = )|values\()"
    r"dense<(?P<body>[^>]*+)> : (?P<values_type>tensor<[^>]*+>)"
    r"(?(generic)\}>|(?(dictionary)\}|\)))"
    rf" : \(\) -> (?P<result_type>{USUAL_TYPE}){SPACE}"
).match
_MAX_REMEMBERED = 4096  # texts between operands and signature, for each kind of op
_MAX_SHARED, _MAX_SHARED_TEXT = 1 << 14, 28  # short constants recur: shapes and zero points

_SHORT_NAMES = {"module": "builtin.module", "return": "func.return", "call": "func.call"}
_ISOLATED = (func.FuncOp, ModuleOp)


class _OpKind:
    """What is known of one op name, as it is written."""

    __slots__ = ("body", "cls", "generic", "is_constant", "name", "remembered")

    def __init__(self, name: str, cls: type[Operation], *, generic: bool) -> None:
        self.name, self.cls, self.generic = name, cls, generic
        self.remembered: dict[str, tuple[Attributes, Attributes]] = {}
        self.is_constant = name in ("tosa.const", "tosa.const_shape")
        self.body = None
        if issubclass(cls, Op) and not cls.REGIONS:
            if generic:
                self.body = _generic_body
            elif not cls.HAS_OWN_SYNTAX:
                self.body = _custom_body


class Reader(ValueReader):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self._blocks: dict[str, Block] = {}
        self._undefined_blocks: dict[str, int] = {}
        self._kinds: dict[str, _OpKind] = {}
        self._short_constants: dict[tuple[str, ...], tuple[Attribute, tuple[Attribute]]] = {}
        self._stock_parser: NestedParser | None = None

    def module(self) -> ModuleOp:
        block = Block()
        while self.pos < len(self.text):
            if match := _alias(self.text, self.pos):
                self.pos = match.end()
                self.alias_definition(match[1])
            elif self.accept("{-#"):
                self.file_metadata()
            else:
                insert(block, self.operation())
        self.check_all_defined()
        self.check_references()
        ops = ops_of(block)
        if self._resource_uses:
            open_resources([inner for op in ops for inner in (op, *walk(op))])
        if len(ops) == 1 and isinstance(ops[0], ModuleOp):
            block.detach_op(ops[0])
            return ops[0]
        module = ModuleOp(Region(block))
        module.location = location_at(Origin(self.source))
        return module

    # Operations

    def operation(self) -> Operation:
        text, start = self.text, self.pos
        head = _head(text, start)
        bindings = None
        if head is None:
            bindings = self._bindings()
            head = _head(text, self.pos)
            if head is None or head[1]:
                self.fail("expected an operation")
        result_name, op_name, _ = head.groups()
        at = self.op_position = head.start(2)
        self.pos = head.end()
        kind = self._kinds.get(op_name) or self._new_kind(op_name, at)
        op = self._listed_constant(kind) if kind.is_constant else None
        if op is None and kind.body:
            op = self._plain_op(kind)
        if op is None:
            op = self._generic_op(kind) if kind.generic else self._custom_op(kind, at)
        written = self.location() if text.startswith("loc", self.pos) else None
        op.location = text_location(self.source, at, written)
        results = op.results
        if result_name and len(results) == 1:
            self.define(result_name, value_at(results, 0), start)
        elif result_name or bindings:
            self._bind(bindings or [(result_name, 1)], list(results), start)
        return op

    def _bindings(self) -> list[tuple[str, int]]:
        def binding() -> tuple[str, int]:
            match = _result(self.text, self.pos)
            if match is None:
                self.fail("expected an operation")
            self.pos = match.end()
            return match[1], int(match[2] or 1)

        bindings = self.list_of(binding)
        self.expect("=")
        return bindings

    def _bind(self, bindings: list[tuple[str, int]], results: list[Any], at: int) -> None:
        named = sum(count for _, count in bindings)
        if named != len(results) or not all(count for _, count in bindings):
            self.fail(f"the op has {len(results)} results, but {named} are named", at)
        remaining = iter(results)
        for name, count in bindings:
            for index in range(count):
                value = next(remaining)
                if index == 0:
                    self.define(name, value, at)
                if count > 1:
                    self.define(f"{name}#{index}", value, at)

    def _new_kind(self, written: str, at: int) -> _OpKind:
        generic = written[0] == '"'
        try:
            name = unescape(written[1:-1]) if generic else _SHORT_NAMES.get(written, written)
        except ValueError as error:
            self.fail(str(error), at)
        cls = self.context.get_optional_op(name)
        if cls is None or (
            issubclass(cls, UnregisteredOp) and not (generic and self._is_foreign(name))
        ):
            self.fail(
                explain_legacy_name(name) or self._describe_unknown(name, generic=generic), at
            )
        kind = self._kinds[written] = _OpKind(name, cls, generic=generic)
        return kind

    def _is_foreign(self, name: str) -> bool:
        return "." in name and name.partition(".")[0] not in ("tosa", "tosa_lite", "qnn")

    def _describe_unknown(self, name: str, *, generic: bool) -> str:
        from difflib import get_close_matches

        dialect = self.context.get_optional_dialect(name.partition(".")[0])
        similar = get_close_matches(
            name, [op.name for op in dialect.operations] if dialect else [], 1, 0.8
        )
        if similar:
            return f"unknown operation '{name}'; did you mean '{similar[0]}'?"
        if not self._is_foreign(name):
            return f"unknown operation '{name}'"
        how = "" if generic else "write it in the generic form and "
        return f"unknown operation '{name}'; to keep it, {how}use --allow-unregistered-dialect"

    def _listed_constant(self, kind: _OpKind) -> Operation | None:
        """None leaves it to the general grammar, and its errors."""
        match = _constant(self.text, self.pos)
        if match is None or kind.generic != (match["generic"] is not None):
            return None
        texts = match.group("body", "values_type", "result_type")
        known = self._short_constants.get(texts)
        if known is None:
            body, values_type, result_type = texts
            values, result = self.listed_elements(body, values_type), self.known_type(result_type)
            if values is None or result is None:
                return None
            known = values, (result,)
            if len(body) <= _MAX_SHARED_TEXT and len(self._short_constants) < _MAX_SHARED:
                self._short_constants[texts] = known
        if not kind.generic and match["dictionary"] is None:
            self.saw_spelling("keyword")
        self.pos = match.end()
        return new_op(kind.cls, (), known[1], {"values": known[0]}, {}, None)

    def _plain_op(self, kind: _OpKind) -> Operation | None:
        """One of our ops without regions. None leaves it to the general grammar, and its errors."""
        start, body = self.pos, kind.body(self.text, self.pos)  # type: ignore[misc]
        if body is None:
            return None
        uses, middle = body.groups()
        try:
            operands = list(map(self.values.__getitem__, uses.replace(",", " ").split()))
        except KeyError:
            return None
        self.pos = body.end()
        entries = kind.remembered.get(middle) or self._new_middle(kind, body)
        if entries is not None:
            inputs, outputs = self.signature()
            if inputs == list(map(type_attribute_of, operands)):
                properties, attributes = entries
                return new_op(
                    kind.cls, operands, outputs, properties.copy(), attributes.copy(), None
                )
        self.pos = start
        return None

    def _new_middle(
        self, kind: _OpKind, body: re.Match[str]
    ) -> tuple[Attributes, Attributes] | None:
        """Reads from an op's operands to its signature, or gives None if no colon ends that."""
        middle = body[2]
        self.pos = body.end() if middle is None else body.start(2)
        entries = self.properties_and_attributes(kind.cls.FIELDS)  # type: ignore[attr-defined]
        if not self.accept(":"):
            return None
        if middle is not None and self.pos == body.end() and CUT_BLOB not in middle:
            if len(kind.remembered) > _MAX_REMEMBERED:
                kind.remembered.clear()
            kind.remembered[middle] = entries
        return entries

    def _custom_op(self, kind: _OpKind, at: int) -> Operation:
        cls = kind.cls
        if cls in functions.READERS:
            return functions.READERS[cls](self)
        if kind.name == ARITH_CONSTANT and self._is_tensor_constant():
            return self._tensor_constant(cls)
        if issubclass(cls, Op):
            return cls.read(self)
        if is_elementwise_arith(cls):
            from tosa_lite.syntax import arith

            return arith.read(cls, self)
        if cls.parse.__func__ is Operation.parse.__func__:  # type: ignore[attr-defined]
            self.fail(f"'{kind.name}' has only the generic form", at)
        return self.with_stock_parser(cls.parse)

    def _is_tensor_constant(self) -> bool:
        pattern = r"(?:\{[^{}]*\}\s*)?(?:dense|sparse)[^>]*+>\s*:\s*tensor<[^<>]*>"
        return re.compile(pattern).match(self.text, self.pos) is not None

    def _tensor_constant(self, cls: type[Operation]) -> Operation:
        """An `arith.constant`, many times as fast as xDSL's parser."""
        attributes = self.dictionary()
        if (constant := constant_in(self.attribute())) is None:
            self.fail("expected a dense tensor")
        result = type_from(constant.type)
        return new_op(cls, (), [result], {"value": dense(constant)}, attributes, UNKNOWN_LOC)

    def _generic_op(self, kind: _OpKind) -> Operation:
        cls = kind.cls
        fields = getattr(cls, "FIELDS", {})
        self.expect("(")
        names = self.list_until(")", self.value_name)
        successors = self.list_until("]", self.successor) if self.accept("[") else []
        properties: Attributes = {}
        if self.accept("<"):
            properties = self.dictionary(fields)
            self.expect(">")
        isolated = cls in _ISOLATED
        regions = (
            self.list_until(")", lambda: self.region(isolated=isolated)) if self.accept("(") else []
        )
        attributes = self.dictionary(fields)
        self.expect(":")
        inputs, outputs = self.signature()
        operands = self.resolve_all(names, inputs)
        if issubclass(cls, Op):
            if successors:
                self.fail(f"'{kind.name}' takes no successors", self.op_position)
            self.sort_out(fields, properties, attributes)
            return new_op(cls, operands, outputs, properties, attributes, UNKNOWN_LOC, regions)
        if is_elementwise_arith(cls):
            from tosa_lite.syntax import arith

            arith.adopt_properties(cls, properties, attributes)
        elif issubclass(cls, IRDLOperation):
            for name in cls.get_irdl_definition().properties.keys() & attributes.keys():
                properties.setdefault(name, attributes.pop(name))
            if kind.name == ARITH_CONSTANT and (constant := constant_in(properties.get("value"))):
                properties["value"] = dense(constant)  # xDSL's op takes no sparse one
            if cls is ModuleOp and len(regions) == 1 and not regions[0].blocks:
                regions[0].add_block(Block())
        return cls.create(
            operands=operands,
            result_types=outputs,
            properties=properties,
            attributes=attributes,
            successors=successors,
            regions=regions,
        )

    def with_stock_parser(self, read: Callable[[Parser], T]) -> T:
        if self._stock_parser is None:
            from tosa_lite.syntax.stock import NestedParser

            self._stock_parser = NestedParser(self)
        return self._stock_parser.take_over(read)

    # Regions

    def region(
        self,
        arguments: Sequence[tuple[ValueName, Attribute]] | None = None,
        *,
        isolated: bool = False,
    ) -> Region:
        self.expect("{")
        self.descend()
        outer_blocks = self._blocks, self._undefined_blocks
        self._blocks, self._undefined_blocks = {}, {}
        outer_scope = self.enter_scope(isolated=isolated)
        region, start, op_position = Region(), self.pos, self.op_position
        if arguments or not (self.peek("^") or (arguments is None and self.peek("}"))):
            block = Block(arg_types=[value_type for _, value_type in arguments or ()])
            for ((name, at), _), value in zip(arguments or (), block.args):
                self.define(name, value, at)
            if arguments and self.peek("^"):
                self.fail("this block's arguments have been named already")
            region.add_block(self._block_body(block))
        while not self.accept("}"):
            self.earlier_blocks = range(start, self.pos)
            region.add_block(self._block_body(self._block_header()))
        for label, at in self._undefined_blocks.items():
            self.fail(f"reference to the undefined block '{label}'", at)
        self.leave_scope(outer_scope)
        self._blocks, self._undefined_blocks = outer_blocks
        self.depth, self.op_position = self.depth - 1, op_position
        return region

    def _block_body(self, block: Block) -> Block:
        text, ops = self.text, []
        while text[self.pos : self.pos + 1] not in "}^":
            ops.append(self.operation())
        fill(block, ops)
        if self.pos >= len(text):
            self.fail("expected '}'")
        return block

    def _block_header(self) -> Block:
        start, label = self.pos, _label(self.text, self.pos)
        if label and label[1] in self._blocks and label[1] not in self._undefined_blocks:
            self.fail(f"redefinition of the block '{label[1]}'")
        block = self.successor()
        self._undefined_blocks.pop(label[1])  # type: ignore[index]

        def argument() -> None:
            name, at = self.value_name()
            self.expect(":")
            value_type = self.type()
            location = location_at(Origin(self.source, start, self.location()))
            self.define(name, block.insert_arg(value_type, len(block.args), location), at)

        if self.accept("("):
            self.list_until(")", argument)
        self.expect(":")
        return block

    def successor(self) -> Block:
        label = _label(self.text, self.pos)
        if label is None:
            self.fail("expected a block such as ^bb0")
        if label[1] not in self._blocks:
            self._blocks[label[1]] = Block()
            self._undefined_blocks[label[1]] = self.pos
        self.pos = label.end()
        return self._blocks[label[1]]
