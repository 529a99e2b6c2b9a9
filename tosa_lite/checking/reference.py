"""Runs the original on one set of inputs, and keeps every value."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, Region, SSAValue

from tosa_lite.checking.original import Original
from tosa_lite.checking.runners.numpy_runner import run_node_independently
from tosa_lite.checking.runners.profile import OpenElements
from tosa_lite.checking.ties import are_tied, top_k_axis
from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.evaluation import Evaluator, conform_inputs
from tosa_lite.evaluation.evaluator import as_declared
from tosa_lite.ir.diagnostics import EvaluationError, about
from tosa_lite.ir.domains import Finite
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.limits import MAX_LOOP_ITERATIONS
from tosa_lite.ir.nesting import values_read_by
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import operands_of
from tosa_lite.numerics import Array
from tosa_lite.numerics.elements import I32, Element, is_float_array

_ARBITRARY_CHOICES = 3

# What stands in the place of a value, given what was computed for it.
Overrides = Mapping[SSAValue, Callable[[Array], Array]]


def is_numeric(value: object) -> bool:
    """ONNX values may also be strings, sequences or absent, and TOSA's may be shapes."""
    return isinstance(value, np.ndarray) and value.dtype.kind not in "OSUc"


def is_64_bit_integers(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.dtype in (np.int64, np.uint64)


class TooLong(EvaluationError):
    """Generated inputs made a loop run for longer than `Limits` allow."""

    def __init__(self) -> None:
        super().__init__("a loop runs for too long on generated inputs")


class Stepper(Evaluator):
    """Runs single ops of a function, on values that the caller holds."""

    def __init__(self, module: ModuleOp, max_iterations: int = MAX_LOOP_ITERATIONS) -> None:
        super().__init__(module, run_node_independently)
        self.iterations, self._max_iterations = 0, max_iterations
        self.regions_run: set[Region] = set()

    def results_of(self, op: Operation, values: Mapping[SSAValue, Any]) -> list[Any]:
        if op.regions:
            self.bind({value: values[value] for value in values_read_by(op) if value in values})
        return self.step(op, [values[value] for value in operands_of(op)])

    def run(self, region: Region, arguments: Sequence[Array]) -> list[Array]:
        self.regions_run.add(region)
        return super().run(region, arguments)

    def count_iteration(self) -> None:
        super().count_iteration()
        self.iterations += 1
        if self.iterations > self._max_iterations:
            raise TooLong


class Limits(NamedTuple):
    """Values past which generated inputs ask more than the result promises."""

    narrows_integers: bool = False  # i64 became i32
    largest_float: float | None = None  # of a backend that computes in a narrow type
    tie_precision: Element | None = None  # of a backend that orders a TopK's ties as it likes
    backend_leaves_open: OpenElements | None = None
    has_extremes: bool = False  # whether a sum of such inputs overflows depends on its order
    max_bytes: int | None = None  # of all that is computed
    max_iterations: int = MAX_LOOP_ITERATIONS


class Reference:
    """`computed` holds what each op gave, and `passed` what its users got: they differ by
    `overrides`. `open` marks the elements for which any value is right."""

    def __init__(
        self,
        original: Original,
        inputs: Sequence[Array],
        limits: Limits,
        overrides: Overrides | None = None,
    ) -> None:
        self.original, self.limits = original, limits
        self.computed: dict[SSAValue, Any] = {}
        self.passed: dict[SSAValue, Any] = {}
        self.open: dict[SSAValue, Array] = {}
        self.byte_size = 0
        self.overrides = overrides or {}
        self._stepper = Stepper(original.module, limits.max_iterations)
        self.regions_run = self._stepper.regions_run
        function = original.function
        if len(function.body.blocks) > 1:
            raise EvaluationError(about(function, "has branches, which cannot be run"))
        for argument, array in zip(function.args, conform_inputs(function, inputs)):
            self._keep(argument, as_declared(array, type_of(argument)))
        with np.errstate(all="ignore"):
            for op in original.ops:
                self._run(op)
        self.iterations = self._stepper.iterations

    @property
    def inputs(self) -> list[Any]:
        return [self.passed[argument] for argument in self.original.function.args]

    def _keep(self, value: SSAValue, array: Any) -> None:
        override = self.overrides.get(value)
        self.computed[value] = array
        self.passed[value] = array if override is None else override(array)
        if is_numeric(array):
            self.byte_size += array.nbytes
            if (beyond := self._beyond_limits(array)) is not None:
                self._mark_open(value, beyond)

    def _run(self, op: Operation) -> None:
        if self.original.is_folded(op):
            if op not in self.original.folded:
                self.original.folded[op] = self._stepper.results_of(op, self.passed)
            for result, array in zip(op.results, self.original.folded[op]):
                self.computed[result] = self.passed[result] = array
            return
        for result, array in zip(op.results, self._stepper.results_of(op, self.passed)):
            self._keep(result, array)
        if self.limits.max_bytes is not None and self.byte_size > self.limits.max_bytes:
            raise EvaluationError(about(op, "makes tensors that are too large to try"))
        self.original.learn(op, [self.passed[operand] for operand in operands_of(op)])
        self._mark_unspecified(op)
        if self.open and not self.open.keys().isdisjoint(values_read_by(op)):
            self._spread_open(op)

    def _mark_open(self, value: SSAValue, where: Array | bool) -> None:
        array = self.computed[value]
        if is_numeric(array) and np.any(where):
            self.open[value] = np.broadcast_to(where | self.open.get(value, False), array.shape)

    def _beyond_limits(self, array: Array) -> Array | None:
        if self.limits.narrows_integers and is_64_bit_integers(array):
            return (array < I32.lowest) | (array > I32.highest)
        if self.limits.largest_float is not None and is_float_array(array):
            return ~(np.abs(array) <= self.limits.largest_float)
        return None

    def _mark_unspecified(self, op: Operation) -> None:
        precision = self.limits.tie_precision
        if precision is not None and (axis := top_k_axis(op)) is not None:
            found, indices = op.results
            among = self.passed[op.operands[0]]
            self._mark_open(indices, are_tied(self.computed[found], among, axis, precision))
        leaves_open = self.limits.backend_leaves_open
        if leaves_open is not None and (where := leaves_open(op, self.passed)) is not None:
            self._mark_open(op.results[0], where)
        effect = self.original.effect(op)
        is_composite = effect is Effect.SUMS or (effect is Effect.ROUNDS and isinstance(op, OnnxOp))
        if self.limits.has_extremes and is_composite:
            for result in op.results:
                self._mark_open(result, type_of(result).element.is_float)
        for operand, domain in self.original.domains(op):
            if isinstance(domain, Finite):
                self._mark_outside(op, self.passed[operand], domain)

    def _mark_outside(self, op: Operation, operand: Any, domain: Finite) -> None:
        """An element outside the domain leaves its own result open, or else all of them."""
        if not (is_numeric(operand) and is_float_array(operand) and operand.size):
            return
        if domain.low < float(operand.min()) <= float(operand.max()) < domain.high:
            return
        wide = operand.astype(np.float64)
        is_between = (wide > domain.low) & (wide < domain.high)
        outside = np.isnan(wide) if domain.saturates else ~is_between
        is_pointwise = self.original.effect(op) in (Effect.EXACT, Effect.ROUNDS)
        for result in op.results:
            keeps_places = is_pointwise and np.shape(self.computed[result]) == operand.shape
            self._mark_open(result, outside if keeps_places else True)

    def _spread_open(self, op: Operation) -> None:
        """An element is open if it changes when the open elements of the operands do."""
        values = {value: self.passed[value] for value in values_read_by(op) if value in self.passed}
        unknown = [value for value in values if value in self.open and value not in self.overrides]
        if not unknown:
            return
        if op.regions or any(self.open[value].all() for value in unknown):
            for result in op.results:
                self._mark_open(result, True)
            return
        for choice in range(_ARBITRARY_CHOICES):
            for value in unknown:
                array = self.passed[value]
                values[value] = np.where(self.open[value], _arbitrary_value(array, choice), array)
            try:
                others = self._stepper.results_of(op, values)
            except EvaluationError:
                others = [None] * len(op.results)
            for result, other in zip(op.results, others):
                self._mark_open(result, _changed(self.computed[result], other))


def _arbitrary_value(like: Array, choice: int) -> Array:
    if is_float_array(like):
        values: tuple[Any, ...] = (-np.inf, 0, np.inf)
    elif like.dtype == bool:
        values = (False, True, True)
    else:
        values = (np.iinfo(like.dtype).min, 1, np.iinfo(like.dtype).max)
    return np.array(values[choice]).astype(like.dtype)


def _changed(first: Any, second: Any) -> Array | bool:
    if not (is_numeric(first) and is_numeric(second)) or first.shape != second.shape:
        return True
    return (first != second) & ((first == first) | (second == second))
