"""Rewrites of several steps, tried beside the program so that they can still be given up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from xdsl.dialects.builtin import UNKNOWN_LOC, ModuleOp
from xdsl.ir import Block, BlockArgument, Operation, Region, SSAValue

from tosa_lite.dialects.tosa import Identity
from tosa_lite.dialects.tosa.builder import Builder
from tosa_lite.ir.constants import Constant
from tosa_lite.ir.diagnostics import reporting_to
from tosa_lite.ir.op import Op, constant_of, defining_op
from tosa_lite.ir.operands import Operands
from tosa_lite.ir.types import Tensor, type_from, type_of
from tosa_lite.ir.xdsl_internals import erase, insert, new_op, operands_of, ops_of, replace_uses
from tosa_lite.rewriting.driver import Driver
from tosa_lite.rewriting.rule import Rule


def is_unused(op: Operation) -> bool:
    return bool(op.results) and all(result.first_use is None for result in op.results)


def without_unused(ops: Sequence[Operation], kept: Iterable[SSAValue | None]) -> list[Operation]:
    """Erases those of some detached ops that none of the `kept` values needs. Returns the rest."""
    needed, live = set(kept), []
    for op in reversed(ops):
        if is_unused(op) and needed.isdisjoint(op.results):
            erase(op)
        else:
            live.append(op)
    return live[::-1]


def rebuilt(
    b: Builder, op: Op, operands: Sequence[SSAValue], results: Sequence[Tensor], **changes: Any
) -> list[SSAValue]:
    """The results of an op like `op`, on other operands, with other types and changed fields."""
    changed = {name: op.FIELDS[name].encode(value) for name, value in changes.items()}
    types = [type_from(tensor) for tensor in results]
    copy = new_op(
        type(op), operands, types, op.properties | changed, dict(op.attributes), op.location
    )
    b.adopt(copy).location = op.location
    return list(copy.results)


class _Ending(Op):
    """Keeps a draft's results alive."""

    name = "tosa_lite.draft_ending"
    IS_PURE = False
    values = Operands()
    is_decided: Callable[[], bool]

    @property
    def is_stepwise(self) -> bool:
        """It stands for the users in the program."""
        return self.is_decided()


class Draft:
    """A block of its own. Rules that run on it see nothing of the program but its constants."""

    def __init__(self) -> None:
        self._block = Block()
        self._root = ModuleOp(Region(self._block))
        self._stand_ins: dict[SSAValue, SSAValue] = {}

    @property
    def root(self) -> Operation:
        """For whatever rewrites all that is inside an op."""
        return self._root

    @property
    def ops(self) -> list[Operation]:
        return [op for op in ops_of(self._block) if not isinstance(op, _Ending)]

    @property
    def results(self) -> list[SSAValue]:
        return list(operands_of(ops_of(self._block)[-1]))

    def stand_in(
        self, value: SSAValue, contents: Constant | None = None, exact: Tensor | None = None
    ) -> SSAValue:
        """What the draft's ops use for a value, whose `contents` or `exact` type may be known."""
        if value not in self._stand_ins:
            exact = exact or type_of(value)
            if (constant := contents or constant_of(value)) is None:
                self.argument_for(value, exact)
            else:
                b = Builder(getattr(defining_op(value), "location", UNKNOWN_LOC))
                self._stand_ins[value] = b.const(
                    constant.with_type(Tensor(constant.type.shape, exact.element))
                )
                self.append(b.ops)
        return self._stand_ins[value]

    def argument_for(self, value: SSAValue, exact: Tensor | None = None) -> SSAValue:
        """A stand-in that hides a value's contents, unless it has one already."""
        if value not in self._stand_ins:
            stated = value.type if exact is None or exact == type_of(value) else type_from(exact)
            self._stand_ins[value] = self._block.insert_arg(stated, len(self._block.args))
        return self._stand_ins[value]

    def append(self, ops: Iterable[Operation]) -> None:
        for op in ops:
            insert(self._block, op)

    def end_with(
        self, values: Sequence[SSAValue], is_decided: Callable[[], bool] = lambda: True
    ) -> None:
        """`is_decided` says, if a rule asks, whether the program soon rounds or compares them."""
        ending = new_op(_Ending, values, (), {}, {}, UNKNOWN_LOC)
        ending.is_decided = is_decided
        self.append([ending])

    def apply(self, rules: Iterable[Rule]) -> list[tuple[Operation, str]]:
        """As `apply_rules`, but without remarks."""
        driver = Driver(self._root, rules)
        driver.run()
        with reporting_to(None):
            return driver.finish()

    def detach(self) -> tuple[list[Operation], list[SSAValue]]:
        """Its ops, now on the program's own values, and its results."""
        refinements: list[Operation] = []
        for value, stand_in in self._stand_ins.items():
            if isinstance(stand_in, BlockArgument) and stand_in.first_use is not None:
                if stand_in.type != value.type:
                    place = getattr(defining_op(value), "location", UNKNOWN_LOC)
                    refinements.append(new_op(Identity, [value], [stand_in.type], {}, {}, place))
                    value = refinements[-1].results[0]
                replace_uses(stand_in, value)
        *ops, ending = ops_of(self._block)
        results = list(operands_of(ending))
        erase(ending)
        return [*refinements, *map(self._block.detach_op, ops)], results
