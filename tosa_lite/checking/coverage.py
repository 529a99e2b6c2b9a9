"""Notes what the trials left unexercised, and makes inner values that reach it."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from xdsl.ir import Operation, Region, SSAValue

from tosa_lite.checking.lockstep import MAX_STRETCH
from tosa_lite.checking.original import Original
from tosa_lite.checking.reference import Overrides, Reference, is_numeric
from tosa_lite.ir.diagnostics import Diagnostic, about
from tosa_lite.ir.domains import Positive, Thresholds
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import constant_of, defining_op
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import is_float_array, widened

GAINS = (4.0, 4000.0)  # over a bound: the second is for values that shrink on their way to it
_MOSTLY = 0.5
_NEARLY_ALL = 0.99


class _Side(NamedTuple):
    """The values of a clamp's operand on one side of a bound."""

    op: Operation
    operand: SSAValue
    bound: float
    is_above: bool


class Coverage:
    def __init__(self, original: Original, result_ops: Sequence[Operation]) -> None:
        self._original = original
        untouched = original.untouched_by(result_ops)
        self._unreached = [
            side for op in original.ops if op not in untouched for side in self._sides(op)
        ]
        self._invalid = {
            operand: op
            for op in original.ops
            for operand, domain in original.domains(op)
            if isinstance(domain, Positive)
        }
        self._regions_run: set[Region] = set()
        self._dead_outputs = {
            value for value in original.outputs if value not in original.constants
        }
        self._has_live_trial = not (self._dead_outputs and original.function.args)
        # A few clamps and moves may be constant by design. A network never is.
        self._may_be_constant = all(original.effect(op) < Effect.SUMS for op in original.ops)

    def _sides(self, op: Operation) -> Iterator[_Side]:
        if self._original.effect(op) is not Effect.SELECTS:
            return
        for operand, domain in self._original.domains(op):
            element = type_of(operand).element
            for bound in domain.values if isinstance(domain, Thresholds) else ():
                if element.lowest < bound and abs(bound) < element.largest_finite / 2:
                    yield from (_Side(op, operand, bound, side) for side in (False, True))

    def note(self, reference: Reference) -> None:
        """Of a trial that was compared."""
        self._regions_run |= reference.regions_run
        self._unreached = [side for side in self._unreached if not _reaches(side, reference)]
        for operand in list(self._invalid):
            if _is_valid_root(reference.passed[operand]):
                del self._invalid[operand]
        for output in list(self._dead_outputs):
            judged = _judged_numbers(output, reference)
            if judged is None:
                continue
            is_varied = judged.size <= 1 or bool((judged != judged[0]).any())
            self._has_live_trial |= is_varied or self._may_be_constant
            if is_varied:
                self._dead_outputs.remove(output)

    def gains_from(self, reference: Reference) -> bool:
        """Whether a trial would cover anything new."""
        return (
            not reference.regions_run <= self._regions_run
            or any(_reaches(side, reference) for side in self._unreached)
            or any(_is_valid_root(reference.passed[operand]) for operand in self._invalid)
        )

    @property
    def has_dead_outputs(self) -> bool:
        return bool(self._dead_outputs)

    def valid_roots(self, matched: Container[SSAValue]) -> Overrides:
        """Positive values for the roots and logarithms that always had negative ones."""
        return {site: np.abs for operand in self._invalid for site in self._sites(operand, matched)}

    def past_bounds(self, matched: Container[SSAValue], gain: float, seed: int) -> Overrides:
        sizes: dict[SSAValue, float] = {}
        for side in self._unreached:
            for site in self._sites(side.operand, matched):
                sizes[site] = max(sizes.get(site, 1), abs(side.bound))
        return {site: partial(_spread, size * gain, seed) for site, size in sizes.items()}

    def other_branches(self, matched: Container[SSAValue]) -> Overrides:
        overrides: dict[SSAValue, Callable[[Array], Array]] = {}
        for op in self._original.ops:
            condition = _condition_of(op) if self._skipped_regions(op) else None
            if condition is not None and condition in matched:
                overrides[condition] = _negated
        return overrides

    def _sites(self, operand: SSAValue, matched: Container[SSAValue]) -> Iterator[SSAValue]:
        """The nearest matched tensors before an operand that may hold any value: inputs and sums.

        A rewrite may rightly rely on the range of any other.
        """
        pending, seen = [operand], {operand}
        while pending and len(seen) < MAX_STRETCH:
            value = pending.pop()
            op = defining_op(value)
            if op is None:
                if type_of(value).element.is_float:
                    yield value
            elif value in matched and self._follows_sum(value, matched):
                yield value
            else:
                fresh = [
                    x for x in op.operands if x not in seen and x not in self._original.constants
                ]
                pending += fresh
                seen.update(fresh)

    def _follows_sum(self, value: SSAValue, matched: Container[SSAValue]) -> bool:
        stretch = self._original.stretch(value, matched, MAX_STRETCH)
        effects = [self._original.effect(op) for op in stretch]
        element = type_of(value).element
        is_real = element.is_float or (element.is_integer and element.bits <= 16)
        return is_real and Effect.SUMS in effects and Effect.SELECTS not in effects

    def _skipped_regions(self, op: Operation) -> list[Region]:
        skipped = [region for region in op.regions if region not in self._regions_run]
        if len(skipped) == len(op.regions):  # it was not reached, or ran whole in ONNX Runtime
            return []
        condition = _condition_of(op)
        is_decided = condition is not None and (
            condition in self._original.constants or constant_of(condition) is not None
        )
        return [] if is_decided else skipped

    def warnings(self) -> Iterator[Diagnostic]:
        for op in walk(self._original.module):
            if op.regions and self._skipped_regions(op):
                yield about(
                    op, "has a branch that never ran, so --check did not cover it", "warning"
                )
        if self._unreached:
            side, others = self._unreached[0], len({each.op for each in self._unreached}) - 1
            where = "above" if side.is_above else "below"
            message = f"never had a value {where} {side.bound:g}, so --check did not cover that"
            more = f"; likewise for {others} more" if others else ""
            yield about(side.op, message + more, "warning")
        if not self._has_live_trial:
            message = "gave mostly NaN or a constant on every trial, so --check shows little"
            yield about(self._original.function, f"{message}: give it --input", "warning")


