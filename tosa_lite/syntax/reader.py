"""Reads ops and whole files, in any of TOSA's spellings or the generic form."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from xdsl.context import Context
from xdsl.dialects import func
from xdsl.dialects.builtin import UNKNOWN_LOC, ModuleOp, UnregisteredOp
from xdsl.ir import Block, Operation, Region
from xdsl.irdl import IRDLOperation

from tosa_lite.ir.assembly import Attributes
from tosa_lite.ir.dense_attributes import constant_in, dense, open_resources
from tosa_lite.ir.locations import Origin, Source, location_at, text_location
from tosa_lite.ir.op import ARITH_CONSTANT, Op
from tosa_lite.ir.strings import suggestion, unescape
from tosa_lite.ir.types import type_from
from tosa_lite.ir.verifier import is_elementwise_arith
from tosa_lite.ir.xdsl_internals import (
    insert,
    new_op,
    ops_of,
    value_at,
    walk,
)
from tosa_lite.syntax import functions
from tosa_lite.syntax.legacy import explain_legacy_name
from tosa_lite.syntax.scanner import IDENTIFIER, SPACE, STRING, SUFFIX
from tosa_lite.syntax.shortcuts import OpKind, ShortcutReader

if TYPE_CHECKING:
    from xdsl.parser import Parser

    from tosa_lite.syntax.stock import NestedParser

T = TypeVar("T")

_RESULT = rf"(%{SUFFIX})(?:{SPACE}:{SPACE}([0-9]{{1,9}}))?"
_head = re.compile(rf"(?:(%{SUFFIX})\s*+=\s*+)?({IDENTIFIER}|{STRING}){SPACE}").match
_result = re.compile(_RESULT + SPACE).match
_alias = re.compile(rf"([#!]{SUFFIX}){SPACE}").match

_tensor_value = re.compile(r"(?:\{[^{}]*\}\s*)?(?:dense|sparse)[^>]*+>\s*:\s*tensor<[^<>]*>").match

_LIKENESS = 0.8  # of a name that we suggest: high, since all start with their dialect
_CLOSED_DIALECTS = ("tosa", "tosa_lite", "qnn")  # we know all of their ops
_SHORT_NAMES = {"module": "builtin.module", "return": "func.return", "call": "func.call"}
_ISOLATED = (func.FuncOp, ModuleOp)


class Reader(ShortcutReader):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self._kinds: dict[str, OpKind] = {}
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
        if self.resource_uses:
            open_resources([inner for op in ops for inner in (op, *walk(op))])
        if len(ops) == 1 and isinstance(ops[0], ModuleOp):
            block.detach_op(ops[0])
            return ops[0]
        module = ModuleOp(Region(block))
        module.location = location_at(Origin(self.source))
        return module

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
        op = self.listed_constant(kind) if kind.is_constant else None
        if op is None and kind.match_body:
            op = self.plain_op(kind)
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

    def _new_kind(self, written: str, at: int) -> OpKind:
        generic = written[0] == '"'
        try:
            name = unescape(written[1:-1]) if generic else _SHORT_NAMES.get(written, written)
        except ValueError as error:
            self.fail(str(error), at)
        cls = self.context.get_optional_op(name)
        may_be_unknown = generic and _is_foreign(name)
        if cls is None or (issubclass(cls, UnregisteredOp) and not may_be_unknown):
            message = explain_legacy_name(name) or self._describe_unknown(name, generic=generic)
            self.fail(message, at)
        kind = self._kinds[written] = OpKind(name, cls, generic=generic)
        return kind

    def _describe_unknown(self, name: str, *, generic: bool) -> str:
        dialect = self.context.get_optional_dialect(name.partition(".")[0])
        known = [op.name for op in dialect.operations] if dialect else []
        hint = suggestion(name, known, likeness=_LIKENESS)
        if not hint and _is_foreign(name):
            how = "" if generic else "write it in the generic form and "
            hint = f"; to keep it, {how}use --allow-unregistered-dialect"
        return f"unknown operation '{name}'{hint}"

    def _custom_op(self, kind: OpKind, at: int) -> Operation:
        cls = kind.cls
        if cls in functions.READERS:
            return functions.READERS[cls](self)
        if kind.name == ARITH_CONSTANT and _tensor_value(self.text, self.pos):
            return self._tensor_constant(cls)
        if issubclass(cls, Op):
            return cls.read(self)
        if is_elementwise_arith(cls):
            from tosa_lite.syntax import arith

            return arith.read(cls, self)
        if cls.parse.__func__ is Operation.parse.__func__:  # type: ignore[attr-defined]
            self.fail(f"'{kind.name}' has only the generic form", at)
        return self.with_stock_parser(cls.parse)

    def _tensor_constant(self, cls: type[Operation]) -> Operation:
        """An `arith.constant`, many times as fast as xDSL's parser."""
        attributes = self.dictionary()
        if (constant := constant_in(self.attribute())) is None:
            self.fail("expected a dense tensor")
        result = type_from(constant.type)
        return new_op(cls, (), [result], {"value": dense(constant)}, attributes, UNKNOWN_LOC)

    def _generic_op(self, kind: OpKind) -> Operation:
        cls = kind.cls
        fields = getattr(cls, "FIELDS", {})
        self.expect("(")
        names = self.list_until(")", self.value_name)
        successors = self.list_until("]", self.successor) if self.accept("[") else []
        properties: Attributes = {}
        if self.accept("<"):
            properties = self.dictionary(fields)
            self.expect(">")
        regions = []
        if self.accept("("):
            regions = self.list_until(")", partial(self.region, isolated=cls in _ISOLATED))
        attributes = self.dictionary(fields)
        self.expect(":")
        inputs, outputs = self.signature()
        operands = self.resolve_all(names, inputs)
        if issubclass(cls, Op):
            if successors:
                self.fail(f"'{kind.name}' takes no successors", self.op_position)
            self.sort_out(fields, properties, attributes)
            return new_op(cls, operands, outputs, properties, attributes, UNKNOWN_LOC, regions)
        _adopt_properties(cls, properties, attributes)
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


def _is_foreign(name: str) -> bool:
    dialect, dot, _ = name.partition(".")
    return bool(dot) and dialect not in _CLOSED_DIALECTS


def _adopt_properties(cls: type[Operation], properties: Attributes, attributes: Attributes) -> None:
    """For one of xDSL's ops, whose own attributes older files have among the others."""
    if is_elementwise_arith(cls):
        from tosa_lite.syntax import arith

        arith.adopt_properties(cls, properties, attributes)
    elif issubclass(cls, IRDLOperation):
        for name in cls.get_irdl_definition().properties.keys() & attributes.keys():
            properties.setdefault(name, attributes.pop(name))
    if cls.name == ARITH_CONSTANT and (constant := constant_in(properties.get("value"))):
        properties["value"] = dense(constant)  # xDSL's op takes no sparse one
