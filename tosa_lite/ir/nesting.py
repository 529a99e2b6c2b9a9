"""Looks from an op into its regions, and out to the ops around it."""

from __future__ import annotations

from typing import TypeVar

from xdsl.ir import BlockArgument, Operation, SSAValue

from tosa_lite.ir.xdsl_internals import blocks_of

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
