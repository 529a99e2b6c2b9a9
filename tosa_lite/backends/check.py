"""`--check`: runs a program before and after its passes, and blames the first that changes it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.passes import ModulePass

from tosa_lite.backends import DEFAULT, backend
from tosa_lite.backends.trials import Runner, Trial, first_trial
from tosa_lite.evaluation.comparison import (
    Tolerance,
    Work,
    first_difference,
    output_histories,
    quantization_step,
)
from tosa_lite.evaluation.inputs import STYLES, Style, make_inputs
from tosa_lite.evaluation.signature import entry_function, functions_of, input_types, is_public
from tosa_lite.ir.diagnostics import (
    CheckError,
    Diagnostic,
    Error,
    EvaluationError,
    report,
    reporting_to,
)
from tosa_lite.ir.locations import origin_of
from tosa_lite.ir.types import type_of
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.numerics import Array

_GIVEN = Style("the given inputs")
_SMALL_INPUTS = 1 << 10  # elements; so few may all miss a special value, so they get more rounds
_ROUNDS_FOR_SMALL_INPUTS = 4


class _NothingRan(EvaluationError):
    pass


@dataclass(frozen=True)
class Check:
    """`original` is a copy from before `passes` ran."""

    original: ModuleOp
    passes: Sequence[ModulePass]
    context: Context
    backend: str = DEFAULT
    seed: int = 0
    function: str | None = None
    inputs: Sequence[Array] | None = None

    def against(self, result: ModuleOp) -> None:
        """Raises `CheckError` if any function's results differ, or if none could be run."""
        skipped, functions = [], self._functions()
        for function in functions:
            try:
                _FunctionCheck(self, function, result).run()
            except _NothingRan as error:
                name = f"@{function.sym_name.data}"
                skipped.append(
                    error.diagnostics[0]._replace(
                        message=f"{name} could not be run: {error.diagnostics[0].message}"
                    )
                )
        if len(skipped) == len(functions):
            nothing = "--check found nothing that it could run, so nothing was checked"
            raise CheckError(*skipped, Diagnostic("error", nothing, origin_of(result.location)))
        for problem in skipped:
            report(problem._replace(severity="warning", message=f"not checked: {problem.message}"))

    def _functions(self) -> list[FuncOp]:
        if self.function is not None or self.inputs is not None:
            return [entry_function(self.original, self.function)]
        functions = functions_of(self.original)
        return [*filter(is_public, functions)] or functions


def _runner(module: ModuleOp, name: str, backend_name: str) -> Runner:
    """Inputs made for the original also serve a signature that a pass has narrowed."""
    types = input_types(entry_function(module, name))

    def run(inputs: Sequence[Array]) -> list[Array]:
        with np.errstate(all="ignore"):
            fitted = [
                x if t.element.kind == "opaque" else x.astype(t.element.dtype, copy=False)
                for x, t in zip(inputs, types)
            ]
        return backend(backend_name).run(module, fitted, name)

    return run


def _has_wide_types(module: ModuleOp) -> bool:
    values = (v for op in walk(module) for v in (*op.operands, *op.results))
    return any(type_of(v).is_tensor and type_of(v).element.bits == 64 for v in values)


