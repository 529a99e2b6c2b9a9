"""`--check`: runs a program before and after its passes, and blames the first that changes it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.passes import ModulePass

from tosa_lite.checking.comparison import (
    Tolerance,
    Work,
    first_difference,
    output_histories,
    quantization_step,
)
from tosa_lite.checking.inputs import Style
from tosa_lite.checking.onnx_noise import is_within_noise, noisy_runs
from tosa_lite.checking.runners import DEFAULT, backend
from tosa_lite.checking.trials import Runner, Trial, fair_styles, first_trial, further_trials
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
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.numerics import Array

_GIVEN = Style("the given inputs")
_ROUNDS = 4  # for small inputs, on the backend that starts at once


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


def _slack(backend_name: str, result: ModuleOp, outputs: int) -> Sequence[Tolerance | None]:
    """What a backend adds to each output's tolerance."""
    # In a deep quantized network one flipped rounding grows to several steps on any backend.
    only_steps = backend_name != "qnn-htp" and any(
        op.name.startswith("qnn.") for op in walk(result)
    )
    module = backend("qnn-htp" if only_steps else backend_name)
    own = getattr(module, "tolerance", None)
    slack = own(result) if own else getattr(module, "TOLERANCE", None)
    each = [slack] * outputs if slack is None or isinstance(slack, Tolerance) else slack
    return [t and Tolerance(steps=t.steps, zero_signs=True) for t in each] if only_steps else each


class _FunctionCheck:
    def __init__(self, check: Check, function: FuncOp, result: ModuleOp) -> None:
        self._check, self._function, self._result = check, function, result
        self._name = function.sym_name.data
        self._backend = backend(check.backend)
        self._histories = output_histories(function) if len(function.body.blocks) == 1 else []
        self._slack = _slack(check.backend, result, len(self._histories))
        self._reference = DEFAULT  # the backend on which the original ran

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
        run = _runner(check.original, self._name, DEFAULT)
        if check.inputs is not None:
            yield Trial(_GIVEN, (), check.inputs, run(check.inputs))
            return
        fp16 = getattr(self._backend, "TAME_INPUTS", False)
        styles = fair_styles(function, check.original, self._result, fp16=fp16)
        errors = []
        is_tosa = all(op.name.startswith(("tosa.", "func.")) for op in walk(check.original))
        for name in ("arm", DEFAULT) if check.backend == "arm" and is_tosa else (DEFAULT,):
            run = _runner(check.original, self._name, name)
            try:
                first = first_trial(function, run, check.seed, styles[0])
            except EvaluationError as error:
                errors.append(error)
                continue
            self._reference = name
            yield first
            rounds = _ROUNDS if check.backend == DEFAULT else 1
            yield from further_trials(function, run, check.seed, styles, first, rounds)
            return
        raise _NothingRan(*errors[-1].diagnostics)

    def _problem(self, module: ModuleOp, backend_name: str, trial: Trial) -> str | None:
        try:
            outputs = _runner(module, self._name, backend_name)(trial.inputs)
        except EvaluationError as error:
            if backend_name != DEFAULT and self._problem(module, DEFAULT, trial) is None:
                raise  # the backend cannot run it, which says nothing about the passes
            return f"@{self._name} no longer runs ({error.diagnostics[0].message})"
        if len(outputs) != len(trial.outputs):
            return f"@{self._name} has {len(outputs)} outputs instead of {len(trial.outputs)}"
        noisy = cache(partial(noisy_runs, self._check.original, module, self._name, trial.inputs))
        returned = self._function.body.block.last_op.operands  # type: ignore[union-attr]
        for index, (history, before, after) in enumerate(
            zip(self._histories, trial.outputs, outputs)
        ):
            if trial.style.has_extremes and history.work is Work.SUMMED:
                continue
            tolerance = history.tolerance
            if (slack := self._slack[index]) is not None:
                tolerance = tolerance.or_looser(slack)
            step = tolerance.steps * quantization_step(returned[index])
            tolerance = tolerance._replace(absolute=max(tolerance.absolute, step))
            for a, b in _arrays(before, after):
                if (difference := first_difference(a, b, tolerance)) is None:
                    continue
                is_tensor = a is before  # and not a part of a sequence
                if not (is_tensor and is_within_noise(a, b, [run[index] for run in noisy()])):
                    return f"output {index} of @{self._name} {difference}"
        return None

    def _culprit(self, trial: Trial) -> str:
        """Runs the passes again, one at a time."""
        check, module = self._check, self._check.original.clone()
        with reporting_to(None), suppress(Error):
            for step in check.passes:
                step.apply(check.context, module)
                if self._problem(module, self._reference, trial) is not None:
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
