"""Judges one tensor against the stretch of the original that computes it from matched tensors.

Most tensors are within the allowance of their own op. For the elements that are not, the stretch
runs again with each op's rounding pushed to its limits, which shows how far each can rightly move:
a lot beside a tie or where terms cancel, and not at all where data is only moved.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from xdsl.ir import Operation, SSAValue

from tosa_lite.checking.comparison import describe_difference, other_shape
from tosa_lite.checking.noisy_runs import NoisyRun, Push
from tosa_lite.checking.reference import Reference, is_numeric
from tosa_lite.checking.tolerances import Tolerances
from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.op import defining_op
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import BOOL, is_float_array, widened

_MARGIN = 2  # over the largest move of a float that was seen
_PATIENCE = 8  # random runs in a row that explain little
_PROGRESS = 0.9  # a run must leave at most this share of the elements unexplained
_RARE_STEP_SHARE = 0.002
_LEAST_SIZE_FOR_A_RARE_STEP = 64


class Deviation(NamedTuple):
    """`error` and `tolerance` are those of the element that is nearest to failing."""

    error: float = 0.0
    tolerance: float = 0.0
    difference: str | None = None
    # Of all the errors, as a share of the values' range. For labels, the share that are wrong.
    largest: float = 0.0

    @property
    def strain(self) -> float:
        """The share of the tolerance that the error uses."""
        if not self.error or self.tolerance == np.inf:
            return 0.0
        return self.error / self.tolerance if self.tolerance else np.inf


class Stretch:
    """`ops` compute `value`, and the reference holds what they read."""

    def __init__(
        self,
        value: SSAValue,
        ops: Sequence[Operation],
        reference: Reference,
        tolerances: Tolerances,
    ) -> None:
        self.value, self.ops, self.reference = value, ops, reference
        self.tolerances = tolerances.for_stretch(ops)

    def judge(self, actual: Array, expected: Array, *, thoroughly: bool = True) -> Deviation:
        """Unless `thoroughly`, only the last op's own allowance counts."""
        if expected.shape != actual.shape:
            return Deviation(np.inf, 0.0, other_shape(expected, actual), np.inf)
        if (measured := self._measure(actual, expected, thoroughly)) is None:
            return Deviation()
        error, allowed = measured
        wrong, deviation = error > allowed, _nearest_to_failing(error, allowed)
        if not wrong.any():
            return deviation
        has_labels = expected.dtype in (bool, np.int32, np.int64)
        largest = wrong.mean() if has_labels else float(error.max()) / _range_of(expected)
        difference = describe_difference(expected, actual, wrong)
        return deviation._replace(difference=difference, largest=float(largest))

    def passing(self, actual: Array, expected: Array, *, thoroughly: bool) -> Deviation | None:
        """`judge`, for arrays of one shape, without the cost of describing a difference."""
        if (measured := self._measure(actual, expected, thoroughly)) is None:
            return Deviation()
        error, allowed = measured
        return None if (error > allowed).any() else _nearest_to_failing(error, allowed)

    def _measure(
        self, actual: Array, expected: Array, thoroughly: bool
    ) -> tuple[Array, Array] | None:
        """Each element's error and tolerance; or None if there is no error."""
        with np.errstate(all="ignore"):
            if expected.dtype == np.float64 and actual.dtype == np.float32:
                expected = expected.astype(np.float32)  # narrowing is announced
            if actual.dtype == expected.dtype and _same_bits(actual, expected):
                return None
            error = self._errors(actual, expected)
            if not error.any():
                return None
            allowed = self._own_allowance(expected)
            if (
                thoroughly
                and (wrong := error > allowed).any()
                and not all(map(self.tolerances.is_exact, self.ops))
            ):
                self._widen(allowed, wrong, actual, expected, error)
        return error, allowed

    def _errors(self, actual: Array, expected: Array) -> Array:
        error = distances(actual, expected)
        if self._keeps_zero_signs(actual, expected):
            is_flipped = (expected == 0) & (np.signbit(actual) != np.signbit(expected))
            error[is_flipped & (error == 0)] = np.finfo(error.dtype).tiny
        if (is_open := self.reference.open.get(self.value)) is not None:
            error[is_open] = 0
        return error

    def _keeps_zero_signs(self, actual: Array, expected: Array) -> bool:
        """TOSA lets a maximum of two zeros be either, so only pure moves must."""
        if self.tolerances.slack is not None or not (
            is_float_array(actual) and is_float_array(expected)
        ):
            return False
        original = self.reference.original
        return all(
            original.effect(op) is Effect.MOVES and not _picks_by_mask(op) for op in self.ops
        )

    def _own_allowance(self, expected: Array) -> Array:
        owner = defining_op(self.value)
        if owner is None or not is_float_array(expected):
            is_rounded = owner is not None and self.tolerances.is_quantized_rounding(
                owner, self.value
            )
            steps = self.tolerances.steps(self.value, self.ops) if is_rounded else 0
            return np.full(expected.shape, steps, np.float32)
        allowed = self.tolerances.allowance(owner).around(expected)
        allowed[~np.isfinite(allowed)] = 0
        return allowed

    def _widen(
        self, allowed: Array, wrong: Array, actual: Array, expected: Array, error: Array
    ) -> None:
        """Raises `allowed` at the wrong elements to what rounding explains."""
        centre, errors, own = expected[wrong], error[wrong], allowed[wrong]
        is_above = actual[wrong] > centre
        is_real = is_float_array(expected)
        is_quantized = any(map(self.tolerances.rounds_to_steps, self.ops))
        reach = own.copy()

        def run(push: Push, seed: int = 0, extra_steps: int = 0) -> Array:
            moved = NoisyRun(self.reference, self.tolerances, push, seed, extra_steps).result(
                self.ops, self.value
            )
            if not is_numeric(moved) or moved.shape != expected.shape:
                return own
            gaps = distances(moved[wrong], centre)
            if is_real:
                return own + gaps * (1 if is_quantized else _MARGIN)
            return gaps * ((moved[wrong] > centre) == is_above)

        def unexplained() -> int:
            return int(np.count_nonzero(errors > reach))

        for push in (Push.UP, Push.DOWN):
            if unexplained():
                reach = np.maximum(reach, run(push))
        rare, has_rare_steps = _rare_count(expected.size), is_quantized
        seed, patience = 0, _PATIENCE
        while (left := unexplained()) and patience:
            if has_rare_steps and left <= rare:
                one_step = np.maximum(run(Push.UP, extra_steps=1), run(Push.DOWN, extra_steps=1))
                reach, has_rare_steps = np.maximum(reach, one_step), False
                continue
            seed += 1
            reach = np.maximum(reach, run(Push.RANDOM, seed))
            patience = _PATIENCE if unexplained() <= _PROGRESS * left else patience - 1
        allowed[wrong] = reach