class _FunctionCheck:
    def __init__(self, check: Check, function: FuncOp, result: ModuleOp) -> None:
        self._check, self._function, self._result = check, function, result
        self._name = function.sym_name.data
        self._backend = backend(check.backend)
        self._histories = output_histories(function) if len(function.body.blocks) == 1 else []
        own = getattr(self._backend, "tolerance", None)
        slack = own(result) if own else getattr(self._backend, "TOLERANCE", None)
        if slack is None or isinstance(slack, Tolerance):
            slack = [slack] * len(self._histories)
        self._slack: Sequence[Tolerance | None] = slack
        # The HTP computes in fp16, which has none of float32's special values and fewer ties.
        for_qnn = any(op.name.startswith("qnn.") for op in walk(result))
        self._is_tame = for_qnn or getattr(self._backend, "TAME_INPUTS", False)

    def run(self) -> None:
        for trial in self._trials():
            problem = self._problem(self._result, self._check.backend, trial)
            if problem is not None:
                message = (
                    f"--check failed: {self._culprit(trial)}: {problem}, on {trial.style.name}"
                )
                raise CheckError(Diagnostic("error", message, origin_of(self._function.location)))

    def _trials(self) -> Iterator[Trial]:
        """Inputs on which the original has a result, with that result."""
        check, function = self._check, self._function

        def run(inputs: Sequence[Array]) -> list[Array]:
            return backend(DEFAULT).run(check.original, inputs, self._name)

        if check.inputs is not None:
            yield Trial(_GIVEN, 0, check.inputs, run(check.inputs))
            return
        try:
            first = first_trial(function, run, check.seed, fits_fp16=self._is_tame)
        except EvaluationError as error:
            if check.backend != "arm":
                raise _NothingRan(*error.diagnostics) from None
            run = _runner(check.original, self._name, check.backend)  # type: ignore[assignment]
            try:
                first = first_trial(function, run, check.seed)
            except EvaluationError:
                raise _NothingRan(*error.diagnostics) from None
        yield first
        few = check.backend == DEFAULT and sum(x.size for x in first.inputs) <= _SMALL_INPUTS
        for round_ in range(_ROUNDS_FOR_SMALL_INPUTS if few else 1) if function.args else ():
            for style in self._styles():
                if style != first.style or round_:
                    inputs = make_inputs(function, style, check.seed + round_, first.size)
                    try:
                        outputs = run(inputs)
                    except EvaluationError:
                        continue  # these values break a precondition, so any result is right
                    yield Trial(style, first.size, inputs, outputs)

    def _styles(self) -> list[Style]:
        if self._is_tame:
            return [style._replace(fits_fp16=True) for style in STYLES if style.is_tame]
        if _has_wide_types(self._check.original) and not _has_wide_types(self._result):
            # Narrowing is announced, and holds only for values that the narrow types can hold.
            wide = any(
                t.element.bits == 64 and t.element.is_integer for t in input_types(self._function)
            )
            return [s for s in STYLES if not (s.has_extremes or (wide and "lowest" in s.specials))]
        return list(STYLES)

    def _problem(self, module: ModuleOp, backend_name: str, trial: Trial) -> str | None:
        try:
            outputs = _runner(module, self._name, backend_name)(trial.inputs)
        except EvaluationError as error:
            if backend_name != DEFAULT and self._problem(module, DEFAULT, trial) is None:
                raise  # the backend cannot run it, which says nothing about the passes
            return f"@{self._name} no longer runs ({error.diagnostics[0].message})"
        if len(outputs) != len(trial.outputs):
            return f"@{self._name} has {len(outputs)} outputs instead of {len(trial.outputs)}"
        returned = self._function.body.block.last_op.operands  # type: ignore[union-attr]
        for index, (history, before, after) in enumerate(
            zip(self._histories, trial.outputs, outputs)
        ):
            if trial.style.has_extremes and history.work is Work.SUMMED:
                continue
            tolerance = history.tolerance
            if backend_name != DEFAULT and (slack := self._slack[index]) is not None:
                tolerance = tolerance.or_looser(slack)
            step = tolerance.steps * quantization_step(returned[index])
            tolerance = tolerance._replace(absolute=max(tolerance.absolute, step))
            for a, b in _arrays(before, after):
                if (difference := first_difference(a, b, tolerance)) is not None:
                    return f"output {index} of @{self._name} {difference}"
        return None

    def _culprit(self, trial: Trial) -> str:
        """Runs the passes again, one at a time."""
        check, module = self._check, self._check.original.clone()
        with reporting_to(None), suppress(Error):
            for step in check.passes:
                step.apply(check.context, module)
                if self._problem(module, DEFAULT, trial) is not None:
                    return f"pass '{step.name}' changed the results"
        return f"the '{check.backend}' backend gives other results than the original program"


def _arrays(before: object, after: object) -> Iterator[tuple[Array, Array]]:
    """ONNX values may also be sequences of tensors, or absent."""
    if isinstance(before, list) and isinstance(after, list):
        yield np.array(len(before)), np.array(len(after))
        for pair in zip(before, after):
            yield from _arrays(*pair)
    else:
        yield np.asarray(before), np.asarray(after)
