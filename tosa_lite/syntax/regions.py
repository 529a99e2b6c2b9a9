"""Reads regions and their blocks."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Sequence

from xdsl.context import Context
from xdsl.ir import Attribute, Block, Operation, Region

from tosa_lite.ir.assembly import ValueName
from tosa_lite.ir.locations import Origin, Source, location_at
from tosa_lite.ir.xdsl_internals import (
    fill,
)
from tosa_lite.syntax.scanner import SPACE, SUFFIX
from tosa_lite.syntax.values import ValueReader

_label = re.compile(rf"(\^{SUFFIX}){SPACE}").match


class RegionReader(ValueReader):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__(source, context)
        self._blocks: dict[str, Block] = {}  # of the present region, by label
        self._undefined_blocks: dict[str, int] = {}  # where each was first named

    @abstractmethod
    def operation(self) -> Operation: ...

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
        has_no_blocks = arguments is None and self.peek("}")
        if arguments or not (self.peek("^") or has_no_blocks):  # a first block without a label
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
        start = self.pos
        label, block = self._labelled_block()
        if self._undefined_blocks.pop(label, None) is None:
            self.fail(f"redefinition of the block '{label}'", start)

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
        return self._labelled_block()[1]

    def _labelled_block(self) -> tuple[str, Block]:
        match = _label(self.text, self.pos)
        if match is None:
            self.fail("expected a block such as ^bb0")
        label = match[1]
        if label not in self._blocks:
            self._blocks[label] = Block()
            self._undefined_blocks[label] = self.pos
        self.pos = match.end()
        return label, self._blocks[label]
