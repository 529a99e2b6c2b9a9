"""Reads the names of values, and knows which value each stands for."""

from __future__ import annotations

import re
from typing import NamedTuple, NoReturn

from xdsl.context import Context
from xdsl.ir import Attribute, Block, SSAValue

from tosa_lite.ir.assembly import ValueName
from tosa_lite.ir.locations import Source
from tosa_lite.ir.types import view_of
from tosa_lite.ir.xdsl_internals import replace_uses
from tosa_lite.syntax.attribute_reader import AttributeReader
from tosa_lite.syntax.scanner import SPACE, SUFFIX

USE = f"%{SUFFIX}(?:#[0-9]++)?"
_use = re.compile(f"({USE}){SPACE}").match
_FIRST_RESULT = "#0"  # `%x#0` and `%x` are one value


class EarlyUse(NamedTuple):
    """A use that stands before its definition in the text, as branching code may have it."""

    stand_in: SSAValue
    position: int


class Scope(NamedTuple):
    """What a reader knew of values outside the region that it is in."""

    values: dict[str, SSAValue]
    defined_in_region: list[str]
    early_uses: dict[str, list[EarlyUse]]
    earlier_blocks: range


class ValueReader(AttributeReader):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self.values: dict[str, SSAValue] = {}
        self.defined_in_region: list[str] = []
        self.early_uses: dict[str, list[EarlyUse]] = {}
        self.earlier_blocks = range(0)  # the text of this region's blocks before the present one

    def enter_scope(self, *, isolated: bool) -> Scope:
        """At the start of a region. An isolated one sees no value from outside."""
        outer = Scope(self.values, self.defined_in_region, self.early_uses, self.earlier_blocks)
        self.defined_in_region, self.earlier_blocks = [], range(0)
        if isolated:
            self.values, self.early_uses = {}, {}
        return outer

    def leave_scope(self, outer: Scope) -> None:
        if self.values is outer.values:
            for name in self.defined_in_region:
                del self.values[name]
        else:
            self.check_all_defined()
        self.values, self.defined_in_region, self.early_uses, self.earlier_blocks = outer

    def value_name(self) -> ValueName:
        match = _use(self.text, self.pos)
        if match is None:
            self.fail("expected a value such as %0")
        self.pos = match.end()
        return match[1], match.start()

    def resolve(self, name: ValueName, value_type: Attribute) -> SSAValue:
        text, at = name
        value = self.values.get(text) or self.values.get(text.removesuffix(_FIRST_RESULT))
        if value is None:
            use = EarlyUse(Block(arg_types=[value_type]).args[0], at)
            self.early_uses.setdefault(text.removesuffix(_FIRST_RESULT), []).append(use)
            return use.stand_in
        if value.type is not value_type:
            self._check_type(text, value, value_type, at)
        return value

    def _check_type(self, name: str, value: SSAValue, used_as: Attribute, at: int) -> None:
        if view_of(value.type) != view_of(used_as):
            self.fail(f"'{name}' is used as {view_of(used_as)}, but is {view_of(value.type)}", at)

    def define(self, name: str, value: SSAValue, at: int) -> None:
        if self.values.setdefault(name, value) is not value:
            self.fail(f"redefinition of '{name}'", at)
        self.defined_in_region.append(name)
        if name in self.early_uses:
            self._settle_early_uses(name, value)

    def _settle_early_uses(self, name: str, value: SSAValue) -> None:
        """A use in an earlier block may still run later, which the verifier checks."""
        for stand_in, position in self.early_uses.pop(name):
            if position not in self.earlier_blocks:
                self._fail_as_undefined(name, position)
            self._check_type(name, value, stand_in.type, position)
            replace_uses(stand_in, value)

    def check_all_defined(self) -> None:
        for name, uses in self.early_uses.items():
            self._fail_as_undefined(name, uses[0].position)

    def _fail_as_undefined(self, name: str, at: int) -> NoReturn:
        self.fail(f"use of '{name}', which is not defined before this point", at)
