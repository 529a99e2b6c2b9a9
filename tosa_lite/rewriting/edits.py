"""Edits to a program from outside a rule, such as to a function's signature."""

from __future__ import annotations

from collections.abc import Iterable

from xdsl.ir import Operation, SSAValue

from tosa_lite.ir.xdsl_internals import insert, operands_of, set_operands


def insert_before(place: Operation | None, ops: Iterable[Operation]) -> None:
    """`place` is an op in a block. It is optional only because `next_op` and `first_op` are."""
    assert place is not None and place.parent is not None
    for op in ops:
        insert(place.parent, op, before=place)


def replace_operand(users: Iterable[Operation], old: SSAValue, new: SSAValue) -> None:
    """Other users keep `old`, such as the ops that make `new` from it."""
    for user in users:
        set_operands(user, [new if x is old else x for x in operands_of(user)])
