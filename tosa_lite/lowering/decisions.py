"""Whether a result must be exact, since an error of an ulp in it would grow to a whole step."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import TypeAlias

from xdsl.dialects import func
from xdsl.ir import Operation, SSAValue
from xdsl.traits import IsTerminator

from tosa_lite.dialects import tosa
from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.nesting import values_defined_by
from tosa_lite.ir.op import Op, splat_of
from tosa_lite.ir.xdsl_internals import users_of
from tosa_lite.rewriting import Decline

_LOOKAHEAD = 4  # steps of arithmetic; after more, the original's own roundings decide

# Gives the detached ops that a node means, and a value for each of its results.
Understand: TypeAlias = Callable[
    [OnnxOp], AbstractContextManager[tuple[Sequence[Operation], Sequence[SSAValue | None]]]
]


def feeds_a_decision(value: SSAValue, understand: Understand | None = None) -> bool:
    """Whether it is soon rounded, cast to an integer or compared. Moves on the way do not count.

    An op whose meaning is not known may do any of these. So may a node, without `understand`.
    """
    with ExitStack() as open_nodes:
        return _Search(understand, open_nodes).finds_a_decision(value)


class _Search:
    def __init__(self, understand: Understand | None, open_nodes: ExitStack) -> None:
        self._understand = understand
        self._open_nodes = open_nodes
        self._understood: set[Operation] = set()
        self._stands_for: dict[SSAValue, list[SSAValue]] = {}  # the results of understood nodes

    def finds_a_decision(self, start: SSAValue) -> bool:
        pending, steps_left_at = [(start, _LOOKAHEAD)], dict[SSAValue, int]()
        while pending:
            value, steps = pending.pop()
            if steps_left_at.get(value, -1) >= steps:
                continue
            steps_left_at[value] = steps
            for user in list(users_of(value)):
                self._look_into(user)
            pending += [(result, steps) for result in self._stands_for.get(value, ())]
            for user in users_of(value):
                if user in self._understood or isinstance(user, func.ReturnOp):
                    continue
                if (holder := _control_flow_around(user)) is not None:
                    pending += [(passed, steps) for passed in values_defined_by(holder)]
                elif not isinstance(user, Op) or isinstance(user, OnnxOp):
                    return True
                elif user.is_stepwise:
                    if not _tests_only_a_sign_or_nan(user, value, is_direct=steps == _LOOKAHEAD):
                        return True
                elif user.effect <= Effect.SELECTS or isinstance(user, tosa.Cast):
                    pending += [(result, steps) for result in user.results]
                elif user.IS_ELEMENTWISE and steps:
                    pending += [(result, steps - 1) for result in user.results]
        return False

    def _look_into(self, node: Operation) -> None:
        """The ops that a node means become users of its operands, until the search ends."""
        if not isinstance(node, OnnxOp) or self._understand is None or node in self._understood:
            return
        if _control_flow_around(node) is not None:
            return
        try:
            _, values = self._open_nodes.enter_context(self._understand(node))
        except Decline:
            return
        self._understood.add(node)
        for value, result in zip(values, node.results):
            if value is not None:
                self._stands_for.setdefault(value, []).append(result)


def _control_flow_around(op: Operation) -> Operation | None:
    """The branch or loop that an op is, or that it ends a region of."""
    if op.regions:
        return op
    return op.parent_op() if op.has_trait(IsTerminator, value_if_unregistered=False) else None


def _tests_only_a_sign_or_nan(op: Op, value: SSAValue, *, is_direct: bool) -> bool:
    """An estimate has the right sign, but a difference from it need not."""
    if not isinstance(op, tosa.Comparison):
        return False
    other = op.input2 if op.input1 is value else op.input1
    return other is value or (is_direct and splat_of(other) == 0)
