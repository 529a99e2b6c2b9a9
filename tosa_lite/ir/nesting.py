"""Looks from an op into its regions, and out to the ops around it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from xdsl.ir import BlockArgument, Operation, SSAValue

from tosa_lite.ir.xdsl_internals import blocks_of, operands_of, walk

OpT = TypeVar("OpT", bound=Operation)


def enclosing(op: Operation, cls: type[OpT]) -> OpT | None:
    """The innermost op of this class that `op` is inside."""
    holder = op.parent_op()
    while holder is not None and not isinstance(holder, cls):
        holder = holder.parent_op()
    return holder


def block_arguments(op: Operation) -> list[BlockArgument]:
    """Of all the blocks of its own regions."""
    return [x for region in op.regions for block in blocks_of(region) for x in block.args]


def values_defined_by(op: Operation) -> list[SSAValue]:
    """Its results, and then its blocks' arguments."""
    return [*op.results, *block_arguments(op)]


def captured_by(op: Operation) -> list[SSAValue]:
    """The values from outside that its regions use."""
    inside = (value for inner in walk(op) for value in operands_of(inner))
    return [value for value in dict.fromkeys(inside) if not op.is_ancestor(value.owner)]


def values_read_by(op: Operation) -> Sequence[SSAValue]:
    """Its operands, and then what it captures."""
    return [*operands_of(op), *captured_by(op)] if op.regions else operands_of(op)