def _rare_count(size: int) -> float:
    """How many of a tensor's quantized numbers may be a step off, although they are near no tie."""
    return max(size * _RARE_STEP_SHARE, 1) if size >= _LEAST_SIZE_FOR_A_RARE_STEP else 0


def _nearest_to_failing(error: Array, allowed: Array) -> Deviation:
    with np.errstate(all="ignore"):
        worst = np.argmax(error / (allowed + np.finfo(allowed.dtype).tiny))
    return Deviation(float(error.flat[worst]), float(allowed.flat[worst]))


def _picks_by_mask(op: Operation) -> bool:
    """Whether a node picks elements by a mask, where ONNX Runtime loses a zero's sign."""
    elements = (type_of(operand).element for operand in operands_of(op))
    return isinstance(op, OnnxOp) and BOOL in elements


def _same_bits(first: Array, second: Array) -> bool:
    bits = f"u{first.itemsize}"
    return bool((first.view(bits) == second.view(bits)).all())


def _range_of(values: Array) -> float:
    numbers = values.astype(np.float64)
    finite = numbers[np.isfinite(numbers)]
    return float(finite.max(initial=0) - finite.min(initial=0)) or 1.0


def distances(first: Array, second: Array) -> Array:
    """|first - second|. NaN equals NaN, and is infinitely far from all else."""
    if is_float_array(first) or is_float_array(second):
        gaps = np.asarray(np.abs(widened(first) - widened(second)))
        if not np.isfinite(gaps).all():
            is_same = (first == second) | ((first != first) & (second != second))
            gaps = np.where(is_same, 0, np.where(np.isnan(gaps), np.inf, gaps))
        return gaps
    wide = np.float32 if max(first.itemsize, second.itemsize) <= 2 else np.float64
    gaps = np.abs(first.astype(wide) - second.astype(wide))
    return np.asarray(np.maximum(gaps, first != second))  # f64 does not hold every i64
