"""Takes one function through its trials."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from tosa_lite.checking import on_backend
from tosa_lite.checking.codings import Match
from tosa_lite.checking.compiled import SignatureMismatch
from tosa_lite.checking.coverage import GAINS, Coverage
from tosa_lite.checking.fairness import fair_styles, narrows_integers
from tosa_lite.checking.faults import Fault, compare
from tosa_lite.checking.inputs import (
    DEFAULT_SIZE,
    GENTLE_STYLES,
    Ordinary,
    Style,
    make_inputs,
)
from tosa_lite.checking.on_backend import Run
from tosa_lite.checking.original import Original
from tosa_lite.checking.parts import Parts
from tosa_lite.checking.reference import Limits, Overrides, Reference, TooLong
from tosa_lite.checking.report import Report
from tosa_lite.checking.runners import DEFAULT
from tosa_lite.checking.sizes import has_dynamic_inputs, other_sizes
from tosa_lite.checking.tolerances import Tolerances
from tosa_lite.checking.trials import Trial, first_trial, trial_like
from tosa_lite.ir.diagnostics import (
    CheckError,
    Diagnostic,
    Error,
    EvaluationError,
    report,
    reporting_to,
)
from tosa_lite.ir.effects import Effect
from tosa_lite.ir.locations import origin_of
from tosa_lite.ir.xdsl_internals import walk
from tosa_lite.numerics import Array

if TYPE_CHECKING:
    from tosa_lite.checking.check import Check

_GIVEN = "the given inputs"
_INJECTED = "values made to reach a branch, a bound or a root"
_ROUNDS = 3
_LAYERS_OF_A_NETWORK = 4
_FEW_ITERATIONS = 200
_MAX_SEARCH_BYTES = 600 << 20  # for sizes of dynamic inputs
_FEW_ELEMENTS = 1 << 10  # so few inputs may all miss a special value, so they get more rounds
_MANY_BYTES = 1 << 21  # a program that computes so much meets most cases in a few trials


class NothingRan(EvaluationError):
    """The original cannot be run."""


class FunctionCheck:
    def __init__(
        self, check: Check, function: FuncOp, result: ModuleOp, rest: ModuleOp | None
    ) -> None:
        self._check, self._name = check, function.sym_name.data
        self._original = original = Original(function)
        self._result, self._rest = result, rest
        self._profile = on_backend.profile_of(check.backend)
        old, new = walk(check.original), walk(result)
        self._styles = fair_styles(
            original, old, new, is_tame=not self._profile.takes_special_values
        )
        self._narrows = narrows_integers(old, new)
        self._rules = Tolerances(original, check.stated_errors, None)
        self._report = Report(original)
        self._backend_runs: list[Run] = []

    @cached_property
    def _coverage(self) -> Coverage:
        """Made after the first trial, from which more is known of the nodes."""
        return Coverage(self._original, walk(self._result))

    def run(self) -> None:
        """Raises `CheckError` or `NothingRan`."""
        try:
            self._parts = Parts(self._original, self._result, self._rest)
        except SignatureMismatch as mismatch:
            raise self._failure(f"@{self._name} {mismatch}", None) from None
        try:
            if self._check.inputs is None:
                self._generated_trials()
            else:
                self._compare(_GIVEN, self._reference(self._check.inputs, Limits()))
            if self._check.backend != DEFAULT:
                self._on_backend()
            if self._check.wants_report:
                self._end_to_end()
        finally:
            for row in self._report.rows() if self._check.wants_report else ():
                report(row)
        for warning in self._coverage.warnings():
            report(warning)

    def _reference(self, inputs: Sequence[Array], limits: Limits) -> Reference:
        return Reference(self._original, self._parts.representable(inputs), limits)

    def _first_trial(self) -> Trial[Reference]:
        """An input may count a loop's trips, so inputs on which loops end soon are preferred."""
        function = self._original.function
        max_bytes = _MAX_SEARCH_BYTES if has_dynamic_inputs(function) else None
        limits = Limits(self._narrows, max_bytes=max_bytes)
        was_cut_short = False

        def run_briefly(inputs: Sequence[Array]) -> Reference:
            nonlocal was_cut_short
            try:
                return self._reference(inputs, limits._replace(max_iterations=_FEW_ITERATIONS))
            except TooLong:
                was_cut_short = True
                raise

        try:
            return first_trial(function, run_briefly, self._check.seed, self._styles[0])
        except EvaluationError as error:
            if not was_cut_short:
                raise NothingRan(*error.diagnostics) from None
        style = GENTLE_STYLES[0]._replace(fits_fp16=self._styles[0].fits_fp16)
        inputs = make_inputs(function, style, self._check.seed)
        try:
            return Trial(style, DEFAULT_SIZE, inputs, self._reference(inputs, limits))
        except EvaluationError as error:
            raise NothingRan(*error.diagnostics) from None

    def _generated_trials(self) -> None:
        function, seed = self._original.function, self._check.seed
        first = self._first_trial()
        limits = first.outputs.limits._replace(
            max_iterations=max(_FEW_ITERATIONS, 2 * first.outputs.iterations)
        )
        self._compare(first.style.name, first.outputs)
        is_large = first.outputs.byte_size > _MANY_BYTES
        bare = Trial(first.style, first.size, first.outputs.inputs, None)
        del first  # its tensors

        def attempt(style: Style, round_: int = 0, size: tuple[int, ...] = bare.size) -> bool:
            run = partial(self._reference, limits=limits._replace(has_extremes=style.has_extremes))
            trial = trial_like(bare, function, run, seed + round_, style, size)
            if trial is not None:
                suits_backend = (
                    self._profile.takes_special_values or style.ordinary is Ordinary.TIES
                )
                self._compare(style.name, trial.outputs, on_backend=suits_backend and not round_)
            return trial is not None

        if function.args:
            for style, round_ in self._further_styles(bare, is_large=is_large):
                attempt(style, round_)
            for style in GENTLE_STYLES:
                if self._coverage.has_dead_outputs:
                    attempt(style._replace(fits_fp16=bare.style.fits_fp16))
            self._injected_trials(bare.inputs, limits)
        any(attempt(bare.style, size=size) for size in other_sizes(function, bare.size))

    def _further_styles(self, first: Trial[None], *, is_large: bool) -> Iterator[tuple[Style, int]]:
        """Each with the number of its round."""
        effects = [self._original.effect(op) for op in self._original.ops]
        is_network = effects.count(Effect.SUMS) >= _LAYERS_OF_A_NETWORK
        for style in self._styles[1:]:
            if style.is_for_networks or not (is_network or (is_large and style.is_tame)):
                yield style, 0
        has_few_inputs = sum(x.size for x in first.inputs) <= _FEW_ELEMENTS
        for round_ in range(1, _ROUNDS) if has_few_inputs and not (is_large or is_network) else ():
            yield from ((style, round_) for style in self._styles)

    def _injected_trials(self, inputs: Sequence[Array], limits: Limits) -> None:
        """Runs what no input reached, by putting other values into matched tensors."""
        coverage = self._coverage
        matches = {k: v for part in self._parts.each for k, v in part.earlier_matches.items()}
        matched = {*self._original.function.args, *(match.value for match in matches.values())}

        def attempt(overrides: Overrides) -> None:
            if not overrides:
                return
            pinned = {
                holder: match for holder, match in matches.items() if match.value in overrides
            }
            try:
                reference = Reference(self._original, inputs, limits, self._parts.held(overrides))
            except EvaluationError:
                return
            if coverage.gains_from(reference):
                self._compare(_INJECTED, reference, pinned, on_backend=False)

        attempt(coverage.valid_roots(matched))
        attempt(coverage.other_branches(matched))
        for gain in GAINS:
            attempt(coverage.past_bounds(matched, gain, self._check.seed))

    def _compare(
        self,
        name: str,
        reference: Reference,
        pinned: Mapping[SSAValue, Match] | None = None,
        *,
        on_backend: bool = True,
    ) -> None:
        for part in self._parts.each:
            try:
                findings = compare(part, reference, self._rules, pinned)
            except EvaluationError as error:
                if reference.open:
                    return  # where a result is open, TOSA may have a precondition
                sentence = (
                    f"@{self._name} no longer runs ({error.diagnostics[0].message}), on {name}"
                )
                raise self._failure(sentence, reference) from None
            self._report.note_verdicts(DEFAULT, findings.verdicts)
            if (fault := findings.fault) is not None:
                raise self._failure(f"{fault.sentence}, on {name}", reference, fault, pinned)
            if not self._backend_runs:
                part.earlier_matches |= findings.matches
        self._coverage.note(reference)
        if self._narrows and self._check.wants_report:
            self._report.note_integers(reference)
        if on_backend:
            self._backend_runs.append(Run(name, reference.inputs, reference.limits))

    def _on_backend(self) -> None:
        backend, slack = self._check.backend, self._profile.slack
        runs = self._backend_runs
        if slack is not None and slack.precision is not None and self._check.inputs is None:
            largest = slack.precision.largest_finite
            runs = [run._replace(limits=run.limits._replace(largest_float=largest)) for run in runs]
        head = self._parts.each[0]
        rules = Tolerances(self._original, self._check.stated_errors, slack)
        outcomes = on_backend.compare_on(
            backend, self._original, head, head.earlier_matches, runs, rules
        )
        for run, outcome in zip(runs, outcomes):
            self._report.note_verdicts(backend, outcome.verdicts)
            for fault in outcome.faults[:1]:
                cause = f"the '{backend}' backend gives other results than the original program"
                message = f"--check failed: {cause}: {fault.sentence}, on {run.name}"
                raise CheckError(Diagnostic("error", message, self._original.origin(fault.value)))
        shared = {fault.value: fault for outcome in outcomes for fault in outcome.shared}
        for fault in list(shared.values())[:1]:
            others = f"; likewise for {len(shared) - 1} more" if len(shared) > 1 else ""
            message = f"the '{backend}' backend is as far off without the passes: {fault.sentence}"
            report(Diagnostic("warning", message + others, self._original.origin(fault.value)))

    def _end_to_end(self) -> None:
        for run in self._backend_runs[:1]:
            reference = Reference(self._original, run.inputs, run.limits)
            expected = [reference.computed[output] for output in self._original.outputs]
            actual = self._parts.run_together(reference, self._check.backend)
            self._report.note_ends(expected, actual, run.name)

    def _failure(
        self,
        sentence: str,
        reference: Reference | None,
        fault: Fault | None = None,
        pinned: Mapping[SSAValue, Match] | None = None,
    ) -> CheckError:
        function = self._original.function
        origin = (
            origin_of(function.location) if fault is None else self._original.origin(fault.value)
        )
        culprit = self._culprit(reference, pinned or {})
        return CheckError(Diagnostic("error", f"--check failed: {culprit}: {sentence}", origin))

    def _culprit(self, reference: Reference | None, pinned: Mapping[SSAValue, Match]) -> str:
        """Runs the passes again, one at a time."""
        check, module = self._check, self._check.original.clone()
        with reporting_to(None), suppress(Error):
            for step in check.passes[:-1]:
                step.apply(check.context, module)
                if not self._agrees(module, reference, {match.value for match in pinned.values()}):
                    return f"pass '{step.name}' changed the results"
        if not check.passes:
            return "the results have changed"
        return f"pass '{check.passes[-1].name}' changed the results"

    def _agrees(self, module: ModuleOp, reference: Reference | None, sites: set[SSAValue]) -> bool:
        try:
            (whole,) = Parts(self._original, module, None).each
            if reference is None:
                return True
            pinned = {}
            if sites:
                plain = Reference(self._original, reference.inputs, reference.limits)
                matches = compare(whole, plain, self._rules).matches
                pinned = {
                    holder: match for holder, match in matches.items() if match.value in sites
                }
            return compare(whole, reference, self._rules, pinned).fault is None
        except SignatureMismatch:
            return self._rest is not None  # the pass that splits the model
        except EvaluationError:
            return False
