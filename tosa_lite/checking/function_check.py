"""Checks one function: on the evaluator, and then on the backend that was asked for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from tosa_lite.checking import blame, on_backend
from tosa_lite.checking.compiled import SignatureMismatch
from tosa_lite.checking.fairness import fair_styles, narrows_integers
from tosa_lite.checking.faults import compare
from tosa_lite.checking.on_backend import Outcome, Run
from tosa_lite.checking.original import Original
from tosa_lite.checking.outputs_only import difference_of_outputs
from tosa_lite.checking.parts import Parts
from tosa_lite.checking.reference import Limits, Reference
from tosa_lite.checking.report import Report
from tosa_lite.checking.runners import DEFAULT
from tosa_lite.checking.schedule import Case, NothingRan, Schedule
from tosa_lite.checking.styles import Ordinary, Style
from tosa_lite.checking.tolerances import Tolerances
from tosa_lite.dialects.onnx import OnnxOp
from tosa_lite.ir.diagnostics import CheckError, Diagnostic, EvaluationError, report
from tosa_lite.ir.locations import origin_of
from tosa_lite.ir.xdsl_internals import walk

if TYPE_CHECKING:
    from tosa_lite.checking.check import Check


class FunctionCheck:
    def __init__(
        self, check: Check, function: FuncOp, result: ModuleOp, rest: ModuleOp | None
    ) -> None:
        self._check, self._name = check, function.sym_name.data
        self._original = Original(function)
        self._result, self._rest = result, rest
        self._profile = on_backend.profile_of(check.backend, check.passes)
        self._tolerances = Tolerances(self._original, check.stated_errors, None)
        self._report = Report(self._original)
        self._backend_runs: list[Run] = []
        self._excused: str | None = None  # why the result did not run on a trial with open values

    def run(self) -> None:
        """Raises `CheckError` or `NothingRan`."""
        check = self._check
        try:
            self._parts = Parts(self._original, self._result, self._rest)
        except SignatureMismatch as mismatch:
            raise self._failure(f"@{self._name} {mismatch}", None) from None
        old, new = walk(check.original), walk(self._result)
        schedule = Schedule(self._original, self._parts, new, self._compare, check.seed)
        styles = fair_styles(
            self._original, old, new, is_tame=not self._profile.takes_special_values
        )
        try:
            if check.inputs is None:
                schedule.run_generated(styles, Limits(narrows_integers(old, new)))
            else:
                schedule.run_given(check.inputs)
            if self._excused is not None and not self._backend_runs:
                raise self._failure(self._excused, None)
            if check.backend != DEFAULT:
                self._on_backend()
            if check.wants_report:
                self._end_to_end()
        except NothingRan as nothing:
            if check.backend == DEFAULT:
                raise
            self._outputs_only(styles, nothing)
            return
        finally:
            if check.wants_report:
                for row in self._report.rows():
                    report(row)
        for warning in schedule.coverage.warnings():
            report(warning)

    def _compare(self, case: Case) -> bool:
        name, reference, style = case
        is_first = not self._backend_runs
        for part in self._parts.each:
            try:
                findings = compare(part, reference, self._tolerances)
            except EvaluationError as error:
                reason = error.diagnostics[0].message
                sentence = f"@{self._name} no longer runs ({reason}), on {name}"
                if not reference.open:
                    raise self._failure(sentence, reference) from None
                self._excused = sentence  # where ONNX leaves a value open, TOSA may refuse it
                return False
            self._report.note_deviations(DEFAULT, findings.deviations)
            if (fault := findings.fault) is not None:
                raise self._failure(f"{fault.sentence}, on {name}", reference, fault.value)
            if is_first:
                part.earlier_matches |= findings.matches
            for holder, match in findings.matches.items():  # a uniform tensor fitted any layout
                earlier = part.earlier_matches.get(holder)
                if earlier is not None and earlier.value is match.value:
                    part.earlier_matches[holder] = match
        if reference.limits.narrows_integers and self._check.wants_report:
            self._report.note_integers(reference)
        precision = self._profile.slack and self._profile.slack.precision
        if is_first and precision and (warning := on_backend.out_of_range(reference, precision)):
            report(warning)
        if is_first or (style is not None and self._suits_backend(style)):
            self._backend_runs.append(Run(name, reference.inputs, reference.limits))
        return True

    def _suits_backend(self, style: Style) -> bool:
        return self._profile.takes_special_values or style.ordinary is Ordinary.TIES

    def _on_backend(self) -> None:
        backend, head = self._check.backend, self._parts.each[0]
        runs = [run._replace(limits=self._backend_limits(run.limits)) for run in self._backend_runs]
        try:
            outcomes = self._outcomes_of(runs)
        except EvaluationError:
            if not self._profile.takes_special_values or len(runs) <= 1:
                raise
            defined = on_backend.defined_runs(backend, self._original, runs)
            if len(defined) in (0, len(runs)):
                raise
            runs, outcomes = defined, self._outcomes_of(defined)
        if self._profile.remarks is not None:
            for remark in self._profile.remarks(self._original.module, head.module, self._name):
                report(remark)
        for run, outcome in zip(runs, outcomes):
            self._report.note_deviations(backend, outcome.deviations)
            if outcome.faults:
                fault = outcome.faults[0]
                cause = f"the '{backend}' backend gives other results than the original program"
                message = f"--check failed: {cause}: {fault.sentence}, on {run.name}"
                raise CheckError(Diagnostic("error", message, self._original.origin(fault.value)))
        self._warn_of_shared_errors(outcomes)

    def _backend_limits(self, limits: Limits) -> Limits:
        """A backend's narrow floats leave more values open."""
        slack = self._profile.slack
        if slack is None or slack.precision is None:
            return limits
        if self._check.inputs is None:
            limits = limits._replace(largest_float=slack.precision.largest_finite)
        return limits._replace(
            tie_precision=slack.precision, backend_leaves_open=self._profile.leaves_open
        )

    def _outcomes_of(self, runs: Sequence[Run]) -> list[Outcome]:
        check, profile, head = self._check, self._profile, self._parts.each[0]
        tolerances = Tolerances(self._original, check.stated_errors, profile.slack)
        return on_backend.compare_on(check.backend, profile, self._original, head, runs, tolerances)

    def _warn_of_shared_errors(self, outcomes: Sequence[Outcome]) -> None:
        shared = {fault.value: fault for outcome in outcomes for fault in outcome.shared}
        if not shared:
            return
        first, *others = shared.values()
        more = f"; likewise for {len(others)} more" if others else ""
        message = f"the '{self._check.backend}' backend {first.sentence}{more}"
        report(Diagnostic("warning", message, self._original.origin(first.value)))

    def _outputs_only(self, styles: Sequence[Style], nothing: NothingRan) -> None:
        backend, seed = self._check.backend, self._check.seed
        tame = [style for style in styles if style.is_tame]
        if any(isinstance(op, OnnxOp) for op in self._original.ops):
            raise nothing  # ONNX Runtime has had its turn, node by node
        try:
            difference = difference_of_outputs(backend, self._original, self._result, tame, seed)
        except EvaluationError:
            raise nothing from None
        if difference is not None:
            message = f"--check failed: on the '{backend}' backend, {difference}"
            raise CheckError(
                Diagnostic("error", message, origin_of(self._original.function.location))
            )

    def _end_to_end(self) -> None:
        if self._backend_runs:
            run = self._backend_runs[0]
            reference = Reference(self._original, run.inputs, run.limits)
            expected = [reference.computed[output] for output in self._original.outputs]
            actual = self._parts.run_together(reference, self._check.backend)
            self._report.note_ends(expected, actual, run.name)

    def _failure(
        self, sentence: str, reference: Reference | None, value: SSAValue | None = None
    ) -> CheckError:
        def is_right(module: ModuleOp) -> bool:
            try:
                parts = Parts(self._original, module, None)
            except SignatureMismatch:
                return self._rest is not None  # the pass that splits the model
            return reference is None or blame.agrees(parts, reference, self._tolerances)

        check = self._check
        culprit = blame.culprit(check.original, check.passes, check.context, is_right)
        own = origin_of(self._original.function.location)
        origin = own if value is None else self._original.origin(value)
        return CheckError(Diagnostic("error", f"--check failed: {culprit}: {sentence}", origin))
