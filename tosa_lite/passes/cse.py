"""Common subexpression elimination."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.passes import ModulePass

from tosa_lite.dialects import tosa
from tosa_lite.ir.op import constant_held_by, is_pure
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import (
    blocks_of,
    erase,
    operands_of,
    ops_of,
    set_operands,
    uses_of,
    walk,
)
from tosa_lite.numerics.elements import I32
from tosa_lite.rewriting.driver import is_dead


@dataclass(frozen=True)
class CsePass(ModulePass):
    """Merges ops that compute the same from the same operands, and erases unused ones.

    Ops merge only within one block, since a TOSA region may not use values from outside.
    """

    name = "cse"
    VERIFIES_ITS_CHANGES = True  # an op is only ever replaced by its very twin

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        ops = walk(op)
        for owner in (op, *ops):
            for region in owner.regions:
                for block in blocks_of(region):
                    _merge_twins(block)
        for inner in reversed(ops):
            if inner.parent is not None and is_dead(inner):
                erase(inner)


def _key(op: Operation) -> Hashable:
    """Cheap to hash, and nearly enough: attributes are compared only between ops with one key."""
    operands = list(map(id, operands_of(op)))
    if getattr(op, "IS_COMMUTATIVE", False):
        operands[:2] = sorted(operands[:2])
    return type(op), constant_held_by(op), *operands, *map(type_of, op.results)


def _fuses_into_its_user(op: Operation) -> bool:
    """Vela makes one op of an addition and the rescales that widen its operands, unless shared."""
    if type(op) is not tosa.Rescale:
        return False
    return type_of(op.input).element.bits < op.result_type.element.bits == I32.bits


def _merge_twins(block: Block) -> None:
    seen: dict[Hashable, Operation] = {}
    replacements: dict[int, SSAValue] = {}
    stale: dict[int, Operation] = {}  # the ops with an operand in `replacements`

    def update(user: Operation) -> None:
        """All operands at once, since the op may be very wide."""
        set_operands(user, [replacements.get(id(value), value) for value in operands_of(user)])

    for op in ops_of(block):
        for user in (op, *walk(op)) if op.regions else (op,):
            if stale.pop(id(user), None) is not None:
                update(user)
        if op.regions or not op.results or not is_pure(op) or _fuses_into_its_user(op):
            continue
        key = _key(op)
        twin = seen.setdefault(key, op)
        if twin is not op and (twin.properties, twin.attributes) != (op.properties, op.attributes):
            full_key = key, frozenset(op.properties.items()), frozenset(op.attributes.items())
            twin = seen.setdefault(full_key, op)
        if twin is not op:
            for old, new in zip(op.results, twin.results):
                replacements[id(old)] = new
                stale.update((id(use.operation), use.operation) for use in uses_of(old))
    for user in stale.values():  # in other blocks
        update(user)
