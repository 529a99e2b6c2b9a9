"""Whether a result must be exact, since an error of an ulp in it would grow to a whole step."""

from __future__ import annotations

from xdsl.ir import Operation, SSAValue

from tosa_lite.dialects import tosa
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import Op, splat_of
from tosa_lite.ir.xdsl_internals import users_of

_LOOKAHEAD = 4  # steps of arithmetic; after more, the original's own roundings decide


def feeds_a_decision(value: SSAValue) -> bool:
    """Whether it is soon rounded, cast to an integer or compared. Moves on the way do not count."""
    pending, steps_left_at = [(value, _LOOKAHEAD)], dict[Operation, int]()
    while pending:
        value, steps = pending.pop()
        for user in users_of(value):
            if not isinstance(user, Op) or steps_left_at.get(user, -1) >= steps:
                continue
            steps_left_at[user] = steps
            if user.IS_ELEMENTWISE and user.is_stepwise:
                if not _tests_only_a_sign_or_nan(user, value, is_direct=steps == _LOOKAHEAD):
                    return True
            elif user.effect <= Effect.SELECTS:
                pending += [(result, steps) for result in user.results]
            elif user.IS_ELEMENTWISE and steps:
                pending += [(result, steps - 1) for result in user.results]
    return False


def _tests_only_a_sign_or_nan(op: Op, value: SSAValue, *, is_direct: bool) -> bool:
    """An estimate has the right sign, but a difference from it need not."""
    if not isinstance(op, tosa.Comparison):
        return False
    other = op.input2 if op.input1 is value else op.input1
    return other is value or (is_direct and splat_of(other) == 0)
