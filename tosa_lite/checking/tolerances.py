"""How far a right implementation of one op of the original may be from the reference."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from xdsl.ir import Operation, SSAValue

from tosa_lite.checking.original import Original, position_of
from tosa_lite.checking.runners.profile import Slack
from tosa_lite.checking.traits import holds_ops, ops_run_by
from tosa_lite.ir.approximations import ErrorBound, StatedErrors
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.locations import origin_of
from tosa_lite.ir.op import defining_op
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import F32, Element, float_info, widened


class _Bound(NamedTuple):
    least: float
    epsilons: int  # of the op's coarsest float type

    def at(self, epsilon: float) -> float:
        return max(self.least, self.epsilons * epsilon)


_RELATIVE = _Bound(2.0**-18, 2)
_OF_TYPICAL = _Bound(2.0**-14, 4)  # terms of a sum cancel
_NEAR_ZERO = _Bound(2.0**-21, 1)  # tanh, erf, exp(x) - 1 and the like have an absolute error

_TYPICAL_QUANTILE = 0.1  # low, so that large values do not hide the small ones beside them
_TYPICAL_SAMPLES = 1021
_MAX_QUANTIZED_BITS = 16


class Allowance(NamedTuple):
    """An element may be off by the sum of these."""

    relative: float = 0.0  # of the element
    of_typical: float = 0.0  # of the tensor's small values
    of_largest: float = 0.0
    absolute: float = 0.0

    def around(self, expected: Array) -> Array:
        sizes = np.abs(widened(expected))
        floor = self.absolute
        if self.of_typical:
            floor += self.of_typical * _typical(sizes)
        if self.of_largest:
            floor += self.of_largest * float(sizes.max(where=np.isfinite(sizes), initial=0))
        return np.asarray(sizes * self.relative + floor)


def _typical(sizes: Array) -> float:
    sample = sizes.flat[:: sizes.size // _TYPICAL_SAMPLES | 1]
    sample = np.sort(sample[(sample > 0) & np.isfinite(sample)])
    return float(sample[int(sample.size * _TYPICAL_QUANTILE)]) if sample.size else 0.0


class Tolerances:
    def __init__(self, original: Original, stated: StatedErrors, slack: Slack | None) -> None:
        self.slack = slack
        self._original, self._by_origin = original, stated
        self._stated = {position_of(origin): bound for origin, bound in stated.items()}
        self._allowances: dict[Operation, Allowance] = {}

    def for_stretch(self, ops: Sequence[Operation]) -> Tolerances:
        """A backend computes a quantized stretch on integers, so only its steps apply there."""
        has_float_slack = self.slack is not None and self.slack.precision is not None
        return self._in_steps if has_float_slack and any(map(self.rounds_to_steps, ops)) else self

    @cached_property
    def _in_steps(self) -> Tolerances:
        slack = (self.slack or Slack())._replace(precision=None, of_largest=0)
        return Tolerances(self._original, self._by_origin, slack)

    def rounds_to_steps(self, op: Operation) -> bool:
        return any(self.is_quantized_rounding(op, result) for result in op.results)

    def allowance(self, op: Operation) -> Allowance:
        """For the op's float results. An op that holds others has none of its own."""
        if op not in self._allowances:
            own, stated = self._rounding(op), self._stated_for(op)
            self._allowances[op] = own._replace(
                relative=own.relative + stated.relative, absolute=own.absolute + stated.absolute
            )
        return self._allowances[op]

    def operand_noise(self, op: Operation) -> float:
        """A right implementation gives the exact result of operands that are this far off."""
        return self._rounding(op).relative if any(self.allowance(op)) else 0.0

    def is_exact(self, op: Operation) -> bool:
        if holds_ops(op):
            return all(map(self.is_exact, ops_run_by(op)))
        return not (self.rounds_to_steps(op) or any(self.allowance(op)))

    def is_quantized_rounding(self, op: Operation, result: SSAValue) -> bool:
        """Whether a result is a real number that was rounded to a narrow integer."""
        element = type_of(result).element
        if not element.is_integer or element.bits > _MAX_QUANTIZED_BITS or holds_ops(op):
            return False
        elements = [element, *(type_of(operand).element for operand in operands_of(op))]
        has_reals = any(each.is_float or each.quantization for each in elements)
        return has_reals and self._original.effect(op) >= Effect.ROUNDS

    def steps(self, result: SSAValue, before: Sequence[Operation]) -> int:
        """How far any share of a quantized result may be off, given the ops that lead to it."""
        steps = sum(self._stated_for(op).steps for op in before)
        if self.slack is None:
            return steps
        sums = any(self._original.effect(op) is Effect.SUMS for op in before)
        by_bits = self.slack.steps_after_sum if sums else self.slack.steps
        return steps + by_bits.get(type_of(result).element.bits, 0)

    def awaits_steps(self, value: SSAValue) -> bool:
        """Whether a float's error was stated in steps, so that it is judged once quantized."""
        op = defining_op(value)
        return (
            op is not None and bool(self._stated_for(op).steps) and type_of(value).element.is_float
        )

    def _stated_for(self, op: Operation) -> ErrorBound:
        if not self._stated:
            return ErrorBound()
        return self._stated.get(position_of(origin_of(op.location)), ErrorBound())

    def _rounding(self, op: Operation) -> Allowance:
        elements = {type_of(value).element for value in (*operands_of(op), *op.results)}
        floats = [element for element in elements if element.is_float]
        if not floats or holds_ops(op):
            return Allowance()
        effect, slack = self._original.effect(op), self.slack or Slack()
        if slack.precision is not None:
            floats.append(slack.precision)
        elif effect < Effect.ROUNDS:
            return Allowance()
        # f64 counts as f32, to which it may be narrowed.
        epsilon = max(float(float_info(element).eps) for element in (*floats, F32))

        allowance = Allowance(_RELATIVE.at(epsilon), absolute=_underflow(floats, slack))
        if effect < Effect.ROUNDS:
            return allowance
        allowance = allowance._replace(of_largest=slack.of_largest)
        if effect is Effect.SUMS:
            allowance = allowance._replace(of_typical=_OF_TYPICAL.at(epsilon))
        if len(op.operands) == 1:
            near_zero = _NEAR_ZERO.at(epsilon) if effect is Effect.ROUNDS else _NEAR_ZERO.least
            allowance = allowance._replace(absolute=allowance.absolute + near_zero)
        return allowance


def _underflow(floats: Sequence[Element], slack: Slack) -> float:
    """Results may round among the subnormals, and a device may flush them."""
    spacing = max(float(float_info(element).smallest_subnormal) for element in floats)
    return max(2 * spacing, float(float_info(slack.precision or F32).tiny))