def _judged_numbers(value: SSAValue, reference: Reference) -> Array | None:
    """A tensor's elements that are neither NaN nor open; or None, if most are."""
    values = reference.computed[value]
    if not is_numeric(values) or not values.size:
        return np.zeros(0)
    judged = values[(values == values) & ~reference.open.get(value, np.False_)]
    return judged if judged.size > _MOSTLY * values.size else None


def _condition_of(op: Operation) -> SSAValue | None:
    """Of an op with regions, if it is a branch."""
    is_branch = op.operands and type_of(op.operands[0]).element.kind == "bool"
    return op.operands[0] if is_branch else None


def _reaches(side: _Side, reference: Reference) -> bool:
    values = reference.passed[side.operand]
    if not is_numeric(values) or not values.size:
        return True
    return bool((values > side.bound if side.is_above else values < side.bound).any())


def _is_valid_root(values: Array) -> bool:
    return not (is_numeric(values) and values.size) or bool(np.mean(values >= 0) > _NEARLY_ALL)


def _negated(condition: Array) -> Array:
    return np.asarray(~condition)


def _spread(size: float, seed: int, like: Array) -> Array:
    """Values of both signs, up to about `size`; for quantized numbers, any."""
    random = np.random.default_rng(seed)
    if not is_float_array(like):
        limits = np.iinfo(like.dtype)
        return np.asarray(random.integers(limits.min, limits.max + 1, like.shape), like.dtype)
    values = random.random(like.shape, np.float32) * 2 - 1
    largest = float(np.finfo(widened(like).dtype).max)
    return np.asarray(values * min(size, largest)).astype(like.dtype)
