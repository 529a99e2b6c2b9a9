"""Applies rules until none is left to apply, merging equal constants and erasing dead ops."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from xdsl.ir import Block, Operation, SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.dialects.tosa.builder import Builder
from tosa_lite.ir.diagnostics import about, report
from tosa_lite.ir.op import defining_op, is_constant, is_pure
from tosa_lite.ir.usage import expect, expect_list, instance_of
from tosa_lite.ir.xdsl_internals import (
    erase,
    insert,
    operands_of,
    replace_uses,
    settle,
    value_at,
    walk,
)
from tosa_lite.rewriting import statistics
from tosa_lite.rewriting.constant_pool import ConstantPool
from tosa_lite.rewriting.rule import Decline, Rule

# Rules that converge rewrite an op a few times. This bound only stops those that do not.
_REWRITES_PER_OP = 32
_SPARE_REWRITES = 1 << 14


def apply_rules(root: Operation, rules: Iterable[Rule]) -> list[tuple[Operation, str]]:
    """Rewrites everything inside `root`. Returns the ops that rules declined, with the reasons.

    Each of those is also reported, as a remark.
    """
    expect("root", root, Operation, "a module or another op")
    driver = Driver(root, expect_list("rules", rules, instance_of(Rule), "made by @rule"))
    driver.run()
    return driver.finish()


class _Declined(NamedTuple):
    op: Operation  # held, so that no other op gets its `id`
    reasons: dict[str, None]  # a set that keeps its order


class Driver:
    def __init__(
        self, root: Operation, rules: Iterable[Rule], ignoring: Iterable[type[Operation]] = ()
    ) -> None:
        """No rule is tried on ops of the classes in `ignoring`."""
        self._root = root
        self._rules = list(rules)
        self._ignored = frozenset(ignoring)
        self._rules_by_class: dict[type[Operation], list[Rule]] = {cls: [] for cls in self._ignored}
        self._builder = Builder()  # it stays empty until a rule applies
        self._pools: dict[int, ConstantPool] = {}
        self._declined: dict[int, _Declined] = {}
        self._worklist: list[Operation] = []
        self._waiting: set[int] = set()
        self._unsettled: list[Operation] = []
        self.changed: list[Operation] = []  # new ops and those with new operands, erased or not
        self._rewrites_left = _SPARE_REWRITES

    def run(self) -> list[Operation]:
        """Visits every op once in program order, and again whenever its surroundings change.

        Returns the ops that it looked at.
        """
        ops = walk(self._root)
        self._rewrites_left += _REWRITES_PER_OP * len(ops)
        for op in ops:
            if _is_pooled(op) and op.parent is not None:
                self._pool(op.parent, op)
        self._worklist = []
        for op in reversed(ops):  # so that no rule works on, or makes room for, what is dead
            if op.parent is None:
                continue
            if is_dead(op):
                erase(op)
            elif type(op) not in self._ignored:
                self._worklist.append(op)
        self._waiting = set(map(id, self._worklist))
        return self.drain()

    def drain(self) -> list[Operation]:
        """Goes on after a `replace` from outside. Returns the ops that it looked at."""
        worklist, waiting, visited = self._worklist, self._waiting, []
        try:
            while worklist:
                op = worklist.pop()
                visited.append(op)
                waiting.discard(id(op))
                if op.parent is None:
                    continue
                if is_dead(op):
                    self._erase(op)
                elif self._rewrites_left > 0:
                    self._try_rules(op)
        finally:
            settle(self._unsettled)
            self._unsettled.clear()
        return visited

    def finish(self) -> list[tuple[Operation, str]]:
        if self._rewrites_left <= 0:
            report(about(self._root, "was left as it is now: its rules do not converge", "warning"))
        if not self._declined:
            return []
        ops = [op for op in walk(self._root) if id(op) in self._declined]
        left = [(op, "; ".join(self._declined[id(op)].reasons)) for op in ops]
        for op, reasons in left:
            report(about(op, f"was left: {reasons}", "remark", on_request=True))
        return left

    def _try_rules(self, op: Operation) -> None:
        rules = self._rules_by_class.get(type(op))
        if rules is None:
            rules = [rule for rule in self._rules if isinstance(op, rule.roots)]
            self._rules_by_class[type(op)] = rules
        if not rules:
            return
        self._declined.pop(id(op), None)
        builder = self._builder
        builder.location = op.location
        for rule in rules:
            outcome = rule.attempt(op, builder)
            if outcome is None:
                continue
            if not isinstance(outcome, Decline):
                self._builder = Builder()
                self._rewrites_left -= 1
                statistics.count(rule.name)
                self.replace(op, builder.ops, outcome)
                return
            self._declined.setdefault(id(op), _Declined(op, {})).reasons[str(outcome)] = None

    def replace(
        self, op: Operation, new_ops: Sequence[Operation], values: Sequence[SSAValue | None]
    ) -> None:
        """Puts detached ops before `op`, and `values` in the place of its results."""
        block = op.parent
        assert block is not None
        for result, value in zip(op.results, values):
            if value is not None:
                for user in replace_uses(result, value, self._unsettled):
                    self.changed.append(user)
                    self._revisit_user(user)
        for new in new_ops:
            if _is_pooled(new):
                self._pool(block, new)
            else:
                insert(block, new, before=op)
        self._erase(op)
        self.changed += new_ops
        for new in reversed(new_ops):
            self._revisit(new)

    def _pool(self, block: Block, constant: Operation) -> None:
        pool = self._pools.get(id(block))
        if pool is None:
            pool = self._pools[id(block)] = ConstantPool(block)
        twin = pool.admit(constant)
        if twin is not constant:
            old, new = value_at(constant.results, 0), value_at(twin.results, 0)
            for user in replace_uses(old, new, self._unsettled):
                self._revisit(user)
            erase(constant)

    def _revisit(self, op: Operation) -> None:
        if id(op) not in self._waiting:
            self._waiting.add(id(op))
            self._worklist.append(op)

    def _revisit_user(self, op: Operation) -> None:
        if type(op) is tosa.Reshape and (user := op.output.get_user_of_unique_use()) is not None:
            self._revisit(user)  # rules look through a reshape
        self._revisit(op)

    def _erase(self, op: Operation) -> None:
        operands = list(operands_of(op))
        for inner in walk(op) if op.regions else ():
            operands += operands_of(inner)
        erase(op)
        for value in operands:
            use, owner = value.first_use, defining_op(value)
            if use is not None and value.has_one_use():  # rules wait for a value to be theirs alone
                self._revisit_user(use.operation)
            if owner is not None and (use is None or value.has_one_use()):
                self._revisit(owner)


def _is_pooled(op: Operation) -> bool:
    """A constant with attributes, such as the name that its model gave it, keeps its place."""
    return is_constant(op) and not op.attributes


def is_dead(op: Operation) -> bool:
    for result in op.results:
        if result.first_use is not None:
            return False
    if not op.results:
        return False
    if op.regions and isinstance(op, tosa.ControlFlow):
        return all(is_pure(o) or isinstance(o, tosa.ControlFlow | tosa.Yield) for o in walk(op))
    return is_pure(op)
