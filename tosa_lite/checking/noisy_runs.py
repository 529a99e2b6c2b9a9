"""Runs ops of the original with their rounding pushed to what a right implementation may do."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Sequence
from enum import Enum
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from tosa_lite.checking.reference import Reference, Stepper, is_numeric
from tosa_lite.checking.tolerances import Tolerances
from tosa_lite.checking.traits import holds_ops
from tosa_lite.ir.diagnostics import EvaluationError
from tosa_lite.ir.nesting import values_read_by
from tosa_lite.ir.op import constant_of
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import is_float_array, widened


class Push(Enum):
    UP = 1
    DOWN = -1
    RANDOM = 0


class NoisyRun(Stepper):
    """Runs a stretch with each result pushed by its allowance; at random, each operand too."""

    def __init__(
        self, reference: Reference, tolerances: Tolerances, push: Push, seed: int, extra_steps: int
    ) -> None:
        super().__init__(reference.original.module)
        self._reference, self._original, self._tolerances = (
            reference,
            reference.original,
            tolerances,
        )
        self._push, self._extra_steps = push, extra_steps
        self._random = np.random.default_rng(seed)
        self._since_rounding: list[Operation] = []

    def result(self, ops: Sequence[Operation], last: SSAValue) -> Any:
        """What `ops` now give for `last`, which is not pushed itself if it is a float."""
        reference, self._last = self._reference, last
        changed: dict[SSAValue, Any] = {}
        values = ChainMap(changed, reference.passed)
        for op in ops:
            is_unchanged = changed.keys().isdisjoint(values_read_by(op))
            has_noisy_operands = self._push is Push.RANDOM and self._tolerances.operand_noise(op)
            if op in self._original.weight_ops:
                continue
            if is_unchanged and not has_noisy_operands and not holds_ops(op):
                results = self._pushed(op, [reference.computed[each] for each in op.results])
            else:
                try:
                    results = self.results_of(op, values)
                except EvaluationError:  # the noise reached a size or an index
                    return None
            for result, array in zip(op.results, results):
                if array is not reference.passed[result]:
                    changed[result] = array
        return values[last]

    def step(self, op: Operation, arguments: list[Any]) -> list[Any]:
        noise = self._tolerances.operand_noise(op) if self._push is Push.RANDOM else 0
        if noise and self._original.whole_when_exact.isdisjoint(op.results):
            arguments = [
                self._noisy(value, array, noise) for value, array in zip(operands_of(op), arguments)
            ]
        return self._pushed(op, super().step(op, arguments))

    def _noisy(self, value: SSAValue, array: Any, noise: float) -> Any:
        if not (is_numeric(array) and is_float_array(array)):
            return array
        if value in self._original.constants or constant_of(value) is not None:
            return array
        return np.asarray(widened(array) * (1 + noise * self._direction(array))).astype(array.dtype)

    def _pushed(self, op: Operation, results: list[Any]) -> list[Any]:
        self._since_rounding.append(op)
        return [self._pushed_result(op, value, array) for value, array in zip(op.results, results)]

    def _pushed_result(self, op: Operation, value: SSAValue, array: Any) -> Any:
        if not is_numeric(array):
            return array
        if self._tolerances.is_quantized_rounding(op, value):
            steps = self._tolerances.steps(value, self._since_rounding) + self._extra_steps
            self._since_rounding = []
            if not steps:
                return array
            element = type_of(value).element
            moved = array + np.rint(steps * self._direction(array)).astype(np.int64)
            return np.asarray(np.clip(moved, element.lowest, element.highest)).astype(array.dtype)
        allowance = self._tolerances.allowance(op)
        if value is self._last or not (is_float_array(array) and any(allowance)):
            return array
        room = allowance.around(array)
        room[~np.isfinite(room)] = 0
        if value in self._original.whole_when_exact:
            room[array == np.rint(array)] = 0
        return np.asarray(widened(array) + room * self._direction(array)).astype(array.dtype)

    def _direction(self, like: Array) -> Array:
        if self._push is Push.RANDOM:
            return np.asarray(self._random.random(like.shape, np.float32) * 2 - 1)
        return np.array(self._push.value, np.float32)
