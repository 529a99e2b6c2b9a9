"""Keeps one of each constant, at the top of its block, in the order that MLIR would."""

from __future__ import annotations

from collections.abc import Hashable

from xdsl.ir import Block, Operation

from tosa_lite.ir.op import constant_held_by
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import move_to_start, previous_op, value_at


def _key(op: Operation) -> Hashable:
    contents = constant_held_by(op) or tuple(op.properties.items())
    return type(op), type_of(value_at(op.results, 0)), contents


class ConstantPool:
    """For one block: a TOSA region may not use values from outside, so none is shared with it."""

    def __init__(self, block: Block) -> None:
        self._block = block
        self._by_value: dict[Hashable, Operation] = {}
        self._members: set[int] = set()

    def admit(self, op: Operation) -> Operation:
        """Returns an equal constant if there is one; else `op`, moved to its place."""
        key = _key(op)
        twin = self._by_value.setdefault(key, op)
        if twin is not op:
            if twin.parent is not None:
                return twin
            self._by_value[key] = op  # the twin has been erased since
        previous = previous_op(op)
        is_in_place = op.parent is not None and (previous is None or id(previous) in self._members)
        if not is_in_place:
            move_to_start(self._block, op)
        self._members.add(id(op))
        return op
